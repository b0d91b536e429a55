"""Cutting a waterway into stretches."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry, LineString

_STEP = 25.0  # metres between the points by which water is given to a stretch
_RETRACED = 60.0  # a route that comes so near to where it has been adds no stretch


class Reach(NamedTuple):
    from_m: float
    to_m: float
    water: Geometry


def cut(water: Geometry, route: LineString | None, stretch_m: float) -> list[Reach]:
    """Water belongs to the stretch of the route that is nearest. Stretches are about equal in length."""
    count = round(route.length / stretch_m) if route else 0
    if not route or count < 2:
        return [Reach(0, route.length if route else 0, water)] if water else []
    length, steps = route.length / count, max(1, round(route.length / count / _STEP))
    metres = (np.arange(count * steps) + 0.5) * length / steps
    corners = shapely.get_coordinates(route)
    run = np.r_[0, np.hypot(*np.diff(corners, axis=0).T).cumsum()]
    points = shapely.points(*(np.interp(metres, run, axis) for axis in corners.T))
    ones, others = shapely.STRtree(points).query(points, "dwithin", _RETRACED)
    is_retraced = metres[ones] - metres[others] > 1.5 * shapely.distance(points[ones], points[others]) + 1
    rows = np.setdiff1d(np.arange(len(points)), ones[is_retraced])
    # Of a stretch's points, those near its ends would do, but for bends.
    cells = shapely.voronoi_polygons(
        shapely.multipoints(points[rows]), extend_to=water.envelope, ordered=True
    )
    cells, numbers = shapely.get_parts(cells), rows // steps
    if len(rows) < 2:
        return [Reach(0, route.length, water)]
    reaches = (
        Reach(n * length, (n + 1) * length, shapely.union_all(cells[numbers == n]) & water)
        for n in np.unique(numbers).tolist()
    )
    return [reach for reach in reaches if reach.water.area]
