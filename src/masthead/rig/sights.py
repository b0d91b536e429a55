"""What a rig's cameras see, with one entry for an object that several see."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from operator import add
from typing import NamedTuple

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry.camera import View, turned_near
from masthead.rig.camera import Camera
from masthead.scene import Detections

_SLACK = np.radians([-1, -0.5, 1, 0.5])  # around a span, for parallax and a mount that is a little off
_SAME = 0.3  # the IoU of two sights of one object
_PART = 0.6  # the share of a cut sight that lies in another


class Sights(NamedTuple):
    found: Detections  # the surest first, each in the pixels of the camera that sees it best
    owners: np.ndarray  # (N,) that camera's number
    spans: np.ndarray  # (N, 4) of the whole object, as in View.spans
    is_cut: np.ndarray  # (N,) whether the side of that camera's picture cuts it

    def only(self, kept: np.ndarray) -> Sights:
        return Sights(self.found[kept], self.owners[kept], self.spans[kept], self.is_cut[kept])


def join_sights(
    cameras: Sequence[Camera],
    views: Sequence[View],
    seen: Sequence[Detections],
    spans_of: Callable[[View, np.ndarray], np.ndarray] = View.spans,
) -> Sights:
    seen = [
        each[~camera.masks(box_ops.centres(each.boxes))] for camera, each in zip(cameras, seen, strict=True)
    ]
    found, owners = reduce(add, seen), np.repeat(range(len(views)), [len(each) for each in seen])
    spans = np.vstack([spans_of(view, each.boxes) for view, each in zip(views, seen, strict=True)])
    is_cut = box_ops.are_cut(found.boxes, np.array([view.lens.width for view in views])[owners])

    leaders, scores = [], found.scores.copy()
    for group in _groups(spans, found.class_ids, is_cut, owners, views):
        leaders.append(leader := max(group, key=lambda row: (not is_cut[row], scores[row])))
        if len(group) > 1:
            parts = turned_near(spans[[row for row in group if is_cut[row] or row == leader]], spans[leader])
            spans[leader] = np.r_[parts[:, :2].min(axis=0), parts[:, 2:].max(axis=0)]
            scores[leader] = scores[group].max()
    rows = np.array(sorted(leaders, key=lambda row: -scores[row]), int)
    return Sights(
        replace(found, scores=scores, water=None, rotated=None)[rows], owners[rows], spans[rows], is_cut[rows]
    )


def _groups(
    spans: np.ndarray, class_ids: np.ndarray, is_cut: np.ndarray, owners: np.ndarray, views: Sequence[View]
) -> list[list[int]]:
    """The rows of each object. Sights are compared where both cameras see, and the most alike join first."""
    alike = []
    for first, second in combinations(np.unique(owners), 2):
        ones, others = np.flatnonzero(owners == first), np.flatnonzero(owners == second)
        own = views[first].span
        theirs = turned_near(views[second].span[None], own)[0]
        left, right = max(own[0], theirs[0]), min(own[2], theirs[2])
        if left - right > _SLACK[2]:
            continue
        one, other = (
            _within(turned_near(spans[rows], view), *sorted([left, right]))
            for rows, view in ((ones, own), (others, theirs))
        )
        overlap = box_ops.iou(one, other)
        inside = np.maximum(
            box_ops.share_inside(one, other) * is_cut[ones, None],
            box_ops.share_inside(other, one).T * is_cut[others],
        )
        is_same = ((overlap > _SAME) | (inside > _PART)) & (class_ids[ones, None] == class_ids[others])
        alike += [(-overlap[a, b], ones[a], others[b]) for a, b in np.argwhere(is_same)]

    groups = {row: [row] for row in range(len(spans))}
    for _, one, other in sorted(alike):
        # What one camera tells apart stays apart.
        if not set(owners[groups[one]]) & set(owners[groups[other]]):
            joined = groups[one] + groups[other]
            groups |= dict.fromkeys(joined, joined)
    return [group for row, group in groups.items() if group[0] == row]


def _within(spans: np.ndarray, left: float, right: float) -> np.ndarray:
    """With their slack, and cut to these bearings. One that lies outside them keeps no area."""
    spans = spans + _SLACK
    spans[:, ::2] = spans[:, ::2].clip(left + _SLACK[0], right + _SLACK[2])
    return spans
