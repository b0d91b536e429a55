"""The cells of a canvas, in the order of a Prediction's rows."""

from functools import cache

import numpy as np

from masthead.training.augment.tile import CELL


@cache
def cells_of(width: int, height: int, strides: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """(cells, 2) centres and (cells,) strides."""
    rows = [
        ((x + 0.5) * stride, (y + 0.5) * stride, stride)
        for stride in strides
        for y in range(height // stride)
        for x in range(width // stride)
    ]
    table = np.array(rows, np.float32)
    return table[:, :2], table[:, 2]


def known_cells(known: np.ndarray, strides: tuple[int, ...]) -> np.ndarray:
    """(cells, classes), of a tile's `known`."""
    return np.concatenate([_known_at(known, stride).reshape(-1, known.shape[2]) for stride in strides])


def _known_at(known: np.ndarray, stride: int) -> np.ndarray:
    """A coarser cell is known where the fine cells at its centre are."""
    if stride < CELL:
        return known.repeat(CELL // stride, axis=0).repeat(CELL // stride, axis=1)
    step = stride // CELL
    first, second = (step - 1) // 2, step // 2
    return known[first::step, first::step] & known[second::step, second::step]
