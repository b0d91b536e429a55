"""Rotated boxes: (N, 5) arrays of centre x, centre y, length, breadth and angle.

The angle is that of the length, in radians from the x axis towards the y axis, so clockwise on a screen.
Where bow and stern are told apart it points at the bow; elsewhere it counts only modulo pi.
"""

import numpy as np

from masthead.geometry import boxes as box_ops

_ALONG, _ACROSS = np.array([0.5, 0.5, -0.5, -0.5]), np.array([-0.5, 0.5, 0.5, -0.5])


def corners(rotated: np.ndarray) -> np.ndarray:
    """(N, 4, 2), clockwise on a screen: port bow, starboard bow, starboard quarter, port quarter."""
    x, y, length, breadth, angle = rotated.T[..., None]
    along, across, cos, sin = length * _ALONG, breadth * _ACROSS, np.cos(angle), np.sin(angle)
    return np.stack([x + along * cos - across * sin, y + along * sin + across * cos], axis=2)


def bounds(rotated: np.ndarray) -> np.ndarray:
    """(N, 4): the upright box around each."""
    points = corners(rotated)
    return np.hstack([points.min(axis=1), points.max(axis=1)]).astype(np.float32)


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


def headings_deg(rotated: np.ndarray, bows_known: bool) -> np.ndarray:
    """(N,) clockwise from up: below 360, or below 180 where either end may be the bow."""
    return (np.degrees(rotated[:, 4], dtype=float) + 90).round(2) % (360 if bows_known else 180)
