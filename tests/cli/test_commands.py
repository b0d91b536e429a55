import json
import subprocess
import sys

import pytest
from PIL import Image
from samples import write_coco, write_video

from masthead import read_frames


def test_json_follows_the_contract_and_writes_nothing(masthead, tmp_path, scene):
    Image.fromarray(scene).save(tmp_path / "a.jpg")
    record = json.loads(masthead("detect", "a.jpg", "--json").stdout)
    first = record.pop("detections")[0]
    assert record == {"source": "a.jpg", "frame": 0, "time": None, "width": 1280, "height": 720}
    assert (list(first), first["label"]) == (["label", "score", "box", "kind"], "vessel")
    assert [path.name for path in tmp_path.iterdir()] == ["a.jpg"]


def test_with_no_file_it_annotates_a_simulated_clip(masthead, tmp_path):
    result = masthead("detect", "--fast")
    assert result.returncode == 0 and "vessel" in result.stdout and "simulated" in result.stderr
    lines = (tmp_path / "masthead-out/simulated.detected.jsonl").read_text().splitlines()
    times = [frame.time for frame in read_frames(tmp_path / "masthead-out/simulated.detected.mp4")]
    assert [json.loads(line)["time"] for line in lines] == pytest.approx(times)
    assert len(times) == 100


def test_a_camera_card_annotated_in_place_twice(masthead, tmp_path, scene):
    card = tmp_path / "DCIM/100 [red]"
    card.mkdir(parents=True)
    for name in ("a.JPG", "a.png"):
        Image.fromarray(scene).save(card / name)
    write_video(card / "b.dav", [scene] * 2, format="mp4")
    for name in (".DS_Store", "._a.JPG", "Thumbs.db", "b.THM", "notes.txt", "b.SRT", "index.xml"):
        (card / name).write_text("1\n00:00:00,000 --> 00:00:01,000\nnot media\n" * 30)
    original = (card / "a.JPG").read_bytes()
    for _ in range(2):
        result = masthead("detect", "DCIM", "--out", "DCIM")
        assert result.returncode == 0 and "100 [red]" in result.stdout
    made = {path.name for path in card.glob("*.detected.*") if path.suffix != ".jsonl"}
    assert made == {"a.detected.jpg", "a-2.detected.jpg", "b.detected.mp4"}
    assert (card / "a.JPG").read_bytes() == original


def test_one_bad_file_does_not_stop_the_rest(masthead, tmp_path, scene):
    (tmp_path / "bad\x1b[2J.jpg").write_text("text")
    Image.fromarray(scene).save(tmp_path / "good.jpg")
    result = masthead("detect", ".", "gone.mp4", "--json")
    assert result.returncode == 1
    assert json.loads(result.stdout)["source"] == "good.jpg"
    assert "bad\\x1b[2J.jpg" in result.stderr and "gone.mp4" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["detect", "."], "no pictures or videos"),
        (["detect", ".", "--min-score", "50"], "at most 1"),
        (["detect", ".", "--model", "gone.onnx"], "gone.onnx: no such model"),
        (["eval", "gone.json"], "gone.json: no such file"),
    ],
)
def test_mistakes_get_a_message(masthead, arguments, message):
    result = masthead(*arguments)
    assert result.returncode == 1 and message in result.stderr


def test_eval_prints_a_table_or_json(masthead, tmp_path):
    labels = write_coco(tmp_path, ["vessel", "buoy"])
    scores = json.loads(masthead("eval", labels, "--json").stdout)
    assert (scores["pictures"], scores["objects"], list(scores["classes"])) == (8, 16, ["vessel", "buoy"])
    assert f"{100 * scores['ap50']:.1f}" in masthead("eval", labels).stdout
    assert "match by name" in masthead("eval", write_coco(tmp_path)).stderr


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import masthead.cli", ["numpy", "cv2", "av"]),
        ("import masthead; masthead.Detector(); masthead.evaluate", ["torch", "onnx", "openvino_telemetry"]),
    ],
)
def test_heavy_and_chatty_modules_stay_unloaded(program, unwanted):
    check = f"{program}; import sys; print([name for name in {unwanted} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"


def test_eval_scores_renamed_classes_as_one(masthead, tmp_path):
    write_coco(tmp_path, count=2)
    assert "--rename" in masthead("eval", "labels.json").stderr
    assert "kayak, marker" in masthead("eval", "labels.json", "--rename", "canoe=vessel").stderr
    result = masthead(
        "eval", "labels.json", "--rename", "kayak=vessel", "--rename", "marker=Vessel", "--json"
    )
    assert {name: s["objects"] for name, s in json.loads(result.stdout)["classes"].items()} == {"vessel": 4}
