"""Ships moored side by side, which pictures from above seldom show and detectors take for one."""

import cv2
import numpy as np

from masthead.geometry import rotated as rotated_ops
from masthead.imaging.resample import warp
from masthead.training.augment.tile import Tile

_LEAST_BREADTH = 10  # pixels
_MAX_OVERLAP = 0.12  # IoU with any other ship


def moor_alongside(tile: Tile, rng: np.random.Generator) -> None:
    """Lay a copy of one ship against its side, if there is room: a little changed, and facing either way."""
    assert tile.rotated is not None
    if not len(rows := np.flatnonzero(tile.rotated[:, 3] >= _LEAST_BREADTH)):
        return
    ship = tile.rotated[(row := rng.choice(rows))]
    centre, (length, breadth, angle) = ship[:2], ship[2:5]
    axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    scales = rng.uniform(0.8, 1.15, 2)
    offset = (
        rng.normal(0, 0.12) * length,
        rng.choice([-1, 1]) * rng.uniform(0.9, 1.05) * breadth * (1 + scales[1]) / 2,
    )
    linear = axes * scales * rng.choice([-1, 1], 2) @ axes.T
    affine = np.column_stack([linear, centre + axes @ offset - linear @ centre])
    copy, (height, width) = rotated_ops.transform(ship[None, :5], affine), tile.image.shape[:2]
    box = rotated_ops.bounds(copy)
    if box.min() < 0 or (box[0, 2:] > (width, height)).any():
        return
    if rotated_ops.iou(copy, tile.rotated[:, :5]).max() > _MAX_OVERLAP:
        return
    hull = np.zeros((height, width), np.uint8)
    cv2.fillConvexPoly(
        hull, (rotated_ops.corners(copy * [1, 1, 1, 0.9, 1])[0] - 0.5).round().astype(np.int32), 1
    )
    cover = cv2.blur(hull.astype(np.float32), (3, 3))
    tile.image = cv2.blendLinear(warp(tile.image, affine, width, height), tile.image, cover, 1 - cover)
    tile.add(box, tile.class_ids[row])
    tile.rotated = np.vstack([tile.rotated, np.append(copy, ship[5:])])
