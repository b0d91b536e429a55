"""Lowering the scores of boxes that repeat a surer one."""

from dataclasses import replace

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.scene import Detections

_PART, _NAMESAKE = 0.5, 0.5  # the most that each doubt takes from a score
_NESTED = 0.7  # the share of a box that lies in another
_LOWER = 0.05  # of a box's height
_SAME_PLACE = 0.5  # IoU


def doubt_repeats(found: Detections) -> Detections:
    """A box is often a part of a surer one, or the same object under another name."""
    if len(found) < 2:
        return found
    lead = np.maximum(1 - found.scores[:, None] / found.scores, 0)  # of each column over each row
    is_alike = found.class_ids[:, None] == found.class_ids
    is_part = _is_part(found.boxes)
    is_namesake = ~is_alike & (lead > 0) & (box_ops.iou(found.boxes, found.boxes) > _SAME_PLACE)
    doubt = np.sqrt(lead) * is_alike * _PART * is_part + _NAMESAKE * is_namesake
    return replace(found, scores=found.scores * (1 - doubt.max(axis=1).astype(np.float32)))


def _is_part(boxes: np.ndarray) -> np.ndarray:
    """(inner, outer). A dinghy before a barge is no part of it: being nearer, it meets the water lower."""
    is_nearer = boxes[:, 3:] - boxes[:, 3] > 1 + _LOWER * box_ops.sizes(boxes)[:, 1:]
    return (box_ops.share_inside(boxes, boxes) > _NESTED) & ~is_nearer
