"""A canvas is a stack of bands, each a row of tiles from one source under one weather.

Most of a picture at sea is empty sky and water, so narrow bands around objects and the waterline
teach several times more for each pixel. They also look like the strip that the default mode inspects.
"""

import numpy as np

from masthead.imaging.contrast import stretch
from masthead.scene import Dataset, LabelledPicture
from masthead.training.augment.clutter import add_clutter
from masthead.training.augment.crop import crop
from masthead.training.augment.fog import add_fog_bank, draw_fog
from masthead.training.augment.paste import Visibility, paste
from masthead.training.augment.store import Store
from masthead.training.augment.tile import CELL, Tile, join
from masthead.training.augment.weather import degrade
from masthead.training.recipe import Recipe

# Band heights in sixths of the canvas, and how often each layout is used.
_LAYOUTS = {(1, 1, 1, 1, 2): 0.35, (1, 1, 2, 2): 0.3, (1, 2, 3): 0.23, (1, 1, 4): 0.12}
_FOG_CHANCE = 0.12
_PIXELS_A_PASTE = 130  # of a tile's width
_MIN_CONTRAST = 8  # grey levels, of a pasted object


class Canvases:
    def __init__(self, dataset: Dataset, recipe: Recipe, store: Store) -> None:
        self._recipe = recipe
        self._class_count = len(dataset.classes)
        self._store = store
        sources: dict[str, list[LabelledPicture]] = {}
        for picture in dataset.pictures:
            sources.setdefault(picture.source, []).append(picture)
        self._sources = list(sources.values())
        self._picture_shares = [_shares([p.weight for p in source]) for source in self._sources]
        # The square root keeps a large source from crowding out a small one's camera.
        self._source_shares = _shares(
            [
                np.mean([p.weight for p in source]) * sum(p.width * p.height for p in source) ** 0.5
                for source in self._sources
            ]
        )

    def draw(self, rng: np.random.Generator) -> Tile:
        layout = list(_LAYOUTS)[rng.choice(len(_LAYOUTS), p=list(_LAYOUTS.values()))]
        layout = (6,) if rng.random() < self._recipe.whole_canvases else layout
        edges = np.cumsum([0, *rng.permutation(layout)]) * self._recipe.canvas_height // 6 // CELL * CELL
        return join([self._band(int(height), rng) for height in np.diff(edges)], axis=0)

    def _band(self, height: int, rng: np.random.Generator) -> Tile:
        source = rng.choice(len(self._sources), p=self._source_shares)
        tiles, room = [], self._recipe.canvas_width
        fog = draw_fog(rng) if rng.random() < _FOG_CHANCE * self._recipe.weather else None
        while room:
            picture = self._sources[source][
                rng.choice(len(self._sources[source]), p=self._picture_shares[source])
            ]
            tiles.append(self._tile(picture, room, height, fog[0] if fog else 1, rng))
            if fog:
                add_fog_bank(tiles[-1], *fog, rng)
            room -= tiles[-1].image.shape[1]
        band = join(tiles, axis=1)
        band.image = degrade(band.image, self._recipe.weather * (0.4 if fog else 1), rng)
        band.image = stretch(band.image, self._recipe.max_gain * rng.uniform(0.7, 1))
        return band

    def _tile(
        self, picture: LabelledPicture, max_width: int, height: int, clarity: float, rng: np.random.Generator
    ) -> Tile:
        """`clarity` is the share of its contrast that a fog bank will leave."""
        tile = crop(self._store, picture, max_width, height, self._class_count, rng)
        if rng.random() < self._recipe.clutter:
            add_clutter(tile, rng)
        if picture.water:
            haze = rng.choice([0.03, 0.8], p=[0.75, 0.25]) if clarity == 1 else 0
            min_contrast = max(_MIN_CONTRAST, 2 / clarity)
            usual = tile.image.shape[1] / _PIXELS_A_PASTE * self._recipe.pasted_objects
            for _ in range(rng.poisson(usual * rng.uniform(0, 2) * (0.35 if len(tile.boxes) else 1.3))):
                if drawn := self._store.draw_cutout(rng):
                    # A speck or a faint smudge is taught as a common class, and seldom as a rare one.
                    cutout, class_id = drawn
                    common = self._store.class_share(class_id)
                    visibility = Visibility(haze * common, min_contrast, min_length=30 - 17 * common)
                    paste(tile, cutout, class_id, visibility, rng)
        return tile


def _shares(weights: list[float]) -> np.ndarray:
    return np.array(weights) / sum(weights)
