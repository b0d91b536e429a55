"""Places on WGS 84, in degrees, and distances over its curve, in metres and radians."""

import math

import numpy as np

_RADIUS, _FLATTENING = 6_378_137.0, 1 / 298.257223563
_ECCENTRICITY_2 = _FLATTENING * (2 - _FLATTENING)
_SEEN_RADIUS = 7_430_000  # of the Earth, as light that is bent by standard air sees it

type Place = tuple[float, float]  # latitude and longitude


def offset_between(origin: Place, place: Place) -> np.ndarray:
    """East and north, in the plane that touches the Earth at `origin`."""
    lat, lon = map(math.radians, origin)
    east = [-math.sin(lon), math.cos(lon), 0]
    north = [-math.sin(lat) * math.cos(lon), -math.sin(lat) * math.sin(lon), math.cos(lat)]
    return np.array([east, north]) @ (_from_the_centre(place) - _from_the_centre(origin))


def place_at(origin: Place, offset: np.ndarray) -> Place:
    """The inverse of `offset_between`, for as far as a camera sees."""
    lat, lon = map(math.radians, origin)
    east, north = offset.tolist()
    x, y, z = _from_the_centre(origin).tolist()
    drop = (east**2 + north**2) / (2 * _RADIUS)
    outwards = -north * math.sin(lat) - drop * math.cos(lat)
    x, y = (
        x + outwards * math.cos(lon) - east * math.sin(lon),
        y + outwards * math.sin(lon) + east * math.cos(lon),
    )
    z += north * math.cos(lat) - drop * math.sin(lat)
    return math.degrees(math.atan2(z, (1 - _ECCENTRICITY_2) * math.hypot(x, y))), math.degrees(
        math.atan2(y, x)
    )


def _from_the_centre(place: Place) -> np.ndarray:
    lat, lon = map(math.radians, place)
    radius = _RADIUS / math.sqrt(1 - _ECCENTRICITY_2 * math.sin(lat) ** 2)
    level = radius * math.cos(lat)
    return np.array(
        [level * math.cos(lon), level * math.sin(lon), radius * (1 - _ECCENTRICITY_2) * math.sin(lat)]
    )


def towards(bearing: float, length: float = 1) -> np.ndarray:
    """East and north."""
    return np.array([length * math.sin(bearing), length * math.cos(bearing)])


def bearing_of(offset: np.ndarray) -> float:
    return math.atan2(offset[0], offset[1]) % math.tau


def horizon_dip(height: float) -> float:
    """How far below the horizontal the horizon lies."""
    return math.sqrt(2 * height / _SEEN_RADIUS)


def dip_at[Length: (float, np.ndarray)](distance: Length, height: float) -> Length:
    """How far below the horizontal the water lies, so far away."""
    return np.arctan2(height + distance**2 / (2 * _SEEN_RADIUS), distance)


def distance_at(dip: float, height: float) -> float:
    """The inverse of `dip_at`: infinite at the horizon and above."""
    if dip >= math.pi / 2:
        return 0.0
    slope = math.tan(max(dip, 0))
    spare = slope**2 - 2 * height / _SEEN_RADIUS
    return 2 * height / (slope + math.sqrt(spare)) if spare > 0 else math.inf
