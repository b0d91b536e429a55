"""Taking the haze out of pictures and video."""

import math

import cv2
import numpy as np

from masthead.haze.estimate import Haze, cells_of, estimate_haze, sample_of
from masthead.imaging.rgb import checked_rgb

_SETTLING = 3.0  # seconds in which a video's correction follows a change
_CUT = 24  # the mean change of levels from one frame to the next at which a new scene has begun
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
        haze = estimate_haze(sample := sample_of(image))
        cells = cells_of(sample)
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
    excess = 1 / haze.transmission - 1
    unit = float(excess.max()) / 255
    gains = cv2.resize(
        cv2.convertScaleAbs(excess, alpha=1 / unit), (3 * width, math.ceil(height / _ROWS_ALIKE))
    )
    band = min(max(1, _BAND_BYTES // (3 * width)), len(gains))
    air = np.tile(haze.air.round().clip(0, 255).astype(np.uint8), (band, width))
    seen, clear = image.reshape(height, -1), np.empty((height, 3 * width), np.uint8)
    for top in range(0, len(gains), band):
        for first in range(top * _ROWS_ALIKE, min((top + 1) * _ROWS_ALIKE, height)):
            rows = slice(first, (top + band) * _ROWS_ALIKE, _ROWS_ALIKE)
            levels, count = seen[rows], len(seen[rows])
            # All in 8 bits: a level above the air's is inverted, darkened like the rest, and inverted back.
            is_above, change = cv2.compare(levels, air[:count], cv2.CMP_GT), cv2.absdiff(levels, air[:count])
            cv2.multiply(change, gains[top : top + count], change, unit)
            cv2.subtract(cv2.bitwise_xor(levels, is_above), change, change)
            cv2.bitwise_xor(change, is_above, clear[rows])
    return clear.reshape(image.shape)
