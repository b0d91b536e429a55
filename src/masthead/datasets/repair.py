"""What is done to the labels that any reader finds."""

from collections import Counter
from dataclasses import replace

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.scene import LabelledPicture


def is_empty(picture: LabelledPicture) -> np.ndarray:
    """(N,) whether a box has no area in its picture."""
    empty = (box_ops.sizes(box_ops.clip(picture.boxes, picture.width, picture.height)) <= 0).any(axis=1)
    return empty if picture.rotated is None else empty | (picture.rotated[:, 2:4] <= 0).any(axis=1)


def sticks_out(picture: LabelledPicture) -> np.ndarray:
    """(N,) A rotated box on a hull at the edge has corners outside, so it is judged by its centre."""
    points = picture.boxes if picture.rotated is None else np.tile(picture.rotated[:, :2], 2)
    return (abs(box_ops.clip(points, picture.width, picture.height) - points) > 0.5).any(axis=1)


def select_boxes(picture: LabelledPicture, kept: np.ndarray) -> LabelledPicture:
    columns = {name: getattr(picture, name) for name in ("boxes", "class_ids", "crowd", "rotated", "kinds")}
    return replace(picture, **{name: rows[kept] for name, rows in columns.items() if rows is not None})


def repair_boxes(picture: LabelledPicture, notes: Counter[str]) -> LabelledPicture:
    """Clip boxes to the picture and drop the empty ones, counting both in `notes`. `rotated` stays whole."""
    kept = ~is_empty(picture)
    notes += Counter(
        {
            "boxes clipped to their picture": int((sticks_out(picture) & kept).sum()),
            "boxes dropped, being empty or outside their picture": int((~kept).sum()),
        }
    )
    clipped = replace(picture, boxes=box_ops.clip(picture.boxes, picture.width, picture.height))
    return select_boxes(clipped, kept)
