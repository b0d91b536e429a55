"""Whether a camera sees."""

import cv2
import numpy as np

from masthead.imaging.contrast import is_blank
from masthead.scene.voyage import Health

_DARK = 30  # the level under which a blank picture is of nothing at all
_CHANGE, _CHANGED = 4, 3e-4  # levels, in this share of the pixels: more than a clock or a key frame makes
_FROZEN_AFTER = 2.0  # seconds


class Vitals:
    def __init__(self) -> None:
        self._still: np.ndarray | None = None
        self._still_since = 0.0

    def __call__(self, grey: np.ndarray | None, time: float) -> Health:
        if grey is None:
            return "blind"
        if is_blank(grey):
            return "blind" if grey[::8, ::8].mean() < _DARK else "covered"
        middle = grey[len(grey) // 8 : len(grey) - len(grey) // 8]  # captions tick at the top and bottom
        if self._still is None or self._still.shape != middle.shape or _differ(self._still, middle):
            self._still, self._still_since = middle, time
        return "frozen" if time - self._still_since >= _FROZEN_AFTER else "ok"


def _differ(one: np.ndarray, other: np.ndarray) -> bool:
    return int(np.count_nonzero(cv2.absdiff(one, other) > _CHANGE)) > _CHANGED * one.size
