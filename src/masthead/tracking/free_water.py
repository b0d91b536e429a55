"""How far the water reaches, along each bearing that a camera sees."""

import math
from functools import lru_cache

import cv2
import numpy as np

from masthead.geometry.camera import View, bearings_of
from masthead.geometry.earth import distance_at
from masthead.imaging.contrast import edge_width
from masthead.imaging.resample import resize
from masthead.imaging.waterline import near_edge, sharpened
from masthead.rig.camera import Camera
from masthead.rig.file import MAX_CAMERAS
from masthead.tracking.eye import Eye

_SMALL = 480  # pixels across the picture in which the edge is sharpened
_EDGE_CELLS = 0.35  # of the water's grid: by how much its edge may be off
_SURE = math.radians(1)  # the doubt of the level, within which an edge near the horizon means open water
_SECTORS, _FARTHEST = 8, 100.0  # of an outline; metres, beyond which nothing is placed well enough
_SMALL_THING_M, _SMALL_THING_PIXELS = 0.5, 6


def free_water(eye: Eye) -> np.ndarray:
    """(N, 2): each known bearing in the steady frame, and metres: infinite for open water."""
    return _at_last_look(eye, eye.view_then)


def water_in_view(eye: Eye) -> np.ndarray | None:
    """(N, 2) metres in the steady frame: the outline of the water on which a small thing would be found."""
    if not (height := eye.height) or eye.found is None:
        return None
    water = np.ones((36, 64), np.float32) if eye.water is None else eye.water
    is_open = ~_masked_cells(eye.camera, eye.size, water.shape[::-1])
    is_wet, far = (water > 0.5) & is_open, near_edge(np.maximum(water, ~is_open))
    near = np.where(is_wet, np.arange(1, len(water) + 1)[:, None], 0).max(axis=0) / len(water)
    ends = [np.array_split(rows, _SECTORS) for rows in (np.minimum(np.nan_to_num(far), near), near)]
    rows = np.array([[np.median(sector) for sector in end] for end in ends])
    rows = rows[:, [0, *range(_SECTORS), -1]]
    across = np.r_[0, (np.arange(_SECTORS) + 0.5) / _SECTORS, 1] + 0 * rows
    bearings, elevations = bearings_of(eye.view_then.rays(np.dstack([across, rows]) * eye.size)).T
    pixels = _SMALL_THING_PIXELS * max(1, edge_width(eye.image) / 2)
    reach = min(_FARTHEST, eye.mount.lens.focal[0] * _SMALL_THING_M / pixels)
    metres = np.vectorize(distance_at)([eye.level.doubt, 0] - elevations, height).clip(0, reach)
    metres[:, 0] = metres.max(axis=1)
    points = metres[..., None] * np.dstack([np.sin(bearings), np.cos(bearings)])
    return np.vstack([points[:, 0], points[::-1, 1]])


@lru_cache(maxsize=8)
def _at_last_look(eye: Eye, view: View) -> np.ndarray:
    if (water := eye.water) is None or not eye.height:
        return np.zeros((0, 2))
    lens, (rows, columns) = view.lens, water.shape
    is_masked = _masked_cells(eye.camera, eye.size, (columns, rows))
    small = resize(eye.image, _SMALL, max(1, round(_SMALL * lens.height / lens.width)))
    edge = near_edge(np.maximum(water, is_masked))  # it looks past the own boat
    edge[is_masked[(np.nan_to_num(edge) * rows + 0.5).astype(int).clip(0, rows - 1), range(columns)]] = np.nan
    edge = sharpened(small, edge * len(small), max(2, round(len(small) / rows))) / len(small)
    edge = np.median([np.r_[edge[0], edge[:-1]], edge, np.r_[edge[1:], edge[-1]]], axis=0)
    pixels = np.column_stack([(np.arange(columns) + 0.5) / columns, edge]) * eye.size
    bearings, elevations = bearings_of(view.rays(pixels[~np.isnan(edge)])).T
    doubt = math.hypot(_EDGE_CELLS * lens.height / rows / lens.focal[1], eye.level.doubt)
    beyond = math.inf if eye.level.doubt < _SURE else math.nan
    metres = np.array(
        [distance_at(dip, eye.height) if dip > 1.5 * doubt else beyond for dip in (-elevations).tolist()]
    )
    return np.column_stack([bearings, metres])[~np.isnan(metres)]


@lru_cache(maxsize=MAX_CAMERAS)
def _masked_cells(camera: Camera, size: tuple[int, int], grid: tuple[int, int]) -> np.ndarray:
    """With a margin of two cells, as the water's edge is blurred."""
    centres = np.dstack(
        np.meshgrid(*((np.arange(n) + 0.5) * side / n for n, side in zip(grid, size, strict=True)))
    )
    cells = camera.masks(centres.reshape(-1, 2)).reshape(grid[::-1])
    return cv2.dilate(cells.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
