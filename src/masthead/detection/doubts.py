"""Lowering the scores of boxes that their surroundings speak against."""

from dataclasses import replace

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.imaging.waterline import water_near
from masthead.scene import Detections

EVIDENCE = 0.1  # a box below this score sways no other
_ASHORE, _PART, _NAMESAKE = 0.2, 0.7, 0.5  # the most that each doubt takes from a score
_NESTED = 0.7  # the share of a box that lies in another
_BOTH = 1.0
_SAME_PLACE = 0.5  # IoU


def doubt_ashore(found: Detections, afloat: tuple[str, ...], width: int, height: int) -> Detections:
    """An object of an `afloat` class with no water near it is often a building or a car."""
    if found.water is None:
        return found
    dry = 1 - water_near(found.water, found.boxes / ([width, height] * 2))
    floats = np.array([name in afloat for name in found.classes])[found.class_ids]
    return replace(found, scores=found.scores * (1 - _ASHORE * floats * dry))


def doubt_repeats(found: Detections) -> Detections:
    """A box is often a part of a surer one, a group around it, or the same object under another name."""
    rivals = found[found.scores >= EVIDENCE]
    lead = (1 - found.scores[:, None] / rivals.scores).clip(0)  # (boxes, rivals), 0 unless the rival is surer
    is_alike = found.class_ids[:, None] == rivals.class_ids
    is_nested = _is_part(found.boxes, rivals.boxes) | _is_part(rivals.boxes, found.boxes).T * (_BOTH > 0)
    is_namesake = ~is_alike & (lead > 0) & (box_ops.iou(found.boxes, rivals.boxes) > _SAME_PLACE)
    doubt = _PART * np.sqrt(lead) * (is_alike & is_nested) + _NAMESAKE * is_namesake
    return replace(found, scores=found.scores * (1 - doubt.max(axis=1, initial=0)))


def _is_part(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """(inner, outer). A dinghy before a barge is no part of it: being nearer, it meets the water lower."""
    is_nearer = inner[:, 3:] - outer[:, 3] > 1 + 0.05 * box_ops.sizes(inner)[:, 1:]
    return (box_ops.share_inside(inner, outer) > _NESTED) & ~is_nearer
