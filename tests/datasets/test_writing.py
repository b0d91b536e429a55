from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from samples import write_coco

from masthead import InputError
from masthead.datasets import read_dataset, read_splits, write_dataset, write_theta
from masthead.geometry.rotated import bounds, corners
from masthead.scene import Dataset, LabelledPicture

FORMATS = ["coco", "yolo", "voc", "dota", "theta"]
CLASSES = ("tanker", "cargo ship", "no", "船 <&>", "7")


def turning(folder, length=60, breadth=20, bows_known=True):
    """One hull turned in steps of a degree, with its end past the picture's edge."""
    Image.new("RGB", (300, 100)).save(folder / "a.png")
    rotated = np.array([[20.25, 50, length, breadth, angle] for angle in np.radians(range(360))], np.float32)
    picture = LabelledPicture(
        *(folder / "a.png", 300, 100, bounds(rotated), np.arange(360) % 4, np.zeros(360, bool)),
        labelled=frozenset(range(len(CLASSES))),
        rotated=rotated,
        bows_known=bows_known,
    )
    return Dataset("turning", CLASSES, (picture,))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("length", "bows_known"), [(60, True), (20, True), (10, True), (60, False)])
def test_angles_bows_and_classes_round_trip(tmp_path, format, length, bows_known):
    dataset = turning(tmp_path, length, bows_known=bows_known)
    losses = write_dataset({None: dataset}, tmp_path / "out", format)
    read_format, splits = read_splits(tmp_path / "out")
    before, after = dataset.pictures[0], splits[None].pictures[0]
    assert (read_format, splits[None].classes, after.bows_known) == (format, CLASSES, bows_known)
    assert after.class_ids.tolist() == before.class_ids.tolist()
    assert after.rotated[:, :4] == pytest.approx(before.rotated[:, :4], abs=0.01)
    assert abs(np.sin(after.rotated[:, 4] - before.rotated[:, 4])).max() < 1e-3
    if bows_known:
        assert abs(corners(after.rotated) - corners(before.rotated)).max() < 0.01
    assert len(losses) == (format == "dota" or (format == "theta" and not bows_known))


def test_theta_is_written_in_its_range(tmp_path):
    rotated = np.array([[5, 6, 30, 10, angle] for angle in np.radians([0, -10, 170, 90, 89.9999, 89])])
    write_theta(tmp_path / "a.txt", np.arange(6), rotated)
    rows = (tmp_path / "a.txt").read_text().splitlines()
    assert rows[0] == "0 5 6 30 10 0"
    assert [row.split()[-1] for row in rows] == ["0", "10", "190", "270", "270", "-89"]


@pytest.mark.parametrize("format", FORMATS)
def test_splits_upright_boxes_and_pictures_of_one_name_survive(tmp_path, format):
    dataset = read_dataset(write_coco(tmp_path, count=2))
    splits = {"train": replace(dataset, pictures=dataset.pictures * 2), "val": dataset}
    write_dataset(splits, tmp_path / "out", format)
    after = read_splits(tmp_path / "out")[1]
    assert {name: len(d.pictures) for name, d in after.items()} == {"train": 4, "val": 2}
    for old, new in zip(dataset.pictures, after["val"].pictures, strict=True):
        assert new.boxes == pytest.approx(old.boxes, abs=0.01) and not new.bows_known
        assert new.path.read_bytes() == old.path.read_bytes()


@pytest.fixture
def rich(tmp_path):
    dataset = read_dataset(write_coco(tmp_path, count=1))
    extras = {"group": "g", "weight": 2.0, "water": tmp_path / "0.png", "exhaustive": False, "source": "s"}
    picture = replace(
        dataset.pictures[0],
        crowd=np.array([True, False]),
        labelled=frozenset([1]),
        kinds=np.array([None, "tug"]),
        **extras,
    )
    return {None: replace(dataset, pictures=(picture,))}


def test_coco_holds_everything_and_pycocotools_reads_it(tmp_path, rich):
    assert not write_dataset(rich, tmp_path / "out", "coco", strict=True)
    p, coco = read_dataset(tmp_path / "out").pictures[0], COCO(tmp_path / "out/labels.json")
    assert (p.group, p.weight, p.exhaustive, p.source, p.labelled) == ("g", 2, False, "s", {1})
    assert p.kinds.tolist() == [None, "tug"] and p.water.parent == tmp_path / "out/water"
    (annotation,) = coco.loadAnns(coco.getAnnIds(iscrowd=False))
    assert (coco.cats[annotation["category_id"]]["name"], annotation["bbox"][2:]) == ("marker", [14, 34])


@pytest.mark.parametrize("format", FORMATS[1:])
def test_what_a_format_cannot_hold_is_counted_or_refused(tmp_path, rich, format):
    with pytest.raises(InputError, match="only in part"):
        write_dataset(rich, tmp_path / "out", format, strict=True)
    losses = str(write_dataset(rich, tmp_path / "out", format))
    assert all(word in losses for word in ("kinds", "only in part", "group", "weight", "water"))
    holds_crowd, picture = format in ("voc", "dota"), read_dataset(tmp_path / "out").pictures[0]
    assert ("to ignore" not in losses) == holds_crowd and picture.source == "s"
    assert picture.crowd.tolist() == ([True, False] if holds_crowd else [False])


def test_classes_that_dota_would_merge_are_refused(tmp_path, rich):
    with pytest.raises(InputError, match="no spelling of its own"):
        write_dataset({None: replace(rich[None], classes=("a b", "a-b"))}, tmp_path / "out", "dota")


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(tmp_path, rich):
    with pytest.raises(InputError, match="nothing is overwritten"):
        write_dataset(rich, tmp_path, "coco")
    (tmp_path / "empty").mkdir()
    write_dataset(rich, tmp_path / "empty", "coco")
    assert sorted(path.name for path in (tmp_path / "empty").iterdir()) == ["images", "labels.json", "water"]
    (tmp_path / "0.png").unlink()
    with pytest.raises(FileNotFoundError):
        write_dataset(rich, tmp_path / "out", "voc")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "labels.json"]
