"""Rotated boxes: (N, 5) arrays of centre x, centre y, length, breadth and angle.

The angle is that of the length, in radians from the x axis towards the y axis, so clockwise on a screen.
Where bow and stern are told apart it points at the bow; elsewhere it counts only modulo pi.
"""

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated_pairs
from masthead.geometry.sweep import touching

_ALONG, _ACROSS = np.array([0.5, 0.5, -0.5, -0.5]), np.array([-0.5, 0.5, 0.5, -0.5])
_TINY = 1e-9
_CHUNK = 32768  # values at a time, whose temporaries stay in the cache


def corners(rotated: np.ndarray) -> np.ndarray:
    """(N, 4, 2), clockwise on a screen: port bow, starboard bow, starboard quarter, port quarter."""
    x, y, length, breadth, angle = rotated.T[..., None]
    along, across, cos, sin = length * _ALONG, breadth * _ACROSS, np.cos(angle), np.sin(angle)
    return np.stack([x + along * cos - across * sin, y + along * sin + across * cos], axis=2)


def bounds(rotated: np.ndarray) -> np.ndarray:
    """(N, 4): the upright box around each."""
    return rotated_pairs.bounds(rotated_pairs.columns(rotated)).astype(np.float32)


def from_upright(boxes: np.ndarray) -> np.ndarray:
    """The same rectangles, each with its length along its longer side."""
    size = box_ops.sizes(boxes)
    angle = np.where(size[:, 1] > size[:, 0], np.pi / 2, 0)
    return np.column_stack([box_ops.centres(boxes), size.max(axis=1), size.min(axis=1), angle]).astype(
        np.float32
    )


def transform(rotated: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """Boxes under a 2x3 affine map, flips included. Centre, keel and area are exact; a shear is squared."""
    linear = affine[:, :2]
    keel = np.column_stack([np.cos(rotated[:, 4]), np.sin(rotated[:, 4])]) @ linear.T
    stretch = np.hypot(*keel.T)
    return np.column_stack(
        [
            rotated[:, :2] @ linear.T + affine[:, 2],
            rotated[:, 2] * stretch,
            rotated[:, 3] * abs(np.linalg.det(linear)) / stretch,
            np.arctan2(keel[:, 1], keel[:, 0]),
        ]
    ).astype(np.float32)


def shortened_to(rotated: np.ndarray, width: float, height: float) -> np.ndarray:
    """Each box along the part of its keel that lies in a picture. With no such part it has no length."""
    keel = np.column_stack([np.cos(rotated[:, 4]), np.sin(rotated[:, 4])]) + 1e-9
    crossings = (np.array([[0, 0], [width, height]])[:, None] - rotated[:, :2]) / keel
    aft = np.maximum(crossings.min(axis=0).max(axis=1), -rotated[:, 2] / 2)
    fore = np.minimum(crossings.max(axis=0).min(axis=1), rotated[:, 2] / 2)
    centres = rotated[:, :2] + keel * (fore > aft)[:, None] * ((aft + fore) / 2)[:, None]
    return np.column_stack([centres, (fore - aft).clip(0), rotated[:, 3:]]).astype(np.float32)


def headings_deg(rotated: np.ndarray, bows_known: bool) -> np.ndarray:
    """(N,) clockwise from up: below 360, or below 180 where either end may be the bow."""
    return ((np.degrees(rotated[:, 4], dtype=float) + 90).round(2) % (360 if bows_known else 180)).round(2)


def centres(rotated: np.ndarray) -> np.ndarray:
    return rotated[:, :2]


def areas(rotated: np.ndarray) -> np.ndarray:
    return rotated[:, 2].astype(float) * rotated[:, 3]


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) areas shared by each pair."""
    one, other = rotated_pairs.columns(first), rotated_pairs.columns(second)
    near = touching(rotated_pairs.bounds(one), rotated_pairs.bounds(other))
    shared = np.zeros((len(first), len(second)))
    shared[near] = rotated_pairs.measure_pairs(rotated_pairs.intersections, one, other, *near)
    return shared


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) exact intersection over union of the rectangles; 0 where either is empty."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, _TINY)


def share_inside(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """(N, M) fraction of each inner box that lies in each outer box."""
    return intersections(inner, outer) / np.maximum(areas(inner)[:, None], _TINY)


def r_iou(first: np.ndarray, second: np.ndarray, directed: bool) -> np.ndarray:
    """(N, M) float32 R-IoU, after Liang, Li and Zhou. It is not symmetric.

    Each second box is turned about its centre until parallel to the first, and their IoU is multiplied by
    the cosine of the turn. Opposite headings score 0 if `directed`, and as equal headings do if not.
    """
    one = rotated_pairs.columns(first, np.float32)[:, :, None]
    other = rotated_pairs.columns(second, np.float32)[:, None]
    # NumPy is quick along the last axis only, so the longer list goes there.
    is_tall = len(first) > len(second)
    if is_tall:
        one, other = one.mT, other.mT
    scores = np.empty(np.broadcast_shapes(one.shape, other.shape)[1:], np.float32)
    step = 1 + _CHUNK // max(scores.shape[1], 1)
    for start in range(0, len(scores), step):
        rows = slice(start, start + step)
        pair = (one, other[:, rows]) if is_tall else (one[:, rows], other)
        scores[rows] = rotated_pairs.r_iou(*pair, directed)
    return scores.T if is_tall else scores
