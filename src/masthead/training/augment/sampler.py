"""Which picture is drawn next."""

import numpy as np

from masthead.scene import Dataset, LabelledPicture


class Sampler:
    def __init__(self, dataset: Dataset) -> None:
        sources: dict[str, list[LabelledPicture]] = {}
        for picture in dataset.pictures:
            sources.setdefault(picture.source, []).append(picture)
        self._sources = list(sources.values())
        self._picture_bounds = [np.cumsum([p.weight for p in source]) for source in self._sources]
        # The square root keeps a large source from crowding out a small one's camera.
        self._source_bounds = np.cumsum(
            [
                np.mean([p.weight for p in source]) * sum(p.width * p.height for p in source) ** 0.5
                for source in self._sources
            ]
        )

    def source(self, rng: np.random.Generator) -> int:
        return _draw(self._source_bounds, rng)

    def picture(self, source: int, rng: np.random.Generator) -> LabelledPicture:
        return self._sources[source][_draw(self._picture_bounds[source], rng)]


def _draw(bounds: np.ndarray, rng: np.random.Generator) -> int:
    return int(np.searchsorted(bounds, rng.random() * bounds[-1]))
