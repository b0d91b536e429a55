"""What every reader does to the labels that it finds."""

from collections import Counter
from dataclasses import replace

from masthead.geometry import boxes as box_ops
from masthead.scene import LabelledPicture


def repair_boxes(picture: LabelledPicture, notes: Counter[str]) -> LabelledPicture:
    """Clip boxes to the picture and drop the empty ones, counting both in `notes`."""
    boxes = box_ops.clip(picture.boxes, picture.width, picture.height)
    kept = (box_ops.sizes(boxes) > 0).all(axis=1)
    moved = (abs(boxes - picture.boxes) > 0.5).any(axis=1)
    notes += Counter(
        {
            "boxes clipped to their picture": int((moved & kept).sum()),
            "boxes dropped, being empty or outside their picture": int((~kept).sum()),
        }
    )
    return replace(picture, boxes=boxes[kept], class_ids=picture.class_ids[kept], crowd=picture.crowd[kept])
