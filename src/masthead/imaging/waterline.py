"""What follows from a water mask: a grid of probabilities that spans a picture."""

import cv2
import numpy as np

_MIN_PATCH = 0.1  # of the largest stretch of water: a smaller patch is a cloud or a roof


def water_mask(water: np.ndarray, width: int, height: int) -> np.ndarray:
    """(height, width) bool."""
    return cv2.resize(water, (width, height)) > 0.5


def far_edge(water: np.ndarray) -> np.ndarray:
    """For each column, where the water ends at the horizon or the shore, as a share of the height.

    NaN where a column has no water, or has it right up to the top.
    """
    patches = cv2.connectedComponents((water > 0.5).astype(np.uint8), connectivity=4)[1].astype(np.intp)
    areas = np.bincount(patches.ravel()) * (np.arange(patches.max() + 1) > 0)
    wet = (areas > _MIN_PATCH * areas.max())[patches]
    rows, columns = wet.argmax(axis=0), np.arange(water.shape[1])
    above, below = water[np.maximum(rows - 1, 0), columns], water[rows, columns]
    between = ((0.5 - above) / np.maximum(below - above, 1e-3)).clip(0, 1)
    return np.where(rows > 0, (rows - 0.5 + between) / len(water), np.nan)
