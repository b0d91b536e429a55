"""How much each picture counts where pictures overlap."""

from collections.abc import Sequence

import cv2
import numpy as np

_MOST_CELLS = 60_000  # in which seams are sought
_FEATHER = 3  # cells


def depth_inside(x: np.ndarray, y: np.ndarray, width: int, height: int) -> np.ndarray:
    """From 1 in the middle of a picture evenly down to 0 at its edges, and 0 outside."""
    across, down = np.fmax(1 - abs(2 * x / width - 1), 0), np.fmax(1 - abs(2 * y / height - 1), 0)
    return across * down


def arc(share: np.ndarray) -> np.ndarray:
    """The published blend: two quarter circles, in place of a straight ramp from 0 to 1."""
    from_end = np.minimum(share, 1 - share)
    return 0.5 + np.sign(share - 0.5) * np.sqrt((0.25 - from_end**2).clip(0))


def along_seams(
    pictures: Sequence[np.ndarray], shares: Sequence[np.ndarray], lefts: Sequence[int]
) -> list[np.ndarray]:
    """Weights that pass from one picture to the next where the two differ least, so nothing shows twice.

    A seam keeps to the middle of an overlap, away from the pictures' distorted edges.
    """
    step = max(1, round((sum(share.size for share in shares) / _MOST_CELLS) ** 0.5))
    masks = [cv2.UMat(255 * (share[::step, ::step] > 0.15).astype(np.uint8)) for share in shares]
    small = [np.ascontiguousarray(picture[::step, ::step], np.float32) for picture in pictures]
    finder = cv2.detail.GraphCutSeamFinder("COST_COLOR")
    owned = finder.find(small, [(left // step, 0) for left in lefts], masks)  # type: ignore[arg-type]
    whole = [cv2.resize(mask.get(), share.shape[::-1]) for mask, share in zip(owned, shares, strict=True)]
    return [cv2.blur(mask.astype(np.float32) / 255, (_FEATHER, _FEATHER)) for mask in whole]
