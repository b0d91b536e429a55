"""Which water a voyage really saw."""

from typing import NamedTuple

import cv2
import numpy as np
import shapely
from shapely import Geometry, Point

_CELL = 2.0  # metres
_LOOKS = 3  # views, which are a second apart, in which water must lie
_BATCH, _MOST_CELLS = 60, 1500  # seconds that are drawn together, and the side of their drawing


class Views(NamedTuple):
    """In order of time, in the chart's metres."""

    seconds: np.ndarray  # (N,)
    cameras: np.ndarray  # (N,)
    eyes: np.ndarray  # (N, 2)
    outlines: np.ndarray  # (N, M, 2)

    def best_of(self, point: Point) -> int:
        """The row of a near view that has it well within the picture."""
        distances = np.hypot(*(self.eyes - [point.x, point.y]).T)
        near = np.argsort(distances)[:100]
        areas = shapely.polygons(self.outlines[near])
        depths = shapely.contains(areas, point) * shapely.distance(shapely.boundary(areas), point)
        return int(near[depths.argmax()])


def seen_water(views: Views) -> Geometry:
    """Drawn a minute at a time, so that time and memory follow the voyage's length and not its extent."""
    patches = []
    for start in np.unique(views.seconds // _BATCH) * _BATCH:
        first, last = np.searchsorted(views.seconds, [start - 2 * _LOOKS, start + _BATCH])
        patches += _seen_in(views.outlines[first:last])
    return shapely.union_all(patches)


def _seen_in(outlines: np.ndarray) -> list[Geometry]:
    corner = (outlines.min(axis=(0, 1)) // _CELL - 1) * _CELL
    cells = ((outlines - corner) / _CELL).round().astype(np.int32)
    if cells.max() > _MOST_CELLS:  # the position jumped
        return [patch for half in np.array_split(outlines, 2) for patch in _seen_in(half)]
    looks = np.zeros(cells.max(axis=(0, 1))[::-1] + 2, np.uint16)
    for outline in cells:
        x, y, width, height = cv2.boundingRect(outline)
        looks[y : y + height, x : x + width] += cv2.fillPoly(
            np.zeros((height, width), np.uint16), [outline], (1,), offset=(-x, -y)
        )
    rings, _ = cv2.findContours((looks >= _LOOKS).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    areas: Geometry = shapely.Polygon()
    for ring in (cv2.approxPolyDP(ring, 0.9, True)[:, 0] for ring in rings):
        if len(ring) > 2:  # a ring within another is a hole
            areas = areas ^ shapely.Polygon(corner + _CELL * ring).buffer(0)
    return [areas]
