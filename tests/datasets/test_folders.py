import json

import numpy as np
import pytest
import shapely
from PIL import Image
from samples import SHARED, needs_shared

from masthead import InputError
from masthead.datasets import read_dataset, read_splits, read_validation
from masthead.geometry.rotated import corners, headings_deg

SHIP = "10 20 70 20 70 40 10 40 ship 0"


def make(root, files):
    """None stands for a picture of 200x100."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (200, 100)).save(root / name)
        else:
            (root / name).write_bytes(content.encode())
    return root


def read_one(root, text, **others):
    return read_dataset(make(root, {"a.png": None, "a.txt": text} | others))


def voc(name="boat", size=(200, 100), difficult=0):
    box = "<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>50.5</xmax><ymax>60</ymax></bndbox>"
    return (
        f"<annotation><size><width>{size[0]}</width><height>{size[1]}</height></size><object>"
        f"<part><name>mast</name>{box.replace('10', '11')}</part>"
        f"<name>{name}</name><difficult>{difficult}</difficult>{box}</object></annotation>"
    )


def stems(dataset):
    return [picture.path.stem for picture in dataset.pictures]


@pytest.mark.parametrize(
    ("picture", "label"),
    [("images/a.jpg", "annotations/a.xml"), ("a.JPG", "a.XML"), ("航道/a.png", "boxes/a.xml")],
)
def test_voc_with_no_split_is_every_split(tmp_path, picture, label):
    make(tmp_path, {picture: None, label: "\ufeff" + voc("a &amp; b", difficult=1), "README.txt": "Hello"})
    for split in ("train", "val", "test"):
        dataset = read_dataset(tmp_path, split)
        assert dataset.classes == ("a & b",)
        assert dataset.pictures[0].boxes.tolist() == [[10, 20, 50.5, 60]]
    assert dataset.pictures[0].crowd.tolist() == [True] and not dataset.is_rotated
    assert read_validation(tmp_path) is None


def test_classic_voc_follows_its_image_sets_and_passes_over_masks(tmp_path):
    files = {f"JPEGImages/{name}.jpg": None for name in "abcd"} | {"SegmentationClass/a.png": None}
    files |= {f"Annotations/{name}.xml": voc(kind) for name, kind in zip("abc", "zyx", strict=True)}
    lists = {"train": "a\r\nd\r\n", "val": "b", "trainval": "a\nb\nd", "test": "c", "z_train": "c 1"}
    make(tmp_path / "VOC2007", files | {f"ImageSets/Main/{name}.txt": text for name, text in lists.items()})
    _, splits = read_splits(tmp_path)
    assert {name: stems(d) for name, d in splits.items()} == {
        "train": ["a", "d"],
        "val": ["b"],
        "test": ["c"],
    }
    assert {dataset.classes for dataset in splits.values()} == {("x", "y", "z")}
    assert splits["train"].notes["pictures with no label file, taken as background"] == 1


@pytest.mark.parametrize(("size", "box"), [((0, 0), [10, 20, 50.5, 60]), ((400, 200), [5, 10, 25.25, 30])])
def test_a_wrong_voc_size_is_repaired_and_counted(tmp_path, size, box):
    dataset = read_dataset(make(tmp_path, {"a.png": None, "a.xml": voc(size=size)}))
    assert (dataset.pictures[0].boxes.tolist(), list(dataset.notes.values())) == ([box], [1])


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY b "boat">]>' + voc("&b;"), "DOCTYPE"),
        (voc()[:-5], "not valid XML"),
        (voc(""), "object 1: it has no <name>"),
        (voc().replace("50.5", "nan"), "needs numbers"),
        ("<html/>", "<annotation>"),
    ],
)
def test_bad_voc_is_named(tmp_path, xml, cause):
    with pytest.raises(InputError, match=rf"a\.xml.*{cause}"):
        read_dataset(make(tmp_path, {"a.png": None, "a.xml": xml}))


@pytest.mark.parametrize("layout", ["{split}/{kind}/a", "{kind}/{split}/a"])
def test_test_stands_in_for_val_and_all_splits_share_classes(tmp_path, layout):
    for split, row in {"train": SHIP, "test": SHIP.replace("ship", "barge")}.items():
        picture, label = (layout.format(split=split, kind=kind) for kind in ("images", "labelTxt"))
        make(tmp_path, {f"{picture}.png": None, f"{label}.txt": row})
    train, validation = read_dataset(tmp_path), read_validation(tmp_path)
    assert train.classes == validation.classes == ("barge", "ship")
    assert [[p.class_ids.tolist() for p in d.pictures] for d in (train, validation)] == [[[1]], [[0]]]


def test_a_blind_test_set_is_not_background(tmp_path):
    make(tmp_path, {"train/images/a.png": None, "train/labelTxt/a.txt": SHIP, "test/images/b.png": None})
    assert read_validation(tmp_path) is None
    with pytest.raises(InputError, match="no val split"):
        read_dataset(tmp_path, "val")


def test_dota_with_headers_flags_and_repairs(tmp_path):
    rows = ["\ufeffimagesource:Google Earth", "gsd:null", "", "5 5 9 9 7 7 6 6 ship 0", SHIP[:-1] + "1"]
    dataset = read_one(tmp_path, "\r\n".join([*rows, "190 0 210 0 210 50 190 50 fishing boat"]))
    picture = dataset.pictures[0]
    assert (dataset.classes, picture.crowd.tolist()) == (("fishing boat", "ship"), [True, False])
    assert picture.boxes == pytest.approx(np.array([[10, 20, 70, 40], [190, 0, 200, 50]]))
    assert picture.rotated[:, :4] == pytest.approx(np.array([[40, 30, 60, 20], [200, 25, 50, 20]]))
    assert (headings_deg(picture.rotated, False).tolist(), picture.bows_known) == ([90, 0], False)


@pytest.mark.parametrize("seed", range(3))
def test_dota_corners_in_any_order_give_the_smallest_rectangle(tmp_path, seed):
    polygons = np.random.default_rng(seed).uniform(10, 90, (50, 4, 2)).round(2)
    text = "\n".join(" ".join(map(str, polygon.flat)) + " ship 0" for polygon in polygons)
    rotated = read_one(tmp_path, text).pictures[0].rotated
    ours, points = shapely.polygons(corners(rotated)), shapely.multipoints(polygons)
    assert shapely.area(ours) == pytest.approx(shapely.area(shapely.oriented_envelope(points)), rel=1e-3)
    assert shapely.covers(shapely.buffer(ours, 0.01), points).all()
    assert (rotated[:, 2] >= rotated[:, 3]).all()


def test_theta_points_anticlockwise_at_the_bow(tmp_path):
    rows = [f"cargo ship 100 50 60 20 {theta}" for theta in (0, 90, 10, 190, 270, -45)]
    dataset = read_one(tmp_path, "\n".join(rows))
    picture = dataset.pictures[0]
    assert dataset.classes == ("cargo ship",) and picture.bows_known and not dataset.notes
    assert headings_deg(picture.rotated, True).tolist() == [90, 0, 80, 260, 180, 135]
    assert picture.boxes[:2] == pytest.approx(np.array([[70, 40, 130, 60], [90, 20, 110, 80]]))


def test_theta_in_shares_with_numbered_classes(tmp_path):
    rows = "10 .5 .5 .3 .2 30\n2 .5 .5 .3 .2 0"
    dataset = read_one(tmp_path, rows)
    assert dataset.classes == ("2", "10") and "not square" in str(dataset.notes)
    assert dataset.pictures[0].rotated[0, :4] == pytest.approx([100, 50, 60, 20])
    listed = read_one(tmp_path, rows, **{"classes.txt": "\n".join("abcdefghijk")})
    assert [listed.classes[k] for k in listed.pictures[0].class_ids] == ["k", "c"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 .5 .5 .2 .2 .93", "YOLO score"),
        ("0 .5 .5 .2 .2 45\n0 50 50 20 9 45", "line 1: it is not in pixels"),
        ("0 50 50 20 9 45\n0 50 50 20 9 4500", "line 2: θ must be in degrees"),
        ("0 50 50 20 9 45\n0 1 50 50 20 9 45\n0 50 50 20 9 45", "line 2: expected `class x y w h θ`"),
        ("1 50 50 20 9 45", "class 1 is not in classes.txt"),
        (f"{SHIP}\n10 20 70 20 70 40 10 ship 0", "line 2: expected `x1"),
        (SHIP[:-1] + "0.9", "difficult"),
        ("0,50,50,20,9,45", "separated by spaces"),
    ],
)
def test_rows_that_would_be_misread_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_one(tmp_path, text, **{"classes.txt": "ship"})


@pytest.mark.parametrize(("row", "note"), [("0 50 50 20 9 1.57", "radians"), ("0 50 50 9 20 45", "wider")])
def test_theta_that_may_follow_another_convention_is_noted(tmp_path, row, note):
    assert note in str(read_one(tmp_path, row).notes)


def test_mangled_rows_are_read_or_refused_and_never_crash(tmp_path):
    rng = np.random.default_rng(0)
    words = ["", "nan", "-inf", "1e300", "-3", "0", "²", "船", "1,5", "#", "9e6", "\x00"]
    for _ in range(300):
        fields = str(
            rng.choice([SHIP, "0 50 50 20 9 45", "0 .5 .5 .2 .2", "0 .1 .2 .2 .1 .3 .2 .2 .3"])
        ).split()
        for _ in range(2):
            fields[rng.integers(len(fields))] = words[rng.integers(len(words))]
        try:
            picture = read_one(tmp_path, " ".join(fields)).pictures[0]
        except InputError as error:
            assert str(tmp_path) in str(error)
        else:
            assert (picture.boxes[:, 2:] > picture.boxes[:, :2]).all()


@pytest.mark.parametrize(
    ("rows", "is_rotated"),
    [
        (["0 .1 .3 .2 .1 .3 .3 .2 .5"], True),
        (["0 .1 .1 .3 .1 .22 .5 .18 .5"], False),
        (["0 .1 .3 .2 .1 .3 .3 .2 .5", "0 .1 .1 .3 .1 .2 .5"], False),
    ],
)
def test_yolo_polygons_are_rotated_boxes_only_if_all_look_it(tmp_path, rows, is_rotated):
    dataset = read_one(tmp_path, "\n".join(rows), **{"data.yaml": "train: .\nnames: [ship]"})
    assert dataset.is_rotated == is_rotated
    assert dataset.pictures[0].boxes[0] == pytest.approx([20, 10, 60, 50], abs=1e-3)


def test_theta_is_not_taken_for_a_yolo_score(tmp_path):
    with pytest.raises(InputError, match="no score"):
        read_one(tmp_path, "0 .5 .5 .2 .2 1.2", **{"data.yaml": "train: .\nnames: [ship]"})


@pytest.mark.parametrize(
    ("names", "keypoints"),
    [
        (["Bow", "SternLeft", "SternRight"], [20, 50, 2, 80, 55, 2, 80, 45, 1]),
        (["stern", "bow"], [80, 50, 2, 20, 50, 2]),
    ],
)
def test_coco_keypoints_give_bows_and_columns_stay_in_step(tmp_path, names, keypoints):
    ship = {"image_id": 1, "category_id": 1, "bbox": [20, 45, 60, 10], "keypoints": keypoints, "kind": "tug"}
    lost = ship | {"keypoints": [value + 500 for value in keypoints], "kind": "ferry"}
    coco = {
        "images": [{"id": 1, "file_name": "a.png", "group": 7}],
        "categories": [{"id": 1, "name": "ship", "keypoints": names}],
        "annotations": [lost, ship],
    }
    picture = read_dataset(make(tmp_path, {"a.png": None, "a.json": json.dumps(coco)})).pictures[0]
    assert picture.rotated[:, :4] == pytest.approx(np.array([[50, 50, 60, 10]]))
    assert (headings_deg(picture.rotated, True).tolist(), picture.bows_known) == ([270], True)
    assert (picture.kinds.tolist(), picture.group) == (["tug"], "7")


@needs_shared
@pytest.mark.parametrize(
    ("path", "pictures", "boxes"),
    [
        ("wsodd-sample", 6, 11),
        ("rotated/ssdd", 232, 546),
        ("rotated/optical", 55, 834),
        ("rotated/bows", 15, 31),
    ],
)
def test_real_folders(path, pictures, boxes):
    dataset = read_dataset(SHARED / path, "val")
    assert (len(dataset.pictures), sum(len(picture.boxes) for picture in dataset.pictures)) == (
        pictures,
        boxes,
    )


def test_a_second_set_of_labels_is_named(tmp_path):
    dataset = read_one(tmp_path, SHIP, **{"a.xml": voc()})
    assert dataset.classes == ("boat",) and "a.txt" in str(dataset.notes)
