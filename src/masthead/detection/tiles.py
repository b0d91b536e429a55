"""The closer look at a large picture from above: every part of it, at full resolution."""

from functools import reduce
from itertools import product
from operator import add

import numpy as np

from masthead.detection.models import Model
from masthead.detection.passes import look_at_whole, moved
from masthead.geometry.suppression import suppress_rotated
from masthead.scene import Detections

_CORE, _MARGIN = 1152, 192  # pixels: a tile answers for its core, and sees a margin around it too


def look_in_tiles(model: Model, image: np.ndarray, overview: Detections, floor: float) -> Detections:
    """Ships short enough to be whole in a tile come from the tiles, and longer ones from the overview."""
    assert overview.rotated is not None
    parts = [overview[overview.rotated[:, 2] > 1.5 * _MARGIN]]
    for y, x in product(*(range(0, side, _CORE) for side in image.shape[:2])):
        left, top = max(x - _MARGIN, 0), max(y - _MARGIN, 0)
        tile = image[top : y + _CORE + _MARGIN, left : x + _CORE + _MARGIN]
        found = moved(look_at_whole(model, tile, 1, floor).found, np.array([[1, 0, left], [0, 1, top]]))
        assert found.rotated is not None
        # A little past the core, since two tiles may place one centre on either side of it.
        is_own = (abs(found.rotated[:, :2] - [x + _CORE / 2, y + _CORE / 2]) < _CORE / 2 + 16).all(axis=1)
        parts.append(found[is_own & (found.rotated[:, 2] <= 2 * _MARGIN)])
    found = reduce(add, parts)
    assert found.rotated is not None
    return found[suppress_rotated(found.rotated, found.scores, found.class_ids, model.max_iou)[0]]
