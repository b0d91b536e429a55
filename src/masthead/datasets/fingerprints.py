"""A picture as a short vector that a resized, re-encoded or brightened copy shares."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from masthead.datasets.reading import Reading
from masthead.media.pictures import read_picture
from masthead.overlap import map_ahead, usable_cores

_SIDE = 64  # of the thumbnail
_WAVES = 16  # of its cosine transform, each way
_MIN_STRENGTH = 1.0  # below this a picture is blank, and its texture is only rounding

MIRROR = np.resize(np.array([-1, 1], np.float32), _WAVES**2)  # times a texture, gives the mirror image's


@dataclass(frozen=True, eq=False)
class Fingerprint:
    digest: bytes  # of the pixels
    texture: np.ndarray  # of length 1, so that a dot product is a correlation; zero for a blank picture


def fingerprint(image: np.ndarray) -> Fingerprint:
    """Any two seascapes share a level horizon, and many a ship in the middle.

    So level and upright bands are left out, and contrast is evened out until faint clouds and ripples
    count as much as the ship.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    thumbnail = cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    detail = _blurred(thumbnail, 1.5) - _blurred(thumbnail, 4.5)
    evened = detail / (np.sqrt(_blurred(detail**2, 3)) + 1)
    texture = cv2.dct(evened)[1 : _WAVES + 1, 1 : _WAVES + 1].ravel()
    strength = np.linalg.norm(texture)
    digest = hashlib.sha256(np.ascontiguousarray(image).data).digest()
    return Fingerprint(digest, texture / strength if strength > _MIN_STRENGTH else np.zeros_like(texture))


def read_fingerprints(
    paths: Sequence[Path], reading: Reading, advance: Callable[[], None]
) -> list[Fingerprint | None]:
    """Decodes every picture whole. None for one that is at fault."""

    def read(path: Path) -> Fingerprint | None:
        with reading.attempt("bad picture", path):
            return fingerprint(read_picture(path))
        return None

    prints = []
    for each in map_ahead(read, paths, usable_cores()):
        prints.append(each)
        advance()
    return prints


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)
