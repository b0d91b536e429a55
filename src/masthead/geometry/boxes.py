"""Upright boxes: (N, 4) arrays of x1, y1, x2, y2 in pixels."""

import numpy as np

_TINY = 1e-9

_AT_EDGE = 0.015  # of a picture's width


def sizes(boxes: np.ndarray) -> np.ndarray:
    """(N, 2) widths and heights."""
    return boxes[:, 2:] - boxes[:, :2]


def centres(boxes: np.ndarray) -> np.ndarray:
    """(N, 2) x and y."""
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def from_centres(centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Boxes from (N, 2) centres and (N, 2) sizes."""
    return np.concatenate([centre - size / 2, centre + size / 2], axis=1)


def clip(boxes: np.ndarray, width: float, height: float) -> np.ndarray:
    """The part of each box inside a picture; a box outside it keeps no area."""
    return boxes.clip(0, np.array([width, height, width, height], boxes.dtype))


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) areas shared by each pair."""
    left, top, right, bottom = np.ascontiguousarray(second.T)  # contiguous rows vectorise
    width = np.minimum(first[:, 2, None], right) - np.maximum(first[:, 0, None], left)
    height = np.minimum(first[:, 3, None], bottom) - np.maximum(first[:, 1, None], top)
    return np.maximum(width, 0) * np.maximum(height, 0)


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) intersection over union; 0 where both boxes are empty."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, _TINY)


def share_inside(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """(N, M) fraction of each inner box that lies in each outer box."""
    return intersections(inner, outer) / np.maximum(areas(inner)[:, None], _TINY)


def transform(boxes: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """Boxes under a 2x3 affine map.

    Each bounds the ellipse inscribed in its original, which fits a turned hull more tightly than
    the turned corners would. Exact for scaling, flipping and shifting.
    """
    linear = affine[:, :2]
    size = np.sqrt(sizes(boxes) ** 2 @ (linear**2).T)
    return from_centres(centres(boxes) @ linear.T + affine[:, 2], size).astype(np.float32)


def are_cut(boxes: np.ndarray, widths: np.ndarray | int) -> np.ndarray:
    """(N,) whether each lies so near a side of its picture, which is so wide, that the side may cut it."""
    return (boxes[:, 0] / widths < _AT_EDGE) | (boxes[:, 2] / widths > 1 - _AT_EDGE)
