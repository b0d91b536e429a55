"""Finding the upright boxes that touch, without trying every pair."""

from typing import Literal

import numpy as np


def touching(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `first` and in `second` of each pair that shares a point, in no order."""
    first_order, second_order = first[:, 0].argsort(), second[:, 0].argsort()
    one, other = first.take(first_order, 0).T.copy(), second.take(second_order, 0).T.copy()
    rows, columns = _starting_within(one, other, "left")
    more_columns, more_rows = _starting_within(other, one, "right")
    rows, columns = np.concatenate([rows, more_rows]), np.concatenate([columns, more_columns])
    return first_order[rows], second_order[columns]


def _starting_within(
    outer: np.ndarray, inner: np.ndarray, side: Literal["left", "right"]
) -> tuple[np.ndarray, np.ndarray]:
    """The touching pairs whose inner box starts to the right of the outer one, or level if `side` is left.

    Both are (4, N), sorted by their left edges.
    """
    starts = inner[0].searchsorted(outer[0], side)
    counts = np.maximum(inner[0].searchsorted(outer[2], "right") - starts, 0)
    rows = np.arange(len(counts)).repeat(counts)
    columns = (starts + counts - counts.cumsum())[rows]
    columns += np.arange(len(rows))
    level = np.flatnonzero((inner[1][columns] <= outer[3][rows]) & (inner[3][columns] >= outer[1][rows]))
    return rows[level], columns[level]
