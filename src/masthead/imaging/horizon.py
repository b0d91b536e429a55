"""The horizon of a picture, visible or thermal: the highest straight edge with a calm sky above it.

Surf, wakes and quays make far stronger edges, but they lie lower.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from masthead.imaging.resample import resize

_STRIPS, _STRIP_WIDTH = 16, 24  # the picture is shrunk to this many upright strips of so many pixels
WIDTH = _STRIPS * _STRIP_WIDTH
_SHEARS = np.linspace(-0.56, 0.56, 15)  # slopes along which a strip is averaged: 30 degrees either way
_SLOPES = np.linspace(-0.6, 0.6, 241)  # of the lines that are tried
_SKY = 8  # rows above an edge that are to be calm
_GRAIN = 0.05  # grey levels that even a clear sky changes by from row to row
_CLEAR = 1.5  # times the sky's roughness, for an edge to count as seen
_LEAST_STRIPS = 4
_LEAST_VOTES = 4  # of 15; a streak of waves has fewer
_RIVAL = 0.5  # of the best line's votes, for a higher line to be preferred


class Horizon(NamedTuple):
    """The line y = left + slope * x, in the picture's pixels."""

    left: float
    slope: float
    points: np.ndarray  # (N, 2) where it was seen


def find_horizon(
    image: np.ndarray, may_lie: Callable[[np.ndarray], np.ndarray] | None = None, most_slope: float = 0.6
) -> Horizon | None:
    """A quarter of the width is enough. A skyline or a straight shore passes for one where land hides it.

    `may_lie` tells of (..., 2) pixels whether the horizon is to be looked for there.
    """
    height, width = image.shape[:2]
    rows = round(height * WIDTH / width)
    if not 6 * _SKY <= rows <= 4 * WIDTH:
        return None
    shears = _SHEARS[abs(_SHEARS) < most_slope + 0.03]
    steps, clarity = _edges(resize(image, WIDTH, rows), shears)
    strips, to_picture = np.arange(_STRIPS), np.array([width / _STRIPS, height / rows])
    if may_lie:
        clarity *= may_lie(np.dstack(np.meshgrid(strips + 0.5, np.arange(rows))) * to_picture)
    if not (line := _best_line(clarity, shears, _SLOPES[abs(_SLOPES) <= most_slope])):
        return None
    shear, guess = line

    near = (guess + np.arange(-1, 2)[:, None]).clip(1, rows - 2)
    peaks = near[abs(steps[shear, near, strips]).argmax(axis=0), strips]
    for _ in range(2):  # a strong edge stands out from rows above its middle
        peaks += (abs(steps[shear, peaks + 1, strips]) > abs(steps[shear, peaks, strips])) & (
            peaks < rows - 2
        )
    above, at, below = abs(steps[shear, peaks + np.arange(-1, 2)[:, None], strips])
    ys = peaks + ((below - above) / np.maximum(4 * at - 2 * above - 2 * below, 1e-6)).clip(-0.5, 0.5)
    points = np.column_stack([strips + 0.5, ys]) * to_picture
    points = points[abs(clarity[shear, near, strips]).max(axis=0) > _CLEAR]
    if len(points) < _LEAST_STRIPS:
        return None
    across, down, x, y = cv2.fitLine(points.astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.001).ravel().tolist()
    return Horizon(y - x * down / across, down / across, points)


def _edges(small: np.ndarray, shears: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (shears, rows, strips), signed: the step in colour atop a row, and how far it stands out."""
    rows, columns = small.shape[:2]

    def mean_above(values: np.ndarray, count: int) -> np.ndarray:
        kernel = np.r_[np.full(count, 1 / count), 0, 0, 0]  # the rows just above may be part of the same edge
        return cv2.filter2D(values, -1, kernel[:, None], anchor=(0, count + 2))

    steps = cv2.filter2D(small, cv2.CV_32F, np.array([[-1], [-1], [1], [1]]) / 4)
    steps -= mean_above(steps, 4)  # haze brightens a sky towards the horizon
    sizes = np.sqrt(cv2.transform(steps * steps, np.full((1, 3), 1 / 3)))
    both = np.dstack([np.copysign(sizes, cv2.transform(steps, np.ones((1, 3)))), mean_above(sizes, _SKY)])

    x, y = np.meshgrid(np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32))
    from_middle = x % _STRIP_WIDTH - (_STRIP_WIDTH - 1) / 2
    sheared = (cv2.remap(both, x, y + float(shear) * from_middle, cv2.INTER_NEAREST) for shear in shears)
    means = np.stack([cv2.resize(each, (_STRIPS, rows), interpolation=cv2.INTER_AREA) for each in sheared])
    means[:, : 2 * _SKY] = 0
    return means[..., 0], means[..., 0] / (means[..., 1] + _GRAIN)


def _best_line(clarity: np.ndarray, shears: np.ndarray, slopes: np.ndarray) -> tuple[int, np.ndarray] | None:
    """The line's shear, and its row in each strip. No strip has much say, and neighbours must agree."""
    rows, offsets = clarity.shape[1], (np.arange(_STRIPS) - (_STRIPS - 1) / 2) * _STRIP_WIDTH
    nearest, drops = (
        abs(slopes[:, None] - shears).argmin(axis=1),
        np.outer(slopes, offsets).round().astype(int),
    )
    margin = drops.max()
    padded = np.pad(np.tanh(clarity.swapaxes(1, 2) / (1.5 * _CLEAR)), ((0, 0), (0, 0), (margin, margin)))
    votes = sliding_window_view(padded, rows, axis=2)[nearest[:, None], np.arange(_STRIPS), drops + margin]
    totals = (votes[:, 1:] * votes[:, :-1]).sum(axis=1)  # by slope, and row in the middle
    best = totals.max(axis=0)
    if best.max() < _LEAST_VOTES:
        return None
    highest = int((best >= max(_RIVAL * best.max(), _LEAST_VOTES)).argmax())
    middle = highest + best[highest : highest + 3].argmax()
    line = totals[:, middle].argmax()
    return nearest[line], middle + drops[line]
