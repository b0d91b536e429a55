"""Gathers the public data into one COCO file, from which the built-in weights are trained."""

import json
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image

import masthead
from masthead.geometry import boxes as box_ops

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SURE, POSSIBLE = 0.95, 0.4  # the teacher's scores for a label, and for a region to ignore

# For each source: how often it is drawn, and classes that it did not label but seldom or never shows.
# Without the second, debris and buoys would never be taught what a shore or a sky looks like.
SOURCES = {
    "rf_typesofships": (1.0, ["debris", "person"]),
    "rf_vessel5": (0.9, ["debris", "buoy", "person"]),
    "rf_ship2": (1.0, ["debris", "person"]),
    "rf_buoy": (0.7, ["debris", "person"]),
    "split_port": (0.5, []),
    "uvic_coral": (1.3, ["debris", "buoy", "person"]),
    "shore_livecams": (2.0, ["debris"]),
    "reservoir": (1.6, ["vessel", "buoy", "debris"]),
    "robotx_buoy": (0.5, ["debris"]),
    "floating_zh": (0.5, ["buoy"]),
    "usvtrack": (1.9, ["debris", "person"]),
    "mastr256": (2.1, ["debris"]),
    "usvinland": (0.7, ["buoy"]),
    "tampere": (1.0, ["buoy", "debris"]),
    "dasha": (0.4, ["buoy"]),
    "river-ship": (0.15, ["buoy", "debris"]),
    "river": (1.0, ["debris"]),
    "distant-boat": (1.5, ["buoy", "debris"]),
}
CREDITS = "The sources' makers and terms are listed in masthead's docs/model-card.md. Most state no terms."
OWN_BOAT_IN_VIEW = {"tampere"}
CANALS = {"usvinland", "dasha"}  # where the teacher takes bridges and walls for boats


def write_video_frames(data: Path, folder: Path) -> None:
    """Of the videos without labels. Never `sea`, whose frames are a validation set."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("river", "distant-boat"):
        for frame in islice(masthead.read_frames(data / "video" / f"{name}.mp4"), 0, None, 8):
            Image.fromarray(frame.image).save(folder / f"{name}_{frame.index}.webp", quality=95)


def write_corpus(data: Path, teacher_labels: dict[Path, list[dict]], masks: Path, out: Path) -> None:
    """`masks` holds model-labelled water for pictures that have none, named after them."""
    coco = json.loads((data / "boxes/train.json").read_text())
    category_ids = {category["name"]: category["id"] for category in coco["categories"]}
    for image in coco["images"]:
        image["file_name"] = str(data / "boxes" / image["file_name"])
    for number, path in enumerate(teacher_labels, max(i["id"] for i in coco["images"]) + 1):
        source = path.name.split("_")[0]
        coco["images"].append(
            {"id": number, "file_name": str(path), "source": source, "labelled": ["vessel", "person"]}
        )
        for label, box, is_sure in _usable(teacher_labels[path], Image.open(path).size, source):
            bbox = [*box[:2], box[2] - box[0], box[3] - box[1]]
            coco["annotations"].append(
                {
                    "image_id": number,
                    "category_id": category_ids[label],
                    "bbox": bbox,
                    "iscrowd": int(not is_sure),
                }
            )
    coco["annotations"] += _crews(coco, category_ids)
    for image in coco["images"]:
        image["weight"], absent = SOURCES[image["source"]]
        image["labelled"] += absent
        true_mask = Path(image["file_name"]).with_suffix(".png")
        for mask in (true_mask, masks / true_mask.name):
            if mask.exists():
                image.setdefault("water", str(mask))
    out.write_text(json.dumps(coco))


def _crews(coco: dict, category_ids: dict[str, int]) -> list[dict]:
    """Where people were not labelled, any vessel may carry some: each becomes a region to ignore for them."""
    unlabelled = {image["id"] for image in coco["images"] if "person" not in image["labelled"]}
    return [
        annotation | {"category_id": category_ids["person"], "iscrowd": 1}
        for annotation in coco["annotations"]
        if annotation["image_id"] in unlabelled and annotation["category_id"] == category_ids["vessel"]
    ]


def _usable(found: list[dict], size: tuple[int, int], source: str):
    """Label, box and whether it is sure, for each of the teacher's detections that is worth keeping."""
    sure_boxes = np.zeros((0, 4))
    for detection in sorted(found, key=lambda detection: -detection["score"]):
        box = np.array([detection["box"]])
        is_own_boat = source in OWN_BOAT_IN_VIEW and box[0, 3] > 0.85 * size[1] and box[0, 1] > 0.25 * size[1]
        if detection["score"] < (0.8 if source in CANALS else POSSIBLE) or is_own_boat:
            continue
        repeats = detection["label"] == "vessel" and (box_ops.share_inside(box, sure_boxes) > 0.7).any()
        is_sure = detection["score"] >= SURE and box_ops.sizes(box).max() >= 12 and source not in CANALS
        if not repeats:
            yield detection["label"], detection["box"], is_sure
            if is_sure and detection["label"] == "vessel":
                sure_boxes = np.vstack([sure_boxes, box])
