"""A flat chart of one waterway."""

import numpy as np
import shapely
from pyproj import Proj
from shapely import Geometry, Point

from masthead.geometry.earth import Place


class Plane:
    """Metres east and north of `origin`, with angles kept true. 400 km out, lengths are 0.1% too long."""

    def __init__(self, origin: Place) -> None:
        self.origin = origin
        self._project = Proj(proj="sterea", lat_0=origin[0], lon_0=origin[1], ellps="WGS84")

    def points_of(self, lats: np.ndarray, lons: np.ndarray) -> np.ndarray:
        return np.column_stack(self._project(lons, lats))

    def norths_at(self, lats: np.ndarray, lons: np.ndarray) -> np.ndarray:
        """The bearing of true north on the chart."""
        return np.arctan2(*(self.points_of(lats, lons) - self.points_of(lats - 1e-5, lons)).T)

    def place_of(self, point: Point) -> Place:
        lon, lat = self._project(point.x, point.y, inverse=True)
        return lat, lon

    def shape_of[G: Geometry](self, lon_lat: G) -> G:
        return shapely.transform(lon_lat, lambda xy: self.points_of(xy[:, 1], xy[:, 0]))

    def lon_lat_of(self, shape: Geometry) -> Geometry:
        """A line or an area as GeoJSON wants it: split at the antimeridian."""

        def unwrapped(xy: np.ndarray) -> np.ndarray:
            lons, lats = self._project(xy[:, 0], xy[:, 1], inverse=True)
            return np.column_stack([(lons - self.origin[1] + 180) % 360 - 180 + self.origin[1], lats])

        whole = shapely.transform(shape, unwrapped)
        if whole.is_empty or -180 <= whole.bounds[0] <= whole.bounds[2] <= 180:
            return whole
        turned = (shapely.transform(whole, lambda xy, by=by: xy + np.array([by, 0])) for by in (-360, 0, 360))
        return shapely.union_all([shapely.clip_by_rect(each, -180, -90, 180, 90) for each in turned])
