"""A canvas is a stack of bands, each a row of tiles from one source under one weather.

Most of a picture at sea is empty sky and water, so narrow bands around objects and the waterline
teach several times more for each pixel. They also look like the strip that the default mode inspects.
"""

from dataclasses import dataclass

import numpy as np

from masthead.detection.card import Card
from masthead.imaging.contrast import stretch
from masthead.scene import Dataset, LabelledPicture
from masthead.training.augment.clutter import add_clutter
from masthead.training.augment.crop import crop
from masthead.training.augment.fog import add_fog_bank, draw_fog
from masthead.training.augment.paste import Visibility, paste
from masthead.training.augment.sampler import Sampler
from masthead.training.augment.store import Store
from masthead.training.augment.tile import CELL, Tile, join
from masthead.training.augment.weather import WEATHER, degrade

# Band heights in sixths of the canvas, and how often each layout is used.
_LAYOUTS = {(1, 1, 1, 1, 2): 0.35, (1, 1, 2, 2): 0.3, (1, 2, 3): 0.23, (1, 1, 4): 0.12}
_FOG_CHANCE = 0.12
_PIXELS_A_PASTE = 130  # of a tile's width
_MIN_CONTRAST = 8  # grey levels, of a pasted object


@dataclass(frozen=True)
class Scenery:
    whole_canvases: float = 0.15  # the share that are not cut into bands
    pasted_objects: float = 1.0  # how many, relative to the usual
    weather: float = 1.0  # how often haze, glare, blur and the rest are applied, relative to the usual
    clutter: float = 0.12  # the chance that a tile gains a drawn own bow or a caption


class Bands:
    def __init__(self, dataset: Dataset, store: Store, card: Card, size: tuple[int, int], scenery: Scenery):
        self._store, self._card, self._scenery = store, card, scenery
        self._width, self._height = size
        self._sampler = Sampler(dataset)

    def draw(self, rng: np.random.Generator) -> Tile:
        layout = list(_LAYOUTS)[rng.choice(len(_LAYOUTS), p=list(_LAYOUTS.values()))]
        layout = (6,) if rng.random() < self._scenery.whole_canvases else layout
        edges = np.cumsum([0, *rng.permutation(layout)]) * self._height // 6 // CELL * CELL
        return join([self._band(int(height), rng) for height in np.diff(edges)], axis=0)

    def _band(self, height: int, rng: np.random.Generator) -> Tile:
        source = self._sampler.source(rng)
        tiles, room = [], self._width
        fog = draw_fog(rng) if rng.random() < _FOG_CHANCE * self._scenery.weather else None
        while room:
            picture = self._sampler.picture(source, rng)
            tiles.append(self._tile(picture, room, height, fog[0] if fog else 1, rng))
            if fog:
                add_fog_bank(tiles[-1], *fog, rng)
            room -= tiles[-1].image.shape[1]
        band = join(tiles, axis=1)
        band.image = degrade(band.image, WEATHER, self._scenery.weather * (0.4 if fog else 1), rng)
        band.image = stretch(band.image, self._card.max_gain * rng.uniform(0.7, 1))
        return band

    def _tile(
        self, picture: LabelledPicture, max_width: int, height: int, clarity: float, rng: np.random.Generator
    ) -> Tile:
        """`clarity` is the share of its contrast that a fog bank will leave."""
        tile = crop(self._store, picture, max_width, height, len(self._card.classes), rng)
        if rng.random() < self._scenery.clutter:
            add_clutter(tile, rng)
        if picture.water:
            haze = rng.choice([0.03, 0.8], p=[0.75, 0.25]) if clarity == 1 else 0
            min_contrast = max(_MIN_CONTRAST, 2 / clarity)
            usual = tile.image.shape[1] / _PIXELS_A_PASTE * self._scenery.pasted_objects
            for _ in range(rng.poisson(usual * rng.uniform(0, 2) * (0.35 if len(tile.boxes) else 1.3))):
                if drawn := self._store.draw_cutout(rng):
                    # A speck or a faint smudge is taught as a common class, and seldom as a rare one.
                    cutout, class_id = drawn
                    common = self._store.class_share(class_id)
                    visibility = Visibility(haze * common, min_contrast, min_length=30 - 17 * common)
                    paste(tile, cutout, class_id, visibility, rng)
        return tile
