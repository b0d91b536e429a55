"""Labelled pictures as COCO JSON, which holds all that is known of them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from masthead.geometry.rotated import corners
from masthead.scene import Dataset, LabelledPicture


def write_coco(path: Path, dataset: Dataset) -> None:
    """The pictures and masks must lie in or below the file's folder."""
    numbered = list(enumerate(dataset.pictures, 1))
    annotations = (fields | {"image_id": number} for number, p in numbered for fields in _annotations(p))
    content = {
        "info": {},
        "categories": [{"id": number, "name": name} for number, name in enumerate(dataset.classes, 1)],
        "images": [{"id": number} | _image(p, dataset.classes, path.parent) for number, p in numbered],
        "annotations": [{"id": number} | fields for number, fields in enumerate(annotations, 1)],
    }
    path.write_text(json.dumps(content), "ascii")


def _image(picture: LabelledPicture, classes: Sequence[str], folder: Path) -> dict[str, Any]:
    labelled = [classes[class_id] for class_id in sorted(picture.labelled)]
    fields = {
        "file_name": picture.path.relative_to(folder).as_posix(),
        "width": picture.width,
        "height": picture.height,
        "labelled": labelled if len(labelled) < len(classes) else None,
        "exhaustive": None if picture.exhaustive else False,
        "source": picture.source or None,
        "group": picture.group or None,
        "weight": None if picture.weight == 1 else picture.weight,
        "water": picture.water and picture.water.relative_to(folder).as_posix(),
        "bows_known": picture.bows_known or None,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _annotations(picture: LabelledPicture) -> Iterator[dict[str, Any]]:
    for row, box in enumerate(picture.boxes.astype(float)):
        size = box[2:] - box[:2]
        fields = {
            "category_id": int(picture.class_ids[row]) + 1,
            "bbox": np.round([*box[:2], *size], 3).tolist(),
            "area": round(float(size.prod()), 3),
            "iscrowd": int(picture.crowd[row]),
        }
        if picture.rotated is not None:
            points = corners(picture.rotated[[row]])[0].round(3)
            fields |= {"corners": points.tolist(), "segmentation": [points.ravel().tolist()]}
        if picture.kinds is not None and picture.kinds[row]:
            fields["kind"] = picture.kinds[row]
        yield fields
