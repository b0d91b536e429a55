"""Making one answer of several passes over a frame."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from masthead.detection.passes import Look
from masthead.geometry import boxes as box_ops
from masthead.geometry.suppression import group_means, suppress
from masthead.scene import Detections

_SAME_OBJECT = 0.5  # IoU
# Sizes in a pass's own pixels at which it is trusted by half. A strip hides a large object's setting.
_TOO_SMALL, _TOO_LARGE = 24.0, 240.0
_TOO_SMALL_FROM_AFAR = 48.0  # in a pass coarser than the overview, which outvotes it on large objects only
_LEAST_TRUST = 0.07


def merge(looks: Sequence[Look], frame_height: int) -> Detections:
    """Each object once, with the mean of its boxes and scores in the passes that had it in view.

    A pass counts as far as it is trusted at the object's size, so one that could hardly have seen
    a speck does not vote it down. The first look is the overview.
    """
    found = reduce(add, (look.found for look in looks))
    if len(looks) == 1 or not len(found):
        return found
    look_ids = np.repeat(np.arange(len(looks)), [len(look.found) for look in looks])
    votes = found.scores * _shares(looks, found.boxes, frame_height)[look_ids, np.arange(len(found))]
    leaders, groups = suppress(found.boxes, votes, found.class_ids, _SAME_OBJECT)
    boxes = group_means(found.boxes, votes, groups)
    scores = np.zeros((len(looks), len(leaders)), np.float32)
    np.maximum.at(scores, (look_ids, groups), found.scores)
    scores *= _shares(looks, boxes, frame_height)
    return replace(found[leaders], boxes=boxes, scores=scores.sum(axis=0))


def _shares(looks: Sequence[Look], boxes: np.ndarray, frame_height: int) -> np.ndarray:
    """(looks, boxes): each pass's say about each box."""
    sizes = np.outer([look.scale for look in looks], np.sqrt(box_ops.areas(boxes)))
    trust = 1 / (1 + (_TOO_SMALL / sizes) ** 2)
    trust[1:] /= 1 + (sizes[1:] / _TOO_LARGE) ** 2
    for row, size, look in zip(trust, sizes, looks, strict=True):
        if look.strip:
            row *= look.strip.shows_whole(boxes, frame_height)
        elif look.scale < looks[0].scale:
            row[:] = 2 / (1 + (_TOO_SMALL_FROM_AFAR / size) ** 4)
    return trust / (trust.sum(axis=0) + _LEAST_TRUST)
