"""What moved from one frame to the next: the camera, by far scenery, and each object's box."""

from collections.abc import Sequence

import cv2
import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry.camera import Lens, turn_between
from masthead.imaging.resample import halve
from masthead.scene import Shot

_MOST_WIDTH = 640
_LANDMARKS, _LEAST_LANDMARKS = 48, 6
_AGREES = 0.6  # pixels of the small picture
_FAINT = 2e-4  # the least eigenvalue of a patch that can be followed
_IN_A_BOX = np.array([[0.5, 0.55], [0.25, 0.65], [0.75, 0.65]])


def small_grey(shot: Shot) -> tuple[np.ndarray, tuple[int, int]]:
    """And the width and height of the whole."""
    grey = cv2.cvtColor(shot.image, cv2.COLOR_RGB2GRAY) if shot.luma is None else shot.luma
    height, width = grey.shape
    while grey.shape[1] > _MOST_WIDTH and len(grey) > 1:
        grey = halve(grey)
    return np.ascontiguousarray(grey), (width, height)


class Flow:
    def __init__(self, lens: Lens, grey: np.ndarray) -> None:
        self._lens, self._grey, self._scale = lens, grey, grey.shape[1] / lens.width
        self._landmarks = np.zeros((0, 2))
        self.agreeing = 0  # of them, on the last turn

    @property
    def support(self) -> int:
        return len(self._landmarks)

    def step(self, grey: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
        """The last camera frame from this one, if scenery tells it, and each box's (N, 2) shift or NaN."""
        within = (boxes[:, None, :2] + _IN_A_BOX * box_ops.sizes(boxes)[:, None]).reshape(-1, 2)
        before, count = np.vstack([self._landmarks, within]), len(self._landmarks)
        after, self._grey = self._followed(before, grey), grey
        shifts = np.sort((after - before)[count:].reshape(-1, len(_IN_A_BOX), 2), axis=1)  # NaN goes last
        shifts = np.where(np.isnan(shifts[:, 1]), shifts[:, 0], shifts[:, 1])
        turn, self.agreeing = self._turn(before[:count], after[:count]), self.support
        return turn, shifts

    def find_landmarks(self, far_above: np.ndarray, boxes: Sequence[np.ndarray]) -> None:
        """Above these rows, which span the picture, and outside these boxes: waves and vessels move."""
        height, width = self._grey.shape
        limits = np.interp(np.arange(width), np.linspace(0, width, len(far_above)), far_above * self._scale)
        if (rows := int(min(height, limits.max()))) < 8:
            return
        is_far = (np.arange(rows)[:, None] < limits).view(np.uint8)
        for box in boxes:
            x1, y1, x2, y2 = (box * self._scale + [-4, -4, 4, 4]).astype(int).clip(0)
            is_far[y1:y2, x1:x2] = 0
        corners = cv2.goodFeaturesToTrack(self._grey[:rows], _LANDMARKS, 0.02, width / 40, mask=is_far)
        self._landmarks = (
            np.zeros((0, 2)) if corners is None else (corners.reshape(-1, 2) + 0.5) / self._scale
        )

    def _followed(self, points: np.ndarray, grey: np.ndarray) -> np.ndarray:
        if not len(points):
            return points
        small = (points * self._scale - 0.5).astype(np.float32)
        moved, is_found, _ = cv2.calcOpticalFlowPyrLK(
            self._grey,
            grey,
            small,
            None,
            winSize=(15, 15),
            maxLevel=3,
            criteria=(3, 12, 0.02),
            minEigThreshold=_FAINT,
        )
        return np.where(is_found.reshape(-1, 1), (moved.reshape(-1, 2) + 0.5) / self._scale, np.nan)

    def _turn(self, before: np.ndarray, after: np.ndarray) -> np.ndarray | None:
        """Landmarks that disagree with it are forgotten."""
        is_found = ~np.isnan(after[:, 0])
        before, after, self._landmarks = before[is_found], after[is_found], np.zeros((0, 2))
        if len(after) < _LEAST_LANDMARKS:
            return None
        old, new, pixel = (
            self._lens.rays(before),
            self._lens.rays(after),
            1 / self._scale / self._lens.focal[0],
        )
        misses = np.linalg.norm(after - before - np.median(after - before, axis=0), axis=1) * self._scale / 4
        for _ in range(3):
            turn = turn_between(old / (1 + (misses[:, None] / 0.3) ** 2) ** 2, new)
            misses = np.linalg.norm(new @ turn.T - old, axis=1) / pixel
        agrees = misses < _AGREES
        if (
            agrees.sum() < max(_LEAST_LANDMARKS, 0.4 * len(after))
            or np.ptp(after[agrees, 0]) < self._lens.width / 5
        ):
            return None
        self._landmarks = after[agrees]
        return turn
