"""Choosing one box for each object."""

import numpy as np

from masthead.geometry.boxes import iou


def suppress(
    boxes: np.ndarray, scores: np.ndarray, class_ids: np.ndarray, max_iou: float, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Greedy suppression within each class, of the `limit` best boxes. The earlier box wins a tie.

    Gives the positions of the K survivors, best first, and a (K, 4) box for each: the mean of its own
    and those of the duplicates that were at least half as sure, which is steadier than any one of them.
    """
    order = np.argsort(-scores, kind="stable")[:limit]
    boxes, scores, class_ids = boxes[order], scores[order], class_ids[order]
    overlaps = iou(boxes, boxes) * (class_ids[:, None] == class_ids)
    np.fill_diagonal(overlaps, 1)
    duplicates = overlaps > max_iou
    is_free = np.ones(len(order), bool)
    survivors = []
    for row in range(len(order)):
        if is_free[row]:
            survivors.append(row)
            is_free[duplicates[row]] = False
    votes = duplicates[survivors] * overlaps[survivors] * np.maximum(scores - scores[survivors, None] / 2, 0)
    return order[survivors], votes @ boxes / votes.sum(axis=1, keepdims=True)
