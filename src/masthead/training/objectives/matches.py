"""A canvas whose objects are matched to anchors."""

from typing import NamedTuple

import numpy as np

from masthead.training.augment.tile import Tile
from masthead.training.objectives.grid import known_cells

NOBODY = -1


class Matches[Array](NamedTuple):
    """One canvas, or a batch of them. Rows are ordered as in a Prediction."""

    image: Array  # (H, W, 3) uint8
    boxes: Array  # (room, 4 or 5) of the objects, and then padding
    class_ids: Array  # (room,) NOBODY in the padding
    bows_known: Array  # (room,)
    owners: Array  # (rows,) the object that each anchor answers for, or NOBODY
    known: Array  # (rows, classes) whether the lack of an object means background


def matches_of(canvas: Tile, owners: np.ndarray, strides: tuple[int, ...]) -> Matches[np.ndarray]:
    """There is room for an object in every 16x16 pixels. An anchor of any further one is ignored."""
    known = known_cells(canvas.known, strides)
    known = known.repeat(len(owners) // len(known), axis=0)
    room = canvas.water.size // 256
    known[owners >= room] = False

    def padded(rows: np.ndarray, value: int) -> np.ndarray:
        table = np.full((room, *rows.shape[1:]), value, rows.dtype)
        table[: len(rows)] = rows[:room]
        return table

    return Matches(
        canvas.image,
        padded(canvas.shapes.astype(np.float32), 1),
        padded(canvas.class_ids, NOBODY),
        padded(canvas.bows_known, 0),
        np.where(owners < room, owners, NOBODY),
        known,
    )
