"""Which part of the plane a chart shows: all of it with north up, or a sheet turned along the waterway."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
import shapely
from shapely import Geometry, Polygon, affinity

from masthead.inspection.results import Inspection, Stretch

WIDTH = 700  # pixels: of an A4 page within its margins
_MARGIN, _LEAST_M = 36, 120
_SHEET_M, _MOST_SHEETS = 1000, 60


@dataclass(frozen=True)
class View:
    """In the chart's own units: metres, turned by `turn`, with y down."""

    left: float
    top: float
    unit: float  # metres to a pixel
    height: float  # pixels
    turn: float = 0  # the direction on the plane that points right, anticlockwise from east

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.left + WIDTH * self.unit, self.top + self.height * self.unit

    @property
    def window(self) -> Polygon:
        """On the plane."""
        return mirrored(shapely.box(*self.bounds), self.turn)


def mirrored[Shape: Geometry](shape: Shape, turn: float) -> Shape:
    """From the plane to a chart's units, and also back."""
    cos, sin = math.cos(turn), math.sin(turn)
    return affinity.affine_transform(shape, [cos, sin, sin, -cos, 0, 0])


def view_of(shapes: Sequence[Geometry], heights: tuple[float, float] = (300, 460), turn: float = 0) -> View:
    """`heights` are the least and the most."""
    left, top, right, bottom = mirrored(shapely.MultiPoint(_outline(shapes)), turn).bounds
    unit = max(
        max(right - left, _LEAST_M) / (WIDTH - 2 * _MARGIN), (bottom - top) / (heights[1] - 2 * _MARGIN)
    )
    height = max(heights[0], (bottom - top) / unit + 2 * _MARGIN)
    return View((left + right - WIDTH * unit) / 2, (top + bottom - height * unit) / 2, unit, height, turn)


def sheets_of(inspection: Inspection, whole: View) -> list[tuple[tuple[Stretch, ...], View]]:
    """Runs of stretches, each from left to right. None where `whole` is nearly as large."""
    sheets = list(_sheets(inspection)) if inspection.stretches else []
    return sheets if any(view.unit < whole.unit / 1.4 for _, view in sheets) else []


def _sheets(inspection: Inspection) -> Iterator[tuple[tuple[Stretch, ...], View]]:
    stretches = inspection.stretches
    count = min(max(round((stretches[-1].to_m - stretches[0].from_m) / _SHEET_M), 1), _MOST_SHEETS)
    for run in batched(stretches, math.ceil(len(stretches) / count), strict=False):
        if not (waters := [stretch.water for stretch in run if stretch.water]):
            continue
        sides = np.diff(
            shapely.get_coordinates(shapely.MultiPoint(_outline(waters)).oriented_envelope), axis=0
        )
        along = max(sides, key=np.linalg.norm)
        first, last = shapely.get_coordinates(shapely.centroid([waters[0], waters[-1]]))
        along *= math.copysign(1, along @ (last - first) or along[0])
        numbers = {stretch.number for stretch in run}
        points = [f.point for f in inspection.findings if f.point and f.stretch in numbers]
        yield run, view_of([*waters, *points], (170, 420), math.atan2(along[1], along[0]))


def _outline(shapes: Sequence[Geometry]) -> np.ndarray:
    return shapely.get_coordinates(shapely.GeometryCollection(list(shapes)).convex_hull)
