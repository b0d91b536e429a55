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
_LIGHT, _EVEN = (0.55, 0.7), (0.1, 0.2)  # mean transmissions, and spreads of them over their mean
_TAIL = 0.005  # of the levels, beyond each end of a stretch
_MOST_STRETCH = 1.25  # times the network's gain: a grey sea has no white to be stretched to


class Haze(NamedTuple):
    transmission: np.ndarray  # (ROWS, COLUMNS), a grid that spans the picture
    air: np.ndarray  # (3,) its colour, from 0 to 255


def sample_of(image: np.ndarray) -> np.ndarray:
    """Pixels are picked rather than averaged, so that a small shadow stays dark."""
    return cv2.resize(image, (COLUMNS * _CELL, ROWS * _CELL), interpolation=cv2.INTER_NEAREST)


def cells_of(image: np.ndarray) -> np.ndarray:
    """(ROWS, COLUMNS, 9) uint8: the least, mean and greatest of each colour."""
    sample = sample_of(image)
    cell, middles = np.ones((_CELL, _CELL), np.uint8), (slice(_CELL // 2, None, _CELL),) * 2
    means = cv2.resize(sample, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    return np.dstack([cv2.erode(sample, cell)[middles], means, cv2.dilate(sample, cell)[middles]])


def estimate_haze(sample: np.ndarray) -> Haze:
    """From `sample_of` a picture."""
    cells = cells_of(sample)
    transmission, air = (output[0] for output in _network().run(cells[None].astype(np.float32)))
    belief = np.interp(-transmission.mean(), np.negative(_CLEAR), (0, 1))
    belief *= np.interp(np.ptp(cells), _WHITE_OUT, (0, 1))
    transmission, air = _met_halfway(Haze(transmission.clip(max=1), air), sample)
    return Haze(1 - np.float32(belief) * (1 - transmission), air)


def _met_halfway(haze: Haze, sample: np.ndarray) -> Haze:
    """In a light and even haze, the network and a contrast stretch err apart, and their mean beats both."""
    gains, mean = 1 / haze.transmission, float(haze.transmission.mean())
    share = 0.6 * np.interp(mean, _LIGHT, (0, 1)) * np.interp(haze.transmission.std() / mean, _EVEN, (1, 0))
    counts = cv2.calcHist([sample.reshape(len(sample), -1)], [0], None, [256], [0, 256]).cumsum()
    low, high = np.searchsorted(counts, np.array([_TAIL, 1 - _TAIL]) * counts[-1]).tolist()
    stretch = min(255 / max(high - low, 1), _MOST_STRETCH / mean)
    blended = (1 - share) * gains + share * stretch
    black = (1 - share) * (gains.mean() - 1) * haze.air + share * stretch * low
    air = black / max(blended.mean() - 1, 1e-3)
    return Haze((1 / blended).clip(max=1).astype(np.float32), air.clip(max=255).astype(np.float32))


@cache
def _network() -> Session:
    return open_session(built_in("haze", int8=False), "onnxruntime", parallel=True)
