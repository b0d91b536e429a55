"""How thick the haze is, and where.

The dark channel takes whatever is bright over a patch for haze, and at sea that is sky, glare and white
hulls. Here a small network weighs the darkest and brightest points of the whole picture instead.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from masthead.detection.models import built_in
from masthead.detection.runtimes import Session, open_session

COLUMNS, ROWS, _CELL = 32, 24, 8
_CLEAR = (0.97, 0.9)  # a mean transmission down to the first counts as none, and from the second in full
_WHITE_OUT = (12, 32)  # likewise the span of levels: under the first there is only noise to bring out


class Haze(NamedTuple):
    transmission: np.ndarray  # (ROWS, COLUMNS), a grid that spans the picture
    air: np.ndarray  # (3,) its colour, from 0 to 255


def cells_of(image: np.ndarray) -> np.ndarray:
    """(ROWS, COLUMNS, 9) uint8: the least, mean and greatest of each colour."""
    # Pixels are picked rather than averaged, so that a small shadow stays dark.
    sample = cv2.resize(image, (COLUMNS * _CELL, ROWS * _CELL), interpolation=cv2.INTER_NEAREST)
    cell, middles = np.ones((_CELL, _CELL), np.uint8), (slice(_CELL // 2, None, _CELL),) * 2
    means = cv2.resize(sample, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    return np.dstack([cv2.erode(sample, cell)[middles], means, cv2.dilate(sample, cell)[middles]])


def estimate_haze(cells: np.ndarray) -> Haze:
    transmission, air = (output[0] for output in _network().run(cells[None].astype(np.float32)))
    belief = np.interp(-transmission.mean(), np.negative(_CLEAR), (0, 1))
    belief *= np.interp(np.ptp(cells), _WHITE_OUT, (0, 1))
    return Haze(1 - np.float32(belief) * (1 - transmission).clip(0), air)


@cache
def _network() -> Session:
    return open_session(built_in("haze", int8=False), "onnxruntime", parallel=True)
