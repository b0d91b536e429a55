"""Which way is down for a camera, by its picture, and how far that can be trusted.

Only the open sea's horizon is level. A shore or a fog bank meets the water below it, and a skyline lies above.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from masthead.geometry.camera import Lens, View, levelled, rays_along
from masthead.geometry.earth import horizon_dip
from masthead.imaging.horizon import WIDTH, Horizon, find_horizon
from masthead.imaging.resample import resize
from masthead.imaging.waterline import far_edge

_ROWS, _KNOTS = 80, 17  # of the level band in which the horizon is looked for, and of its map across
_OPEN_SEA, _SHORE = math.radians(0.035), math.radians(0.3)  # the errors of each, taken for the level
_LEAST_POINTS = 8  # of 16, for a line to be the horizon
_STRAIGHT = 0.4  # pixels of the band
_ON_THE_WATER = 0.015  # of a picture's height, between the horizon and where the detector's water ends
_SHARP, _LAND = 0.45, 0.25  # of the step at the line: the least within two rows, and the most above it


class Level(NamedTuple):
    down: np.ndarray  # a unit vector
    doubt: float  # a standard deviation, in radians

    @property
    def is_horizon(self) -> bool:
        return self.doubt < _SHORE


def see_level(
    image: np.ndarray,
    water: np.ndarray | None,
    lens: Lens,
    expected: np.ndarray,
    height: float,
    anywhere: bool,
) -> Level | None:
    """In the camera's frame. The horizon is looked for near the `expected` down, and then perhaps `anywhere`."""
    small = resize(image, 480, max(1, round(480 * lens.height / lens.width)))
    edge = _waters_edge(water, lens)
    level = _horizon_near(small, lens, expected, edge)
    if not level and anywhere and (line := find_horizon(small)) and len(line.points) >= _LEAST_POINTS:
        level = _horizon_near(small, lens, _square_to(lens.rays(line.points * lens.width / 480)), edge)
    if not level and len(edge) >= _LEAST_POINTS:
        level = _along_the_shore(lens.rays(edge))
    if not level:
        return None
    below = horizon_dip(height) + (0 if level.is_horizon else level.doubt / 2)
    down = level.down + below * levelled(level.down)[2]
    return Level(down / np.linalg.norm(down), level.doubt)


def _waters_edge(water: np.ndarray | None, lens: Lens) -> np.ndarray:
    """(N, 2) pixels, or none unless it spans a third of the picture."""
    if water is None or (is_known := ~np.isnan(edge := far_edge(water))).mean() < 1 / 3:
        return np.zeros((0, 2))
    return (np.column_stack([(np.arange(len(edge)) + 0.5) / len(edge), edge]) * [lens.width, lens.height])[
        is_known
    ]


def _horizon_near(small: np.ndarray, lens: Lens, expected: np.ndarray, edge: np.ndarray) -> Level | None:
    view, step = View(lens, levelled(expected)), 0.96 * lens.hfov / WIDTH

    def rays_at(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return rays_along((x - WIDTH / 2) * step, (_ROWS / 2 + 6 - y) * step)

    knots = np.dstack(
        view.pixels(rays_at(np.linspace(0.5, WIDTH - 0.5, _KNOTS), np.linspace(0.5, _ROWS - 0.5, 5)[:, None]))
    )
    if np.isnan(knots).any():
        return None
    stretch = np.diag([(_KNOTS - 1) / (WIDTH - 1), 4 / (_ROWS - 1), 0])[:2]
    places = cv2.warpAffine(
        knots * small.shape[1] / lens.width - 0.5,
        stretch,
        (WIDTH, _ROWS),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    band = cv2.remap(small, places.astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    if not (line := find_horizon(band, most_slope=0.1)):
        return None
    points = line.points[abs(line.points[:, 1] - line.left - line.slope * line.points[:, 0]) < _STRAIGHT]
    if len(points) < _LEAST_POINTS:
        return None
    down = _square_to(rays_at(*points.T) @ view.rotation)
    is_thermal = np.ptp(band[::8, ::8], axis=2).max() < 4  # the detector never learnt water in those
    if (
        len(edge)
        and not is_thermal
        and abs(np.median(lens.rays(edge) @ down)) * lens.focal[1] > _ON_THE_WATER * lens.height
    ):
        return None
    return Level(
        down, math.hypot(_OPEN_SEA, 0.15 * step) if is_thermal or _has_sky_on_it(band, line) else _SHORE
    )


def _has_sky_on_it(band: np.ndarray, line: Horizon) -> bool:
    """Fog blurs the line, and land puts a second step above it."""
    x = np.arange(4, WIDTH, 8)
    rows = (line.left + line.slope * x + np.arange(-14, 7)[:, None]).astype(int).clip(0, _ROWS - 1)
    levels = np.median(band[rows, x], axis=1)  # the line lies between 13 and 14
    whole, near = (np.linalg.norm(levels[14 + reach] - levels[13 - reach]) for reach in (6, 1))
    above = np.linalg.norm(levels[:9] - levels[3:12], axis=1).max()
    return bool(near > _SHARP * whole and above < _LAND * near + 3)


def _along_the_shore(rays: np.ndarray) -> Level:
    """By the farthest of the water's edge: near banks and hulls only ever lie lower."""
    down, kept = _square_to(rays), rays
    for _ in range(2):
        kept = rays[rays @ down <= np.quantile(rays @ down, 0.6)]
        down = _square_to(kept)
    return Level(down, math.hypot(_SHORE, float(np.median(abs(rays @ down))), 2 * float((kept @ down).std())))


def _square_to(rays: np.ndarray) -> np.ndarray:
    normal = np.linalg.eigh(rays.T @ rays)[1][:, 0]
    return normal if normal[1] > 0 else -normal
