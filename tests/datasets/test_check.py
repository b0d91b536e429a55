import json
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import write_coco

from masthead import InputError, read_dataset
from masthead.datasets.check import Check
from masthead.datasets.contact_sheet import write_contact_sheet
from masthead.datasets.dealing import shares_of, split_dataset
from masthead.datasets.duplicates import near_duplicates
from masthead.datasets.fingerprints import fingerprint

SHIP = "10 20 70 20 70 40 10 40 ship 0\n"


def seascape(seed):
    """The same horizon and the same ship, under faint clouds of its own."""
    image = cv2.resize(np.random.default_rng(seed).normal(0, 8, (12, 16)), (192, 128)) + 190
    image[64:] -= 120
    image[56:68, 70:120] = 20
    return np.dstack([image] * 3).astype(np.uint8)


def save(path, image, rows=SHIP):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(image).save(path)
    path.with_suffix(".txt").write_text(rows)


def checked(*paths):
    check = Check(paths)
    check.examine()
    return check


def test_every_fault_is_found_in_one_go(tmp_path):
    bad_rows = [
        "no row",
        "11 20 70 20 70 40 11 40 barge 0",
        "300 0 320 0 320 9 300 9 ship 0",
        "5 5 5 5 5 5 5 5 ship 0",
        "80 80 90 80 90 81 80 81 ship 0",
        "nor this",
    ]
    save(tmp_path / "train/boxes.png", seascape(0), SHIP + "\n".join(bad_rows))
    for seed, name in enumerate(["cut", "text", "gone"], 1):
        save(tmp_path / f"train/{name}.jpg", seascape(seed))
    (tmp_path / "train/cut.jpg").write_bytes((tmp_path / "train/cut.jpg").read_bytes()[:-300])
    (tmp_path / "train/text.jpg").write_text("hello")
    (tmp_path / "train/gone.jpg").unlink()
    save(tmp_path / "val/copy.jpg", cv2.resize(seascape(0)[:, ::-1], (150, 100)) + 15)
    save(tmp_path / "val/other.jpg", seascape(9))
    check = checked(tmp_path)
    assert [(fault.kind, fault.path.stem) for fault in check.faults] == [
        *[("bad label", "boxes")] * 2,
        ("bad picture", "cut"),
        ("bad picture", "text"),
        ("box outside", "boxes"),
        ("duplicate box", "boxes"),
        ("empty box", "boxes"),
        ("leak", "copy"),
        ("missing picture", "gone"),
        ("tiny box", "boxes"),
    ]
    assert check.record()["splits"][1]["classes"] == {"barge": 0, "ship": 2}
    assert write_contact_sheet(tmp_path / "sheet.png", check)
    with pytest.raises(InputError, match="one of the pictures"):
        write_contact_sheet(tmp_path / "train/boxes.png", check)


def test_coco_faults_are_all_named_and_other_data_is_still_checked(tmp_path):
    path = write_coco(tmp_path, count=3)
    coco = json.loads(path.read_text())
    coco["annotations"][0]["bbox"], coco["annotations"][1]["category_id"] = [1, 2], 9
    coco["annotations"][2]["bbox"] = [-9, 5, 30, 30]
    path.write_text(json.dumps(coco))
    (tmp_path / "2.png").unlink()
    kinds = Counter(fault.kind for fault in checked(tmp_path / "absent", path).faults)
    assert kinds == {"bad data": 1, "bad label": 2, "box outside": 1, "missing picture": 1}


def test_leaks_between_data_given_together_and_by_stated_group(tmp_path):
    for name, seed in [("a/1", 0), ("a/2", 0), ("b/3", 0), ("b/4", 1)]:
        save(tmp_path / f"{name}.png", seascape(seed))
    assert not checked(tmp_path / "a").faults
    (leak,) = checked(tmp_path / "a", tmp_path / "b").faults
    assert (leak.path.name, leak.other.name) == ("3.png", "1.png")
    for split, name in {"train": "a/1.png", "val": "b/4.png"}.items():
        images = [{"id": 1, "file_name": name, "group": "dawn"}]
        coco = {"images": images, "annotations": [], "categories": [{"id": 1, "name": "ship"}]}
        (tmp_path / f"{split}.json").write_text(json.dumps(coco))
    for label_file in tmp_path.rglob("*.txt"):
        label_file.unlink()
    assert ["stated group" in fault.message for fault in checked(tmp_path).faults] == [True]


def test_video_frames_and_blanks_are_grouped_and_seascapes_are_not():
    rng = np.random.default_rng(0)
    frames = [seascape(0) + rng.integers(0, 8, (128, 192, 1), np.uint8) for _ in range(100)]
    blanks = [np.full((9, 9, 3), level, np.uint8) for level in (0, 0, 90)]
    images = frames + blanks + [seascape(seed) for seed in range(1, 200)] + [seascape(77)[2:-2, 3:-3]]
    groups = [group for group in near_duplicates([*map(fingerprint, images)]) if len(group) > 1]
    assert groups == [list(range(100)), [100, 101], [179, 302]]


@pytest.fixture
def forty(tmp_path):
    """The first ten are alike, and from the tenth on, each two share a stated group."""
    for number in range(40):
        save(tmp_path / f"{number:02}.png", seascape(max(number, 9)))
    dataset = read_dataset(tmp_path)
    pictures = (replace(p, group=f"{(k + 1) // 2}" * (k >= 9)) for k, p in enumerate(dataset.pictures))
    return replace(dataset, pictures=tuple(pictures))


def test_a_split_is_seeded_keeps_its_shares_and_parts_no_group(forty):
    def homes(seed):
        splits = split_dataset(forty, shares_of(0.2, 0.1), seed)
        assert [len(dataset.pictures) for dataset in splits.values()] == pytest.approx([28, 8, 4], abs=1)
        return {int(p.path.stem): name for name, dataset in splits.items() for p in dataset.pictures}

    for home in map(homes, range(3)):
        assert len({home[k] for k in range(11)}) == 1 and all(home[k] == home[k + 1] for k in range(9, 39, 2))
    assert homes(0) == homes(0) != homes(1)


def test_no_split_is_left_empty(forty):
    splits = split_dataset(replace(forty, pictures=forty.pictures[:15]), shares_of(0.01, 0.01))
    assert [len(dataset.pictures) for dataset in splits.values()] == [11, 2, 2]
    with pytest.raises(InputError, match="it has 1"):
        split_dataset(replace(forty, pictures=forty.pictures[:5]), shares_of(0.2, 0))
    with pytest.raises(InputError, match="must be shares"):
        shares_of(20, 10)
