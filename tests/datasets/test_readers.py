import json

import numpy as np
import pytest
from PIL import Image
from samples import write_coco

from masthead import InputError, read_dataset


def edit_coco(path, change):
    coco = json.loads(path.read_text())
    change(coco)
    path.write_text(json.dumps(coco), encoding="utf-8-sig")
    return path


def write_yolo(folder, labels, names="[boat, no]"):
    for kind in ("images", "labels"):
        (folder / kind / "train").mkdir(parents=True)
    for number, content in enumerate(labels):
        Image.new("RGB", (200, 100)).save(folder / f"images/train/{number}.v1.JPG")
        if content is not None:
            (folder / f"labels/train/{number}.v1.txt").write_bytes(content)
    (folder / "data.yaml").write_text(f"path: /not/here\ntrain: ../images/train\nnames: {names}\n", "utf-8")
    return folder / "data.yaml"


@pytest.mark.parametrize("ids", [[0], [1], [1, 5, 90]])
def test_coco_category_ids_give_the_right_names(tmp_path, ids):
    def renumber(coco):
        coco["categories"] = [{"id": number, "name": f"class {number}"} for number in ids]
        coco["annotations"][0]["category_id"] = ids[-1]

    dataset = read_dataset(edit_coco(write_coco(tmp_path, ["kayak"], count=1), renumber))
    assert [dataset.classes[k] for k in dataset.pictures[0].class_ids] == [f"class {ids[-1]}"]


def test_coco_extensions_and_repairs(tmp_path):
    def change(coco):
        coco["images"][0] |= {"labelled": ["marker"], "exhaustive": False, "width": 0, "height": 0}
        coco["annotations"][0] |= {"bbox": [-3, 10, 20, 20], "iscrowd": 1}
        coco["annotations"][1]["bbox"] = [5, 5, 0, 9]

    dataset = read_dataset(edit_coco(write_coco(tmp_path), change))
    first, second = dataset.pictures[:2]
    assert (first.labelled, first.exhaustive, second.labelled) == ({1}, False, {0, 1})
    assert (first.boxes.tolist(), first.crowd.tolist()) == ([[0, 10, 17, 30]], [True])
    assert list(dataset.notes.values()) == [1, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda coco: coco.pop("images"), "images: it is missing"),
        (lambda coco: coco["annotations"][2].update(bbox=[1, 2]), "annotations.2.bbox"),
        (lambda coco: coco["annotations"][0].update(category_id=7), "no category has the id 7"),
        (lambda coco: coco["images"][0].update(file_name="gone.jpg"), "cannot find the picture gone.jpg"),
    ],
)
def test_a_mistake_in_coco_is_located(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_dataset(edit_coco(write_coco(tmp_path), change))


def test_yolo_labels_as_windows_saves_them_and_missing_ones(tmp_path):
    labels = [b"\xef\xbb\xbf1 0.5 0.5 0.2 0.4\r\n\r\n0\t0.1 0.1 0.3 0.1 0.2 0.5 \r\n", b"", None]
    dataset = read_dataset(write_yolo(tmp_path, labels))
    assert dataset.classes == ("boat", "no")
    assert dataset.pictures[0].boxes.tolist() == [[80, 30, 120, 70], [20, 10, 60, 50]]
    assert [p.class_ids.tolist() for p in dataset.pictures] == [[1, 0], [], []]
    assert list(dataset.notes.values()) == [1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_yolo_boxes_round_trip(tmp_path, seed):
    rows = np.random.default_rng(seed).uniform([0.3, 0.3, 0.01, 0.01], [0.7, 0.7, 0.5, 0.5], (20, 4))
    text = "\n".join("0 " + " ".join(f"{value:e}" for value in row) for row in rows)
    boxes = read_dataset(write_yolo(tmp_path, [text.encode()])).pictures[0].boxes / [200, 100, 200, 100]
    assert np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]]) == pytest.approx(
        rows, abs=1e-5
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"0 0,5 0,5 0,1 0,1", "decimal points"),
        (b"2 .5 .5 .1 .1", "class 2"),
        (b"0 50 50 9 9", "from 0 to 1"),
    ],
)
def test_a_bad_yolo_line_is_located(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"0\.v1\.txt, line 2: .*{cause}"):
        read_dataset(write_yolo(tmp_path, [b"\n" + line]))


def test_labels_that_are_all_missing_are_a_mistake_and_not_background(tmp_path):
    with pytest.raises(InputError, match="no label file"):
        read_dataset(write_yolo(tmp_path, [None, None]))


def test_a_class_list_in_another_encoding_names_the_option(tmp_path):
    path = write_yolo(tmp_path, [b""], names="{0: 船, 1: 浮标}")
    path.write_bytes(path.read_text("utf-8").encode("gbk"))
    with pytest.raises(InputError, match=r"data\.yaml: .*--encoding"):
        read_dataset(path)
    assert read_dataset(path, encoding="gbk").classes == ("船", "浮标")


def test_a_pose_dataset_listed_from_its_root_gives_its_boxes(tmp_path):
    for folder in ("images", "labels", "lists"):
        (tmp_path / folder).mkdir()
    Image.new("RGB", (100, 100)).save(tmp_path / "images/a.jfif")
    (tmp_path / "labels/a.txt").write_text("0 .5 .5 .2 .2 .5 .5 .52 .52")
    (tmp_path / "lists/train.txt").write_text("images/a.jfif")
    (tmp_path / "data.yaml").write_text("train: lists/train.txt\nkpt_shape: [2, 2]\nnames: [boat]")
    assert read_dataset(tmp_path).pictures[0].boxes.tolist() == [[40, 40, 60, 60]]


@pytest.mark.parametrize(
    ("ids", "box", "cause"), [((1, 1), [1, 1, 9, 9], "share an id"), ((1, 2), [0.1, 0.1, 0.5, 0.5], "pixels")]
)
def test_coco_that_would_be_misread_is_refused(tmp_path, ids, box, cause):
    categories = [{"id": number, "name": name} for number, name in zip(ids, "ab", strict=True)]
    annotations = [{"image_id": 1, "category_id": 1, "bbox": box}]
    (tmp_path / "a.json").write_text(
        json.dumps({"images": [], "annotations": annotations, "categories": categories})
    )
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path / "a.json")


def test_coco_from_a_data_frame(tmp_path):
    def change(coco):
        coco["images"][0]["group"], coco["images"][1]["group"] = 7.0, float("nan")
        coco["annotations"][0] |= {"image_id": 0.0, "category_id": 1.0, "kind": float("nan")}

    first, second = read_dataset(edit_coco(write_coco(tmp_path, count=2), change)).pictures
    assert (first.group, second.group, first.class_ids.tolist(), first.kinds) == ("7", "", [1, 1], None)
