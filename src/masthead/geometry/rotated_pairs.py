"""The overlap of rotated boxes taken in pairs, each with the one at its own position.

Boxes come here as `columns` gives them, so that every step runs along contiguous rows.
"""

from collections.abc import Callable

import numpy as np

_TINY = 1e-12
_CHUNK = 2048  # pairs at a time, whose temporaries stay in the cache
# Each corner in half lengths and half breadths, clockwise on a screen, and the first again.
_ALONG, _ACROSS = np.array([[1.0, 1, -1, -1, 1], [-1, 1, 1, -1, -1]])[..., None]

type Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]


def columns(rotated: np.ndarray, dtype: type = np.float64) -> np.ndarray:
    """(6, N): centre x and y, half length, half breadth, and the angle's cosine and sine."""
    x, y, length, breadth, angle = rotated.T.astype(dtype, order="C")
    return np.stack([x, y, length / 2, breadth / 2, np.cos(angle), np.sin(angle)])


def areas(boxes: np.ndarray) -> np.ndarray:
    return 4 * boxes[2] * boxes[3]


def bounds(boxes: np.ndarray, scale: float = 1) -> np.ndarray:
    """(N, 4): the upright box around each, scaled about its centre."""
    x, y, half_length, half_breadth, cos, sin = boxes
    reach_x = scale * (half_length * abs(cos) + half_breadth * abs(sin))
    reach_y = scale * (half_length * abs(sin) + half_breadth * abs(cos))
    return np.column_stack([x - reach_x, y - reach_y, x + reach_x, y + reach_y])


def measure_pairs(
    measure: Measure, first: np.ndarray, second: np.ndarray, rows: np.ndarray, partners: np.ndarray
) -> np.ndarray:
    """The measure of each of the `rows` of `first` with its partner in `second`."""
    chunks = [slice(start, start + _CHUNK) for start in range(0, len(rows) or 1, _CHUNK)]
    return np.concatenate([measure(first.take(rows[k], 1), second.take(partners[k], 1)) for k in chunks])


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Exact shared areas.

    In the first box's frame, the second's outline is clamped into the first, where it encloses just what
    they share, and Green's theorem gives that area edge by edge. No case needs a branch or a tolerance.
    """
    half_length, half_breadth = first[2:4]
    along, across = _offset(first, second)
    cos, sin = _cosine(first, second), _sine(first, second)
    x = along + _ALONG * (second[2] * cos) - _ACROSS * (second[3] * sin)
    y = across + _ALONG * (second[2] * sin) + _ACROSS * (second[3] * cos)
    x, y, dx, dy = x[:-1], y[:-1], x[1:] - x[:-1], y[1:] - y[:-1]
    start, end = _crossings(x, dx, half_length, 0, 1)
    enters, leaves = _crossings(y, dy, half_breadth, start, end)
    clamped = np.copysign(half_breadth, dy) * (start + end - enters - leaves)
    free = (leaves - enters) * (y + dy * (enters + leaves) / 2)
    return np.clip(-(dx * (clamped + free)).sum(axis=0), 0, np.minimum(areas(first), areas(second)))


def iou_exceeds(first: np.ndarray, second: np.ndarray, limit: float) -> np.ndarray:
    """Whether the exact IoU is above `limit`. Only the pairs that upper bounds leave open are measured."""
    needed = np.maximum(limit / (1 + limit) * (areas(first) + areas(second)), 1e-9)
    cos, sin = abs(_cosine(first, second)), abs(_sine(first, second))
    around_second = second[2] * cos + second[3] * sin, second[2] * sin + second[3] * cos
    exceeds = _parallel_intersections(first, second, *around_second) > needed
    exceeds &= 4 * first[3] * second[3] > needed * sin  # the parallelogram where endless hulls would cross
    unsure = np.flatnonzero(exceeds)
    exceeds[unsure] = intersections(first.take(unsure, 1), second.take(unsure, 1)) > needed[unsure]
    return exceeds


def r_iou(first: np.ndarray, second: np.ndarray, directed: bool) -> np.ndarray:
    """As `rotated.r_iou`. The two broadcast."""
    shared = _parallel_intersections(first, second, second[2], second[3])
    cos = _cosine(first, second)
    alignment = np.maximum(cos, 0) if directed else abs(cos)
    return alignment * shared / ((areas(first) + _TINY) + areas(second) - shared)


def _cosine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[4] * second[4] + first[5] * second[5]


def _sine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[4] * second[5] - first[5] * second[4]


def _offset(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The second centre, along and across the first box."""
    dx, dy = second[0] - first[0], second[1] - first[1]
    return dx * first[4] + dy * first[5], dy * first[4] - dx * first[5]


def _parallel_intersections(
    first: np.ndarray, second: np.ndarray, half_length: np.ndarray, half_breadth: np.ndarray
) -> np.ndarray:
    """Areas shared with a box of the given size that lies parallel to the first, at the second's centre."""

    def shared(offset: np.ndarray, half: np.ndarray, other_half: np.ndarray) -> np.ndarray:
        return np.maximum(np.minimum(half, offset + other_half) - np.maximum(-half, offset - other_half), 0)

    along, across = _offset(first, second)
    return shared(along, first[2], half_length) * shared(across, first[3], half_breadth)


def _crossings(
    origin: np.ndarray, step: np.ndarray, half: np.ndarray, low: np.ndarray | int, high: np.ndarray | int
) -> tuple[np.ndarray, np.ndarray]:
    """The t, held between `low` and `high`, at which origin + t * step enters and leaves -half..half."""
    rate, side = 1 / (step + np.copysign(_TINY, step)), np.copysign(half, step)
    enters, leaves = (-side - origin) * rate, (side - origin) * rate
    return np.minimum(np.maximum(enters, low), high), np.minimum(np.maximum(leaves, low), high)
