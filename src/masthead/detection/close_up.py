"""The class and the bow of a rotated box, from a second network that sees it alone and laid level.

A network that finds ships at every angle and size is slow to learn what tells their types and ends apart.
"""

from dataclasses import replace

import numpy as np

from masthead.detection.runtimes import Session
from masthead.imaging.resample import warp
from masthead.scene import Detections

METADATA_KEY = "masthead.close_up"  # under which a model file holds this second graph, in base 64
BATCH, HEIGHT, WIDTH = 8, 32, 160  # of its input
_MARGIN = 1.1
_FAINT = 0.08  # a score below which boxes are too many to look at; those that need a class are dropped


def crops_of(image: np.ndarray, ships: np.ndarray) -> np.ndarray:
    """(N, HEIGHT, WIDTH, 3): each rotated box pointing right. Only one too broad to fit is squeezed."""
    crops = np.empty((len(ships), HEIGHT, WIDTH, 3), np.uint8)
    for row, (x, y, length, breadth, angle) in enumerate(ships):
        along = WIDTH / (_MARGIN * max(length, 1))
        across = min(along, HEIGHT / (_MARGIN * max(breadth, 1)))
        cos, sin = np.cos(angle), np.sin(angle)
        linear = np.array([[along * cos, along * sin], [-across * sin, across * cos]])
        shift = [WIDTH / 2, HEIGHT / 2] - linear @ [x, y]
        crops[row] = warp(image, np.column_stack([linear, shift]), WIDTH, HEIGHT)
    return crops


def look_close_up(session: Session, image: np.ndarray, found: Detections) -> Detections:
    """With classes, and turned about where the bow is at the other end. A doubtful class costs no score."""
    if not len(found):
        return found
    is_faint = found.scores < min(_FAINT, found.scores.max() / 2)
    found, faint = found[~is_faint], found[is_faint & (len(found.classes) == 1)]
    assert found.rotated is not None
    crops, ships = crops_of(image, found.rotated), found.rotated.copy()
    batches = np.resize(crops, (-(-len(crops) // BATCH), BATCH, *crops.shape[1:]))
    shares, bows = (
        np.concatenate(rows)[: len(found)] for rows in zip(*map(session.run, batches), strict=True)
    )
    if found.bows_known:
        ships[bows < 0.5, 4] += np.pi
    return replace(found, class_ids=shares.argmax(axis=1), rotated=ships) + faint
