"""A fog bank: near water stays plain to see while everything beyond it all but vanishes."""

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.scene.labels import WATER
from masthead.training.augment.tile import Tile, log_uniform
from masthead.training.augment.weather import veil

_VISIBLE = 40  # an object's contrast in grey levels times its size in pixels, below which it is lost


def add_fog_bank(tile: Tile, far: float, air: np.ndarray, rng: np.random.Generator) -> None:
    """`far` is the transmission beyond the water's edge. Objects that it hides are no longer taught."""
    height = len(tile.image)
    wet_rows = np.flatnonzero((tile.water[:, ::8] == WATER).mean(axis=1) > 0.4)
    if len(wet_rows):
        edge = wet_rows[0]
    elif len(tile.boxes):
        edge = tile.boxes[box_ops.areas(tile.boxes).argmax(), 3]
    else:
        edge = height
    depth = (np.arange(height) - edge - rng.uniform(-2, 8)).clip(0) / log_uniform(rng, 12, 120)
    tile.image = veil(tile.image, far + (rng.uniform(0.4, 0.9) - far) * (1 - np.exp(-depth)), air)

    is_seen = np.ones(len(tile.boxes), bool)
    for row, (x1, y1, x2, y2) in enumerate(tile.boxes.astype(int)):
        around = tile.image[y1:y2, max(0, x1 - 4) : x2 + 4, 1]
        contrast = around.std(axis=1).mean()
        if contrast < 0.7 or contrast * np.sqrt(around.size) < _VISIBLE:
            is_seen[row] = False
            tile.mark(tile.boxes[row], tile.class_ids[row], known=False)
    tile.boxes, tile.class_ids = tile.boxes[is_seen], tile.class_ids[is_seen]


def draw_fog(rng: np.random.Generator) -> tuple[float, np.ndarray]:
    """A transmission, and the colour of the air."""
    return log_uniform(rng, 0.05, 0.35), rng.uniform(140, 220) + rng.normal(0, 2, 3)
