"""The closer look from above: once more upside down, and a large picture in tiles at full resolution."""

from dataclasses import replace
from functools import reduce
from itertools import product
from operator import add

import cv2
import numpy as np

from masthead.detection.models import Model
from masthead.detection.passes import Look, look_at_whole, moved
from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated as rotated_ops
from masthead.geometry.suppression import rotated_means, suppress_rotated
from masthead.scene import Detections

_CORE, _MARGIN = 1152, 192  # pixels: a tile answers for its core, and sees a margin around it too
_LEAST_SCALE = 0.9  # of the overview, below which there are tiles


def look_from_above(model: Model, image: np.ndarray, overview: Look, floor: float) -> Detections:
    found = _with_second_opinion(model, image, overview, floor)
    return _look_in_tiles(model, image, found, floor) if overview.scale < _LEAST_SCALE else found


def _with_second_opinion(model: Model, image: np.ndarray, look: Look, floor: float) -> Detections:
    """Each ship with the mean of its box and score as it lies and upside down. Mistakes seldom repeat."""
    height, width = image.shape[:2]
    turned = look_at_whole(model, cv2.rotate(image, cv2.ROTATE_180), look.scale, floor).found
    found = look.found + moved(turned, np.array([[-1, 0, width], [0, -1, height]]))
    assert found.rotated is not None
    leaders, groups = suppress_rotated(found.rotated, found.scores, 0 * found.class_ids, model.max_iou)
    scores = np.zeros((2, len(leaders)), np.float32)
    np.maximum.at(scores, (np.repeat([0, 1], [len(look.found), len(turned)]), groups), found.scores)
    ships = rotated_means(found.rotated, found.scores, leaders, groups)
    boxes = box_ops.clip(rotated_ops.bounds(ships), width, height)
    return replace(found[leaders], boxes=boxes, scores=scores.mean(axis=0), rotated=ships)


def _look_in_tiles(model: Model, image: np.ndarray, overview: Detections, floor: float) -> Detections:
    """Ships short enough to be whole in a tile come from the tiles, and longer ones from the overview."""
    assert overview.rotated is not None
    parts = [overview[overview.rotated[:, 2] > 1.5 * _MARGIN]]
    for y, x in product(*(range(0, side, _CORE) for side in image.shape[:2])):
        left, top = max(x - _MARGIN, 0), max(y - _MARGIN, 0)
        tile = image[top : y + _CORE + _MARGIN, left : x + _CORE + _MARGIN]
        found = _with_second_opinion(model, tile, look_at_whole(model, tile, 1, floor), floor)
        found = moved(found, np.array([[1, 0, left], [0, 1, top]]))
        assert found.rotated is not None
        # A little past the core, since two tiles may place one centre on either side of it.
        is_own = (abs(found.rotated[:, :2] - [x + _CORE / 2, y + _CORE / 2]) < _CORE / 2 + 16).all(axis=1)
        parts.append(found[is_own & (found.rotated[:, 2] <= 2 * _MARGIN)])
    found = reduce(add, parts)
    assert found.rotated is not None
    return found[suppress_rotated(found.rotated, found.scores, 0 * found.class_ids, model.max_iou)[0]]
