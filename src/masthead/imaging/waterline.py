"""What follows from a water mask: a grid of probabilities that spans a picture."""

import cv2
import numpy as np

_MIN_PATCH = 0.1  # of the largest stretch of water: a smaller patch is a cloud or a roof
_SPECK = 4  # cells across a glint or a patch of foam


def water_mask(water: np.ndarray, width: int, height: int) -> np.ndarray:
    """(height, width) bool."""
    return cv2.resize(water, (width, height)) > 0.5


def far_edge(water: np.ndarray) -> np.ndarray:
    """For each column, where the water ends at the horizon or the shore, as a share of the height.

    NaN where a column has no water, or has it right up to the top.
    """
    return _crossings(water, _wet(water).argmax(axis=0))


def near_edge(water: np.ndarray) -> np.ndarray:
    """As `far_edge`, but where the nearest water ends: at a jetty, and not at the shore behind it."""
    wet, rows = _wet(water), np.arange(len(water))[:, None]
    wet |= cv2.morphologyEx(wet.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, _SPECK + 1), np.uint8)).view(
        bool
    )
    lowest = np.where(wet, rows, -1).max(axis=0)
    return _crossings(water, np.where(~wet & (rows < lowest), rows + 1, 0).max(axis=0))


def sharpened(image: np.ndarray, rows: np.ndarray, cell: int) -> np.ndarray:
    """An edge's rows, moved to the greatest step in colour nearby. A cell of the grid is so many rows."""
    columns, known = np.arange(len(rows)), np.nan_to_num(rows)
    near = (known.astype(int) + np.arange(-2 * cell, cell + 1)[:, None]).clip(0, len(image) - 1)
    narrow = cv2.resize(image, (len(rows), len(image)), interpolation=cv2.INTER_AREA)
    colours = narrow[near, columns].astype(np.float32)
    steps = np.linalg.norm(colours[2:] - colours[:-2], axis=2)
    steps = np.minimum(steps, 25) * np.exp(-(((near[1:-1] - known) / (3 * cell)) ** 2)) + 0.01 * steps
    return np.where(np.isnan(rows), np.nan, near[1 + steps.argmax(axis=0), columns] + 0.5)


def _wet(water: np.ndarray) -> np.ndarray:
    patches = cv2.connectedComponents((water > 0.5).astype(np.uint8), connectivity=4)[1].astype(np.intp)
    areas = np.bincount(patches.ravel()) * (np.arange(patches.max() + 1) > 0)
    return (areas > _MIN_PATCH * areas.max())[patches]


def _crossings(water: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Between each of these wet rows and the dry one above it."""
    columns = np.arange(water.shape[1])
    above, below = water[np.maximum(rows - 1, 0), columns], water[rows, columns]
    between = ((0.5 - above) / np.maximum(below - above, 1e-3)).clip(0, 1)
    return np.where(rows > 0, (rows - 0.5 + between) / len(water), np.nan)
