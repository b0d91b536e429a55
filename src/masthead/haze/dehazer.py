"""Taking the haze out of pictures and video."""

import math

import cv2
import numpy as np

from masthead.haze.estimate import Haze, cells_of, estimate_haze
from masthead.imaging.rgb import checked_rgb

_SETTLING = 3.0  # seconds in which a video's correction follows a change
_CUT = 24  # the mean change of levels from one frame to the next at which a new scene has begun
_ONE = 4096  # a gain of 1, in 16 bits
_ROWS_ALIKE = 4  # that share their gains
_BAND_BYTES = 2**17  # worked on at once, to stay in the cache


def dehaze(image: np.ndarray) -> np.ndarray:
    """An RGB uint8 picture without its haze. A clear one comes back as it is."""
    return Dehazer()(image, 0)


class Dehazer:
    """For the frames of one video, in order. The correction follows the haze, and not a passing dark hull."""

    def __init__(self) -> None:
        self._last: tuple[float, np.ndarray, Haze] | None = None

    def __call__(self, image: np.ndarray, time: float) -> np.ndarray:
        """`time` is in seconds."""
        image = checked_rgb(image)
        haze = estimate_haze(cells := cells_of(image))
        if self._last:
            then, view, earlier = self._last
            if time >= then and cv2.absdiff(view, cells).mean() < _CUT:
                kept = math.exp((then - time) / _SETTLING)
                haze = Haze(*(new + kept * (old - new) for old, new in zip(earlier, haze, strict=True)))
        self._last = time, cells, haze
        return remove_haze(image, haze)


def remove_haze(image: np.ndarray, haze: Haze) -> np.ndarray:
    """`(image - air) / transmission + air`. The grid is smooth, so that no edge can leave a halo."""
    height, width = image.shape[:2]
    if haze.transmission.min() > 0.998:
        return image.copy()
    grid = (_ONE / haze.transmission).clip(max=2**15 - 1).astype(np.int16)
    gains = cv2.resize(grid, (3 * width, math.ceil(height / _ROWS_ALIKE)))
    band = min(max(1, _BAND_BYTES // (3 * width)), len(gains))
    air = np.tile(haze.air.round().clip(0, 255).astype(np.uint8), (band, width))
    wide_air = air.astype(np.int16)  # OpenCV is slow on operands of two types
    seen, clear = image.reshape(height, -1), np.empty((height, 3 * width), np.uint8)
    for top in range(0, len(gains), band):
        for first in range(top * _ROWS_ALIKE, min((top + 1) * _ROWS_ALIKE, height)):
            rows = slice(first, (top + band) * _ROWS_ALIKE, _ROWS_ALIKE)
            count = len(seen[rows])
            contrast = cv2.subtract(seen[rows], air[:count], dtype=cv2.CV_16S)
            cv2.multiply(contrast, gains[top : top + count], contrast, 1 / _ONE)
            cv2.add(contrast, wide_air[:count], clear[rows], dtype=cv2.CV_8U)
    return clear.reshape(image.shape)
