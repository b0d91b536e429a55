"""Which way is down for a camera, by its picture, and how far that can be trusted.

Only the open sea's horizon is level. A shore or fog meets the water below it, and a skyline lies above.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from masthead.geometry.camera import Lens, View, levelled, rays_along
from masthead.geometry.earth import horizon_dip
from masthead.imaging.horizon import WIDTH, Horizon, find_horizon
from masthead.imaging.resample import resize
from masthead.imaging.waterline import far_edge, sharpened
from masthead.scene import Detections

_SMALL = 480  # pixels across the picture that is looked at
_ROWS, _KNOTS = 80, 17  # of the level band in which the horizon is looked for, and of its map across
_OPEN_SEA, _SHORE = math.radians(0.035), math.radians(0.2)  # the errors of each, taken for the level
_NEAR_SHORE, _MOST_SLACK = 220, math.radians(1.5)  # metres to a shore that lowers the level by a deviation
_LEAST_POINTS = 5  # of 16, for a line to be the horizon
_STRAIGHT = 0.4  # pixels of the band
_ON_THE_WATER = 2.5  # pixels of the small picture, between the horizon and where the water ends
_SHARP, _LAND = 0.8, 0.2  # of the step at the line: the least within three rows, and the most above it


class Level(NamedTuple):
    down: np.ndarray  # a unit vector
    doubt: float  # a standard deviation, in radians
    slack: float = 0.0  # and one of how much higher the true level may lie, as it does above a shore

    @property
    def is_horizon(self) -> bool:
        return self.doubt < _SHORE


def see_level(
    image: np.ndarray, found: Detections, lens: Lens, expected: np.ndarray, height: float, anywhere: bool
) -> Level | None:
    """In the camera's frame. The horizon is sought near the `expected` down, then perhaps `anywhere`."""
    small, scale = (
        resize(image, _SMALL, max(1, round(_SMALL * lens.height / lens.width))),
        _SMALL / lens.width,
    )
    boxes = found.boxes[found.scores > 0.3] * scale
    edge = lens.rays(_waters_edge(small, found.water, boxes) / scale)
    shore = _along_the_shore(edge) if len(edge) else None
    level = _horizon_near(
        small, lens, shore.down if shore and shore.doubt < 3 * _SHORE else expected, edge, boxes
    )
    if not level and not shore and anywhere and (line := find_horizon(small)):
        level = _horizon_near(small, lens, _square_to(lens.rays(line.points / scale)), edge, boxes)
    if not (level := level or shore):
        return None
    down = (
        level.down
        + (horizon_dip(height) + (0 if level.is_horizon else level.doubt)) * levelled(level.down)[2]
    )
    slack = 0 if level.is_horizon else min(height / _NEAR_SHORE, _MOST_SLACK)
    return Level(down / np.linalg.norm(down), level.doubt, slack)


def _is_thermal(image: np.ndarray) -> bool:
    """Or any grey picture. The detector never learnt water in those."""
    return bool(np.ptp(image[::8, ::8], axis=2).max() < 4)


def _is_clear(x: np.ndarray, y: np.ndarray, boxes: np.ndarray, margin: float) -> np.ndarray:
    x1, y1, x2, y2 = (boxes + margin * np.array([-1, -1, 1, 1])).T
    return ~((x[..., None] > x1) & (x[..., None] < x2) & (y[..., None] > y1) & (y[..., None] < y2)).any(
        axis=-1
    )


def _waters_edge(small: np.ndarray, water: np.ndarray | None, boxes: np.ndarray) -> np.ndarray:
    """(N, 2) pixels: the greatest step in colour near where the detector's water ends, if it is long."""
    if water is None or _is_thermal(small):
        return np.zeros((0, 2))
    rows, count = far_edge(water) * len(small), water.shape[1]
    x, cell = (np.arange(count) + 0.5) * _SMALL / count, max(2, round(len(small) / len(water)))
    columns = np.flatnonzero(~np.isnan(rows) & _is_clear(x, rows, boxes, cell))
    if len(columns) < count / 4:
        return np.zeros((0, 2))
    return np.column_stack([x[columns], sharpened(small, rows, cell)[columns]])


def _horizon_near(
    small: np.ndarray, lens: Lens, expected: np.ndarray, edge: np.ndarray, boxes: np.ndarray
) -> Level | None:
    """`edge` is rays along the water's."""
    view, step = View(lens, levelled(expected)), 0.96 * lens.hfov / WIDTH

    def rays_at(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return rays_along((x - WIDTH / 2) * step, (_ROWS / 2 + 6 - y) * step)

    def may_lie(points: np.ndarray) -> np.ndarray:
        x, y = places[int(_ROWS / 2 + 6), points[0, :, 0].astype(int)].T
        return _is_clear(x, y, boxes, 4)

    knots = np.dstack(
        view.pixels(rays_at(np.linspace(0.5, WIDTH - 0.5, _KNOTS), np.linspace(0.5, _ROWS - 0.5, 5)[:, None]))
    )
    if np.isnan(knots).any():
        return None
    places = _spread(knots * _SMALL / lens.width - 0.5)
    band = cv2.remap(small, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    if not (line := find_horizon(band, may_lie, most_slope=0.1)):
        return None
    points = line.points[abs(line.points[:, 1] - line.left - line.slope * line.points[:, 0]) < _STRAIGHT]
    if len(points) < max(_LEAST_POINTS, 0.6 * len(line.points)) or np.ptp(points[:, 0]) < WIDTH / 3:
        return None
    down = _square_to(rays_at(*points.T) @ view.rotation)
    if len(edge) and abs(np.median(edge @ down)) * lens.focal[0] * _SMALL / lens.width > _ON_THE_WATER:
        return None
    is_open = _is_thermal(small) or _has_sky_on_it(band, line)
    return Level(down, math.hypot(_OPEN_SEA, 0.15 * step) if is_open else _SHORE)


def _spread(knots: np.ndarray) -> np.ndarray:
    """Over the whole band, with the outer knots on its outer pixels."""
    rows, columns = (
        np.arange(side) * (count - 1) / (side - 1)
        for side, count in zip((_ROWS, WIDTH), knots.shape, strict=False)
    )
    down, across = (
        np.maximum(1 - abs(at[:, None] - np.arange(count)), 0)
        for at, count in zip((rows, columns), knots.shape, strict=False)
    )
    return cv2.merge([(down @ knots[..., axis] @ across.T).astype(np.float32) for axis in (0, 1)])


def _has_sky_on_it(band: np.ndarray, line: Horizon) -> bool:
    """Fog blurs the line, and land puts a second step above it."""
    x = line.points[:, 0].astype(int)
    rows = (line.left + line.slope * x + 0.5 + np.arange(-14, 5)[:, None]).astype(int).clip(0, _ROWS - 1)
    levels = np.median(band[rows, x], axis=1)  # the line lies between 13 and 14
    whole, near = (np.linalg.norm(levels[14 + reach] - levels[13 - reach]) for reach in (4, 1))
    above = np.linalg.norm(levels[:9] - levels[3:12], axis=1).max()
    return bool(near > _SHARP * whole and above < _LAND * near + 3)


def _along_the_shore(rays: np.ndarray) -> Level:
    """By the farthest of the water's edge: near banks only ever lie lower."""
    down, kept = _square_to(rays), rays
    for _ in range(2):
        kept = rays[rays @ down <= np.quantile(rays @ down, 0.7)]
        down = _square_to(kept)
    return Level(
        down, math.hypot(_SHORE, float(np.median(abs(rays @ down))), 1.5 * float((kept @ down).std()))
    )


def _square_to(rays: np.ndarray) -> np.ndarray:
    normal = np.linalg.eigh(rays.T @ rays)[1][:, 0]
    return normal if normal[1] > 0 else -normal
