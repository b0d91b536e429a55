"""Choosing one box for each object."""

import numpy as np

from masthead.geometry.boxes import iou

_BLOCK = 128  # boxes compared with the rest at a time; those already suppressed are skipped


def suppress(
    boxes: np.ndarray, scores: np.ndarray, class_ids: np.ndarray, max_iou: float, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Greedy suppression within each class, of the `limit` best boxes. The earlier box wins a tie.

    Gives the positions of the K survivors, best first, and a (K, 4) box for each: the mean of its own
    and those of the duplicates that were at least half as sure, which is steadier than any one of them.
    """
    order = np.argsort(-scores, kind="stable")[:limit]
    boxes, scores, class_ids = boxes[order], scores[order], class_ids[order]
    is_free, voted = np.ones(len(order), bool), boxes.copy()
    for start in range(0, len(order), _BLOCK):
        rows = start + np.flatnonzero(is_free[start : start + _BLOCK])
        overlaps = iou(boxes[rows], boxes[start:]) * (class_ids[rows, None] == class_ids[start:])
        overlaps[np.arange(len(rows)), rows - start] = 1
        duplicates = overlaps > max_iou
        for row, its_duplicates in zip(rows.tolist(), duplicates, strict=True):
            if is_free[row]:
                is_free[row + 1 :][its_duplicates[row + 1 - start :]] = False
        votes = duplicates * overlaps * np.maximum(scores[start:] - scores[rows, None] / 2, 0)
        voted[rows] = votes @ boxes[start:] / votes.sum(axis=1, keepdims=True)
    return order[is_free], voted[is_free]
