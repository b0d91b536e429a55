"""How far the water reaches, along each bearing that a camera sees."""

import math
from functools import lru_cache

import numpy as np

from masthead.geometry.camera import View, bearings_of
from masthead.geometry.earth import distance_at
from masthead.imaging.waterline import near_edge
from masthead.tracking.eye import Eye

_EDGE_CELLS = 0.6  # of the water's grid: by how much its edge may be off
_SURE = math.radians(1)  # the doubt of the level, within which an edge near the horizon means open water


def free_water(eye: Eye) -> np.ndarray:
    """(N, 2): each known bearing in the steady frame, and metres: infinite for open water."""
    return _at_last_look(eye, eye.view_then)


@lru_cache(maxsize=8)
def _at_last_look(eye: Eye, view: View) -> np.ndarray:
    if (water := eye.water) is None or not eye.height:
        return np.zeros((0, 2))
    (rows, columns), lens = water.shape, view.lens
    pixels = np.column_stack([(np.arange(columns) + 0.5) / columns, near_edge(water)]) * (
        lens.width,
        lens.height,
    )
    pixels = pixels[~np.isnan(pixels[:, 1])]
    bearings, elevations = bearings_of(view.rays(pixels[~eye.camera.masks(pixels)])).T
    doubt = math.hypot(_EDGE_CELLS * lens.height / rows / lens.focal[1], eye.level.doubt)
    beyond = math.inf if eye.level.doubt < _SURE else math.nan
    metres = np.array(
        [distance_at(dip, eye.height) if dip > 1.5 * doubt else beyond for dip in (-elevations).tolist()]
    )
    return np.column_stack([bearings, metres])[~np.isnan(metres)]
