"""Choosing one box for each object."""

from functools import partial

import numpy as np

from masthead.geometry import rotated_pairs
from masthead.geometry.boxes import from_centres, iou
from masthead.geometry.sweep import touching

_BLOCK = 48  # boxes compared with the rest at a time; those already suppressed are skipped
_SOFT_BLOCK = 96
_FIRST_SWEEP, _LARGEST_SWEEP = 8, 512  # rotated boxes settled at a time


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


def suppress_rotated(
    rotated: np.ndarray, scores: np.ndarray, class_ids: np.ndarray, max_iou: float
) -> tuple[np.ndarray, np.ndarray]:
    """As `suppress`, for (N, 5) rotated boxes, by the exact IoU of their rectangles."""
    boxes = rotated_pairs.columns(rotated)
    cores = rotated_pairs.bounds(boxes, _core_scale(max_iou))
    return _sweep(boxes, cores, scores, class_ids, max_iou, partial(rotated_pairs.iou_exceeds, limit=max_iou))


def suppress_r_iou(
    rotated: np.ndarray, scores: np.ndarray, class_ids: np.ndarray, max_iou: float, directed: bool
) -> tuple[np.ndarray, np.ndarray]:
    """As `suppress`, by R-IoU in the frame of the better box.

    R-IoU is blind to a duplicate that points the other way, so the survivors are then suppressed by exact
    IoU. One that falls takes its group along.
    """
    boxes = rotated_pairs.columns(rotated)
    diagonals = 2 * np.hypot(boxes[2], boxes[3])[:, None]  # which hold a box however it is turned
    cores = from_centres(boxes[:2].T, diagonals * _core_scale(max_iou))
    kept, groups = _sweep(
        boxes, cores, scores, class_ids, max_iou, lambda a, b: rotated_pairs.r_iou(a, b, directed) > max_iou
    )
    survivors, merged = suppress_rotated(rotated[kept], scores[kept], class_ids[kept], max_iou)
    return kept[survivors], merged[groups]


def soften(
    boxes: np.ndarray, scores: np.ndarray, class_ids: np.ndarray, max_iou: float, floor: float
) -> np.ndarray:
    """(N,) scores after linear soft suppression of upright boxes within each class.

    The best box keeps its score, those that overlap it past `max_iou` have theirs multiplied by 1 - IoU,
    and so on with the best of the rest. A score below `floor` becomes 0. The earlier box wins a tie.
    """

    def overlaps(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        shares = iou(boxes[rows], boxes[others])
        return shares * ((shares > max_iou) & (class_ids[rows, None] == class_ids[others]))

    scores, is_waiting = scores.copy(), scores >= floor
    while len(waiting := np.flatnonzero(is_waiting)):
        best = waiting[np.argsort(-scores[waiting], kind="stable")[:_SOFT_BLOCK]]
        # Scores only fall, so a box that no better one overlaps has its last score already.
        settled = best[~np.triu(overlaps(best, best), 1).any(axis=0)]
        is_waiting[settled] = False
        rest = np.flatnonzero(is_waiting)
        scores[rest] *= (1 - overlaps(settled, rest)).prod(axis=0)
        is_waiting &= scores >= floor
    return scores * (scores >= floor)


def group_means(boxes: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(K, 4): the weighted mean of each group's boxes, which is steadier than any one of them."""
    sums = [np.bincount(groups, weights * side) for side in boxes.T]
    return (sums / np.bincount(groups, weights)).T.astype(np.float32)


def rotated_means(
    rotated: np.ndarray, weights: np.ndarray, leaders: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """(K, 5): as `group_means`, pointing the way that its leader does. A box across its leader has no say."""
    turns = (rotated[:, 4] - rotated[leaders, 4][groups] + np.pi / 2) % np.pi - np.pi / 2
    means = group_means(np.column_stack([rotated[:, :4], turns]), weights * (abs(turns) < np.pi / 4), groups)
    means[:, 4] += rotated[leaders, 4]
    return means


def _core_scale(max_iou: float) -> float:
    """Two rectangles whose IoU is above `max_iou` still touch when shrunk by this about their centres.

    A line between the shrunken ones would cut at most (1 - scale) / 2 off either, too little to share.
    """
    return (1 - max_iou) / (1 + max_iou)


def _sweep(
    boxes: np.ndarray,
    cores: np.ndarray,
    scores: np.ndarray,
    class_ids: np.ndarray,
    max_iou: float,
    covers: rotated_pairs.Measure,
) -> tuple[np.ndarray, np.ndarray]:
    """Greedy suppression that asks `covers(better, worse)` only of like-sized boxes whose cores touch.

    The best few are settled among themselves, and only their survivors meet the rest. The next block is
    larger the more survived, so scattered boxes take few rounds and heaped ones few pairs.
    """
    order = np.argsort(-scores, kind="stable")
    boxes, cores, class_ids = boxes.take(order, 1), cores[order].astype(np.float32), class_ids[order]
    if len(cores) and np.ptp(cores[:, 1]) > np.ptp(cores[:, 0]):
        cores = cores[:, [1, 0, 3, 2]]  # sweep along the longer side
    areas = rotated_pairs.areas(boxes).astype(np.float32)

    def covering(upper: np.ndarray, lower: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = touching(cores.take(upper, 0), cores.take(lower, 0))
        better, worse = upper[rows], lower[columns]
        one, other = areas[better], areas[worse]
        is_alike = np.minimum(one, other) >= max_iou * np.maximum(one, other)
        may_cover = np.flatnonzero(is_alike & (better < worse) & (class_ids[better] == class_ids[worse]))
        better, worse = better[may_cover], worse[may_cover]
        does_cover = rotated_pairs.measure_pairs(covers, boxes, boxes, better, worse)
        return better[does_cover], worse[does_cover]

    ranks = np.arange(len(order))
    waiting, leaders, size = ranks, ranks.copy(), _FIRST_SWEEP  # a survivor is its own leader
    while len(waiting):
        block, rest = waiting[:size], waiting[size:]
        led: dict[int, int] = {}
        for better, worse in sorted(zip(*(side.tolist() for side in covering(block, block)), strict=True)):
            if better not in led:
                led.setdefault(worse, better)
        leaders[list(led)] = list(led.values())
        kept = block[leaders[block] == block]
        coverers, covered = covering(kept, rest)
        np.minimum.at(leaders, covered, coverers)
        waiting, size = rest[leaders[rest] == rest], min(2 * len(kept), _LARGEST_SWEEP)
    survives = leaders == ranks
    groups = np.empty(len(order), int)
    groups[order] = (survives.cumsum() - 1)[leaders]
    return order[survives], groups
