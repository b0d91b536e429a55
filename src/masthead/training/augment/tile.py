"""A rectangle of training pixels, and everything known about it."""

from dataclasses import dataclass

import numpy as np

from masthead.geometry import boxes as box_ops

CELL = 8  # pixels a side of the grid that `known` lies on; a tile's sides are multiples of it


@dataclass(eq=False)
class Tile:
    image: np.ndarray  # (H, W, 3) uint8
    water: np.ndarray  # (H, W) uint8, as in a water mask
    known: np.ndarray  # (H / CELL, W / CELL, classes) bool: whether the lack of a box means background
    boxes: np.ndarray
    class_ids: np.ndarray
    rotated: np.ndarray | None = (
        None  # (N, 7): a rotated box, whether it points at the bow, its share in view
    )

    @property
    def shapes(self) -> np.ndarray:
        """The rotated boxes where there are any, else the upright ones."""
        return self.boxes if self.rotated is None else self.rotated[:, :5]

    @property
    def bows_known(self) -> np.ndarray:
        return np.zeros(len(self.boxes), bool) if self.rotated is None else self.rotated[:, 5] > 0

    def add(self, box: np.ndarray, class_id: int) -> None:
        self.boxes = np.vstack([self.boxes, box], dtype=np.float32)
        self.class_ids = np.append(self.class_ids, class_id)

    def mark(self, box: np.ndarray, class_id: int, known: bool) -> None:
        """Set whether a class is known in the cells that a box touches."""
        x1, y1, x2, y2 = (box.clip(0) // CELL).astype(int)
        self.known[y1 : y2 + 1, x1 : x2 + 1, class_id] = known

    def hides_an_object(self, box: np.ndarray, share: float) -> bool:
        return bool((box_ops.share_inside(self.boxes, box[None]) > share).any())


def join(tiles: list[Tile], axis: int) -> Tile:
    """Stack tiles downwards (axis 0) or lay them side by side (axis 1)."""
    starts = np.cumsum([0] + [tile.image.shape[axis] for tile in tiles[:-1]])
    direction = np.array([axis, 1 - axis] * 2)
    rotated = [
        tile.rotated + start * np.array([axis, 1 - axis, 0, 0, 0, 0, 0])
        for tile, start in zip(tiles, starts, strict=True)
        if tile.rotated is not None
    ]
    return Tile(
        np.concatenate([tile.image for tile in tiles], axis),
        np.concatenate([tile.water for tile in tiles], axis),
        np.concatenate([tile.known for tile in tiles], axis),
        np.vstack([t.boxes + s * direction for t, s in zip(tiles, starts, strict=True)], dtype=np.float32),
        np.concatenate([tile.class_ids for tile in tiles]),
        np.vstack(rotated, dtype=np.float32) if rotated else None,
    )


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
