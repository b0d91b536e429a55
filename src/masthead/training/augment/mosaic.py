"""The canvases of the published recipes and of views from above: four pictures around a random point."""

import math
from dataclasses import dataclass

import numpy as np

from masthead.detection.card import Card
from masthead.geometry import boxes as box_ops
from masthead.imaging.contrast import stretch
from masthead.scene import Dataset, LabelledPicture
from masthead.training.augment.crop import cut_tile
from masthead.training.augment.raft import moor_alongside
from masthead.training.augment.sampler import Sampler
from masthead.training.augment.store import Store
from masthead.training.augment.tile import CELL, Tile, join, log_uniform
from masthead.training.augment.weather import Effects, degrade

_GREY = 114  # beyond a picture's edge
_NEAR_OBJECT = 0.7  # the chance that a tile is cut around an object
_CONTENDERS = 4  # pictures among which a busy one is chosen
_RAFTED = 0.25  # the chance of one more ship alongside


@dataclass(frozen=True)
class Variety:
    mosaic: float  # the share of canvases that hold four pictures rather than one
    zoom: tuple[float, float]  # relative to the scale at which the model will see the picture
    turn: float  # at most, in radians
    flips: bool
    effects: Effects
    harbours: bool = False  # whether busy pictures come more often, and ships are rafted


class Mosaics:
    def __init__(self, dataset: Dataset, store: Store, card: Card, size: tuple[int, int], variety: Variety):
        self._store, self._card, self._size, self._variety = store, card, size, variety
        self._sampler = Sampler(dataset)

    def draw(self, rng: np.random.Generator) -> Tile:
        width, height = self._size
        if rng.random() >= self._variety.mosaic:
            canvas = self._tile(width, height, rng)
        else:
            x, y = (int(side * rng.uniform(0.3, 0.7)) // CELL * CELL for side in self._size)
            rows = [[self._tile(w, h, rng) for w in (x, width - x)] for h in (y, height - y)]
            canvas = join([join(row, axis=1) for row in rows], axis=0)
        canvas.image = stretch(canvas.image, self._card.max_gain)
        return canvas

    def _tile(self, width: int, height: int, rng: np.random.Generator) -> Tile:
        variety, picture = self._variety, self._picture(rng)
        scale = self._card.scale_for(picture.width, picture.height)
        if self._card.is_rotated:  # a large picture is looked at in tiles
            scale = max(scale, 1)
        scale *= log_uniform(rng, *variety.zoom)
        size, half_view = np.array([picture.width, picture.height]), np.array([width, height]) / scale / 2
        objects = picture.boxes[~picture.crowd]
        if len(objects) and rng.random() < _NEAR_OBJECT:
            centre = rng.choice(box_ops.centres(objects)) + rng.uniform(-0.8, 0.8, 2) * half_view
        else:
            centre = rng.random(2) * size
        centre = centre.clip(*np.sort([0.8 * half_view, size - 0.8 * half_view], axis=0))

        turn = rng.uniform(-variety.turn, variety.turn)
        linear = scale * np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
        linear[:, 0] *= rng.choice([-1, 1]) if variety.flips else 1
        affine = np.column_stack([linear, [width / 2, height / 2] - linear @ centre])
        classes, rotated = len(self._card.classes), self._card.is_rotated
        tile = cut_tile(self._store, picture, affine, width, height, classes, rotated, fill=_GREY)
        while variety.harbours and rng.random() < _RAFTED:
            moor_alongside(tile, rng)
        tile.image = degrade(tile.image, variety.effects, 1, rng)
        return tile

    def _picture(self, rng: np.random.Generator) -> LabelledPicture:
        """A lone ship on open water is soon learnt. Land and crowds are where the mistakes are."""
        source = self._sampler.source(rng)
        if not self._variety.harbours:
            return self._sampler.picture(source, rng)
        pictures = [self._sampler.picture(source, rng) for _ in range(_CONTENDERS)]
        odds = np.array([(1 + len(p.boxes)) ** 0.5 * (4 + self._store.clutter(p)) for p in pictures])
        return pictures[rng.choice(_CONTENDERS, p=odds / odds.sum())]
