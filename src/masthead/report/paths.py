"""Shapes as the data of SVG paths. A browser is fastest with few paths, none of which reaches far."""

from collections.abc import Iterable, Iterator

import numpy as np
import shapely
from shapely import Geometry

_STEP_M, _MOST_POINTS = 50, 100


def path_of(points: np.ndarray) -> str:
    return "M" + " ".join(map(str, points.round(1).ravel().tolist()))


def paths_of(shapes: Iterable[Geometry]) -> Iterator[str]:
    """Long lines are cut, and small shapes are joined."""
    joined, count = "", 0
    for shape in shapes:
        for piece, points in _pieces(shape):
            joined, count = joined + piece, count + points
            if count >= _MOST_POINTS:
                yield joined
                joined, count = "", 0
    if joined:
        yield joined


def _pieces(shape: Geometry) -> Iterator[tuple[str, int]]:
    for part in shapely.get_parts(shapely.orient_polygons(shape)):
        if part.geom_type == "Polygon":
            rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(part)]
            yield "".join(f"{path_of(ring)}z" for ring in rings), sum(map(len, rings))
        else:
            points = shapely.get_coordinates(part.segmentize(max(_STEP_M, part.length / 1e4)))
            for start in range(0, len(points) - 1, _MOST_POINTS):
                piece = points[start : start + _MOST_POINTS + 1]
                yield path_of(piece), len(piece)
