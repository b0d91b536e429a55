"""How well water is told from everything else."""

import numpy as np

from masthead.scene.labels import UNKNOWN_WATER, WATER


class WaterIou:
    """Intersection over union of water, over all the labelled pixels of many pictures."""

    def __init__(self) -> None:
        self._intersection = self._union = 0

    def add(self, predicted: np.ndarray, truth: np.ndarray) -> None:
        """A bool mask, and the true mask of the same shape."""
        self._intersection += int((predicted & (truth == WATER)).sum())
        self._union += int(((predicted & (truth != UNKNOWN_WATER)) | (truth == WATER)).sum())

    @property
    def value(self) -> float | None:
        return self._intersection / self._union if self._union else None
