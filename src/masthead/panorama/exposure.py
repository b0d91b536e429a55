"""Matching the exposure of overlapping pictures, on small copies that lie on one grid."""

from collections.abc import Sequence

import cv2
import numpy as np

_DARK, _CLIPPED = 8, 250  # levels at which a pixel says nothing of exposure
_KNEE = 200
_PULL = 0.05  # towards no change, in cells' worth
_SPREAD = 9  # cells, over which a remaining difference is evened out


def log_gains(overlaps: Sequence[tuple[int, int, np.ndarray, np.ndarray]], count: int) -> np.ndarray:
    """(cameras, 3) with a median of 0. An overlap is two cameras, and the (N, 3) colours that each sees."""
    normal, wanted = _PULL * np.eye(count), np.zeros((count, 3))
    for first, second, one, other in overlaps:
        telling = (np.maximum(one, other).max(axis=1) < _CLIPPED) & (
            np.minimum(one, other).max(axis=1) > _DARK
        )
        if weight := telling.sum():
            ratio = np.log((other[telling].mean(axis=0) + 1) / (one[telling].mean(axis=0) + 1))
            normal[np.ix_([first, second], [first, second])] += weight * np.array([[1, -1], [-1, 1]])
            wanted[[first, second]] += weight * np.array([ratio, -ratio])
    gains = np.linalg.solve(normal, wanted)
    return gains - np.median(gains, axis=0)


def tone_tables(gains: np.ndarray, brightest: float) -> np.ndarray:
    """(cameras, 256, 1, 3) for cv2.LUT. Highlights bend so that the `brightest` is white and none clips."""
    levels = np.arange(256)[:, None, None] * gains[:, None, None]
    over, bend = np.maximum(levels - _KNEE, 0), 1 / (255 - _KNEE) - 1 / (max(brightest, 255) - _KNEE)
    return (levels - over + over / (1 + bend * over)).round().clip(0, 255).astype(np.uint8)


def evened(difference: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The broad part of a difference that is known `inside`: vignetting, glare and clipping, but no ghost."""
    total, weight = (cv2.blur(each, (_SPREAD, _SPREAD)) for each in (difference * inside[..., None], inside))
    return total / (weight[..., None] + 1e-3)
