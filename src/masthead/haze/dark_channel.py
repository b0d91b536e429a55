"""The published dehazer (He, Sun and Tang), at full resolution: the baseline."""

import cv2
import numpy as np

from masthead.imaging.rgb import checked_rgb

_PATCH, _WINDOW, _EPSILON = 15, 61, 1e-4
_BRIGHTEST, _REMOVED, _LEAST_TRANSMISSION = 0.001, 0.95, 0.1


def dark_channel_dehaze(image: np.ndarray) -> np.ndarray:
    seen = checked_rgb(image).astype(np.float32) / 255
    dark = _dark_channel(seen).ravel()
    count = max(1, int(_BRIGHTEST * dark.size))
    air = seen.reshape(-1, 3)[np.argpartition(dark, -count)[-count:]].mean(axis=0).clip(1 / 255)
    rough = 1 - _REMOVED * _dark_channel(seen / air)
    transmission = _guided(cv2.cvtColor(seen, cv2.COLOR_RGB2GRAY), rough).clip(_LEAST_TRANSMISSION)
    scene = (seen - air) / transmission[..., None] + air
    return cv2.convertScaleAbs(scene.clip(0, 1), alpha=255)


def _dark_channel(image: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(image)
    return cv2.erode(cv2.min(cv2.min(red, green), blue), np.ones((_PATCH, _PATCH), np.uint8))


def _guided(guide: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """`rough` as a linear function of `guide` in each window, so that its edges become the guide's."""

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (_WINDOW, _WINDOW))

    guide_mean, rough_mean = mean(guide), mean(rough)
    slope = (mean(guide * rough) - guide_mean * rough_mean) / (mean(guide * guide) - guide_mean**2 + _EPSILON)
    return mean(slope) * guide + mean(rough_mean - slope * guide_mean)
