"""Choosing one box for each object."""

import numpy as np

from masthead.geometry.boxes import iou

_BLOCK = 48  # boxes compared with the rest at a time; those already suppressed are skipped


def suppress(
    boxes: np.ndarray, scores: np.ndarray, class_ids: np.ndarray, max_iou: float
) -> tuple[np.ndarray, np.ndarray]:
    """Greedy suppression within each class. The earlier box wins a tie.

    Gives the positions of the K survivors, best first, and for every box its group: the number,
    below K, of the survivor that it is or that suppressed it.
    """
    waiting = np.argsort(-scores, kind="stable")
    survivors: list[int] = []
    groups = np.zeros(len(scores), int)
    while len(waiting):
        rest, classes = boxes[waiting], class_ids[waiting]
        covers = (iou(rest[:_BLOCK], rest) > max_iou) & (classes[:_BLOCK, None] == classes)
        np.fill_diagonal(covers, True)
        is_taken, rows = np.zeros(len(waiting), bool), []
        for row in range(len(covers)):
            if not is_taken[row]:
                is_taken |= covers[row]
                rows.append(row)
        groups[waiting[is_taken]] = len(survivors) + covers[rows].argmax(axis=0)[is_taken]
        survivors += waiting[rows].tolist()
        waiting = waiting[~is_taken]
    return np.array(survivors, int), groups


def group_means(boxes: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(K, 4): the weighted mean of each group's boxes, which is steadier than any one of them."""
    sums = [np.bincount(groups, weights * side) for side in boxes.T]
    return (sums / np.bincount(groups, weights)).T.astype(np.float32)
