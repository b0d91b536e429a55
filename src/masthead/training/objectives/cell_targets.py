"""What each cell of a cell head should say about a canvas."""

from typing import NamedTuple

import cv2
import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.scene.labels import UNKNOWN_WATER, WATER
from masthead.training.augment.tile import CELL, Tile
from masthead.training.objectives.grid import cells_of, known_cells

_LENGTH_IN_CELLS = (3.5, 7.0)  # of the objects that a level answers for in full
_LEVEL_FADE = 0.6  # octaves beyond that range over which its share falls to nothing
_FULL_REACH, _NO_REACH = 0.5, 1.35  # distance from the centre, in cells or in quarters of the box


class Example[Array](NamedTuple):
    """One canvas and its targets, or a batch of them. Cells are ordered as in a Prediction."""

    image: Array  # (H, W, 3) uint8
    boxes: Array  # (cells, 4 or 5) the box of each cell's object
    bows: Array  # (cells, 2) the unit vector towards the bow of the hull that a cell lies on, or 0
    box_weights: Array  # (cells,) 0 for a cell without an object; an object's cells sum to about 1
    affinities: Array  # (cells, classes) how far a cell should claim its object, from 0 to 1
    known: Array  # (cells, classes) whether that is known
    water: Array  # (H / CELL, W / CELL) the share of each cell that is water
    water_weights: Array  # the share of each cell whose label is known


def make_example(canvas: Tile, strides: tuple[int, ...]) -> Example[np.ndarray]:
    """Assign objects to cells by position and size alone.

    A fixed, soft assignment learns faster in a short run than one that follows the predictions,
    and an object smaller than a cell still has cells of its own.
    """
    height, width = canvas.water.shape
    centres, cell_strides = cells_of(width, height, strides)
    known = known_cells(canvas.known, strides)
    boxes = np.zeros((len(centres), canvas.shapes.shape[1]), np.float32)
    bows = np.zeros((len(centres), 2), np.float32)
    box_weights = np.zeros(len(centres), np.float32)
    affinities = np.zeros(known.shape, np.float32)
    if len(canvas.boxes):
        affinity = _affinity(canvas.shapes, centres, cell_strides)
        # Cells just out of reach learn the box too, so that a stray claim is suppressed as a duplicate.
        cells = np.flatnonzero(affinity.max(axis=0) > -0.4)
        owners = affinity[:, cells].argmax(axis=0)
        claim = affinity[owners, cells].clip(0, 1)
        boxes[cells] = canvas.shapes[owners]
        box_weights[cells] = (claim + 0.08) / np.bincount(owners, claim + 0.08)[owners]
        affinities[cells, canvas.class_ids[owners]] = claim
        known[cells, canvas.class_ids[owners]] = True
        known[cells[claim > 0.5]] = True  # what is one class is no other, labelled or not
        if canvas.bows_known.any():
            bows = _bows(canvas.shapes[canvas.bows_known], centres, cell_strides)

    def cell_shares(mask: np.ndarray) -> np.ndarray:
        grid = (width // CELL, height // CELL)
        return cv2.resize(mask[::2, ::2].astype(np.float32), grid, interpolation=cv2.INTER_AREA)

    water_weights = cell_shares(canvas.water != UNKNOWN_WATER)
    water = cell_shares(canvas.water == WATER) / np.maximum(water_weights, 1e-3)
    return Example(canvas.image, boxes, bows, box_weights, affinities, known, water, water_weights)


def _along_and_across(ships: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (ships, cells): a cell's place from the middle of a rotated box, in the box's own axes."""
    x, y = centres[:, 0] - ships[:, :1], centres[:, 1] - ships[:, 1:2]
    cos, sin = np.cos(ships[:, 4:]), np.sin(ships[:, 4:])
    return x * cos + y * sin, y * cos - x * sin


def _bows(ships: np.ndarray, centres: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """The whole hull is taught. Amidships alone, the ends look too alike for learning ever to begin."""
    along, across = _along_and_across(ships, centres)
    outside = np.maximum(abs(along) - ships[:, 2:3] / 2, abs(across) - ships[:, 3:4] / 2) / strides
    outside[ships[:, 2:3] < 1.5 * strides] = np.inf
    angles = ships[outside.argmin(axis=0), 4]
    return np.column_stack([np.cos(angles), np.sin(angles)]) * (outside.min(axis=0) < 0.4)[:, None]


def _affinity(boxes: np.ndarray, centres: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """(objects, cells): 1 or more at an object's centre on its own level, 0 at the edge of its reach."""
    if is_rotated := boxes.shape[1] == 5:
        size, (x, y) = boxes[:, 2:4], _along_and_across(boxes, centres)
    else:
        size, centre = box_ops.sizes(boxes), box_ops.centres(boxes)
        x, y = centres[:, 0] - centre[:, :1], centres[:, 1] - centre[:, 1:]
    across, down = x / np.maximum(size[:, :1] / 4, strides), y / np.maximum(size[:, 1:] / 4, strides)
    by_place = (_NO_REACH - np.sqrt(across**2 + down**2)) / (_NO_REACH - _FULL_REACH)

    # Ships lie side by side, so a rotated box goes by its breadth too, to a level that tells them apart.
    span = np.sqrt(size.prod(axis=1, keepdims=True)) if is_rotated else size.max(axis=1, keepdims=True)
    length = np.log2(span) - np.log2(strides)
    shortest = np.where(strides == strides.min(), -np.inf, np.log2(_LENGTH_IN_CELLS[0])).astype(np.float32)
    longest = np.where(strides == strides.max(), np.inf, np.log2(_LENGTH_IN_CELLS[1])).astype(np.float32)
    by_size = 1 - np.maximum(np.maximum(shortest - length, length - longest), 0) / _LEVEL_FADE
    return by_place + by_size - 1
