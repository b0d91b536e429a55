"""Finding the upright boxes that touch, without trying every pair."""

import numpy as np


def touching(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `first` and in `second` of each pair that shares a point, in no order."""
    rows, columns = _starting_within(first, second, ties=True)
    more_columns, more_rows = _starting_within(second, first, ties=False)
    return np.concatenate([rows, more_rows]), np.concatenate([columns, more_columns])


def _starting_within(outer: np.ndarray, inner: np.ndarray, ties: bool) -> tuple[np.ndarray, np.ndarray]:
    """The touching pairs whose inner box starts to the right of the outer one, or level if `ties`."""
    order = inner[:, 0].argsort()
    left, top, bottom = inner[order, 0], inner[order, 1], inner[order, 3]
    starts = left.searchsorted(outer[:, 0], "left" if ties else "right")
    counts = np.maximum(left.searchsorted(outer[:, 2], "right") - starts, 0)
    ends = counts.cumsum()
    places = np.arange(counts.sum()) + (starts + counts - ends).repeat(counts)
    is_level = (top[places] <= outer[:, 3].repeat(counts)) & (bottom[places] >= outer[:, 1].repeat(counts))
    found = np.flatnonzero(is_level)
    return np.arange(len(outer)).repeat(counts)[found], order[places[found]]
