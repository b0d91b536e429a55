import json
from types import SimpleNamespace

import numpy as np
from PIL import Image
from samples import write_coco
from typer.testing import CliRunner

from masthead import InputError, read_dataset
from masthead.cli import app
from masthead.detection.prelabel import prelabel
from masthead.scene import Detections


def data(*arguments):
    result = CliRunner().invoke(app, ["data", *map(str, arguments)])
    assert isinstance(result.exception, InputError | SystemExit | None), result.exception
    return result


def test_convert_split_and_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_coco(tmp_path, ["[red]kayak", "marker"])
    assert "upright boxes" in data("convert", "labels.json", "--to", "dota", "--out", "dota").stderr
    assert "part of dota" in str(data("split", "dota", "--out", "dota/split").exception)
    assert data("split", "dota", "--val", 0.25, "--to", "voc", "--out", "voc").exit_code == 0

    result = data("check", "voc", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["faults"]) == (0, [])
    assert [(part["format"], part["split"], part["pictures"]) for part in report["splits"]] == [
        ("voc", "train", 6),
        ("voc", "val", 2),
    ]
    assert not (tmp_path / "masthead-out").exists()

    result = data("check", "labels.json", "dota")
    assert result.exit_code == 1 and "leak: 8" in result.stdout and "[red]kayak" in result.stdout
    sheet = np.asarray(Image.open("masthead-out/contact-sheet.png"))
    assert (sheet == (255, 196, 0)).all(axis=2).any()


def test_label_marks_its_work_and_goes_on_past_a_bad_picture(tmp_path, scene, detector):
    Image.fromarray(scene).save(tmp_path / "a.png")
    (tmp_path / "bad.jpg").write_text("hello")
    (tmp_path / "notes.txt").write_text("hello")
    result = data("label", tmp_path, "--to", "yolo", "--min-score", 0.5, "--out", tmp_path / "out")
    assert result.exit_code == 1 and "bad.jpg" in result.stderr and "notes.txt" not in result.stderr
    (picture,), found = read_dataset(tmp_path / "out").pictures, detector(scene)
    assert picture.source.startswith("model-labelled") and len(picture.boxes)
    assert np.allclose(picture.boxes, found.boxes[found.scores >= 0.5], atol=1)


def test_a_rotated_model_gives_rotated_labels(tmp_path):
    Image.new("RGB", (90, 90)).save(tmp_path / "a.png")
    hull = np.array([[40.0, 40, 30, 10, np.pi]])
    found = Detections(
        np.array([[25.0, 35, 55, 45]]), np.ones(1), np.zeros(1, int), ("ship",), rotated=hull, bows_known=True
    )
    detector = SimpleNamespace(card=found, min_score=0.5, stream=lambda frames: ((f, found) for f in frames))
    (picture,) = prelabel([tmp_path / "a.png"], detector, "aerial", print).pictures
    assert picture.bows_known and picture.rotated.tolist() == hull.tolist()
