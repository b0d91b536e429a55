"""A closer look at the few spots where small objects are expected, all in one pass."""

from dataclasses import replace

import numpy as np

from masthead.detection.models import Model
from masthead.detection.passes import look_at_whole
from masthead.geometry import boxes as box_ops
from masthead.imaging.resample import warp
from masthead.scene import Detections

SPOTS = 4
_TILE = np.array([192, 128])
_CORNERS = _TILE * [[0, 0], [1, 0], [0, 1], [1, 1]]
_LENGTH = 56  # pixels to which an object is magnified, as far as these limits let it
_SCALES = (1.0, 3.0)
_THERE = 0.25  # the IoU with what was expected


def look_at_spots(model: Model, image: np.ndarray, expected: np.ndarray, floor: float) -> Detections:
    expected = expected[:SPOTS]
    scales, centres = (
        (_LENGTH / box_ops.sizes(expected).max(axis=1).clip(1)).clip(*_SCALES),
        box_ops.centres(expected),
    )
    sheet = np.zeros((*(2 * _TILE[::-1]), 3), np.uint8)
    for (x, y), spot in zip(_CORNERS, np.resize(range(len(expected)), SPOTS), strict=True):
        affine = np.column_stack([scales[spot] * np.eye(2), _TILE / 2 - scales[spot] * centres[spot]])
        sheet[y : y + _TILE[1], x : x + _TILE[0]] = warp(image, affine, *_TILE)
    found = look_at_whole(model, sheet, 1, floor).found
    spots = (box_ops.centres(found.boxes) // _TILE).clip(0, 1).astype(int) @ [1, 2]
    found, spots = found[spots < len(expected)], spots[spots < len(expected)]
    boxes = (found.boxes - np.tile(_CORNERS[spots] + _TILE / 2, 2)) / scales[spots, None] + np.tile(
        centres[spots], 2
    )
    is_there = box_ops.iou(boxes, expected)[np.arange(len(spots)), spots] > _THERE
    return replace(found, boxes=boxes.astype(np.float32), water=None)[is_there]
