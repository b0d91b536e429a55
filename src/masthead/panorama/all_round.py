"""Detecting with every camera of a rig, and one box for what two of them see."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import batched, chain, combinations
from operator import add

import cv2
import numpy as np

from masthead.detection.detector import Detector
from masthead.geometry import boxes as box_ops
from masthead.geometry.camera import View, wrapped
from masthead.panorama.sheet import Sheet
from masthead.panorama.stitcher import checked_moment, views_of
from masthead.rig.file import Camera, Rig
from masthead.rig.moments import blind_cameras
from masthead.scene import Detections, Frame

_SLACK = np.radians([-1, -0.5, 1, 0.5])  # around a span, for parallax and a mount that is a little off
_AT_EDGE = 0.015  # of a picture's width, within which its side may have cut an object
_SAME, _PART = (
    0.3,
    0.6,
)  # the IoU of two sights of one object, and the share of a cut one that lies in another


class AllRound:
    """Each camera is looked through at its own sharpness. Boxes are in the pixels of the rig's panorama."""

    def __init__(self, rig: Rig, detector: Detector | None = None) -> None:
        self.rig, self._detector = rig, detector or Detector()

    def __call__(self, images: Sequence[np.ndarray]) -> Detections:
        """From one picture of each camera. A box across a ring's edges ends past the panorama's width."""
        images = checked_moment(self.rig, images)
        return self._joined(images, [self._detector(image) for image in images])

    def stream(self, moments: Iterable[Sequence[Frame]]) -> Iterator[tuple[Sequence[Frame], Detections]]:
        """Each moment's frames with their detections. Several frames are worked on at once."""
        for pairs in batched(
            self._detector.stream(chain.from_iterable(moments)), len(self.rig.cameras), strict=True
        ):
            frames, sights = zip(*pairs, strict=True)
            yield frames, self._joined([frame.image for frame in frames], sights)

    def _joined(self, images: Sequence[np.ndarray], sights: Sequence[Detections]) -> Detections:
        views = views_of(self.rig, images)
        sights = [_unmasked(*pair) for pair in zip(self.rig.cameras, sights, strict=True)]
        found, owners = reduce(add, sights), np.repeat(range(len(views)), [len(each) for each in sights])
        spans = np.vstack([view.spans(each.boxes) for view, each in zip(views, sights, strict=True)])
        across = found.boxes[:, ::2] / np.array([view.lens.width for view in views])[owners, None]
        is_cut = (across[:, 0] < _AT_EDGE) | (across[:, 1] > 1 - _AT_EDGE)

        leaders = []
        for group in _groups(spans, found.class_ids, is_cut, owners, views):
            leader = max(group, key=lambda row: (not is_cut[row], found.scores[row]))
            parts = _turned_near(spans[[row for row in group if is_cut[row] or row == leader]], spans[leader])
            spans[leader] = np.r_[parts[:, :2].min(axis=0), parts[:, 2:].max(axis=0)]
            found.scores[leader] = found.scores[group].max()
            leaders.append(leader)
        names = np.array([camera.name for camera in self.rig.cameras], object)
        boxes, bearings = (
            Sheet.around(views).boxes(spans).astype(np.float32),
            spans[:, ::2].mean(axis=1) % math.tau,
        )
        found = replace(
            found, boxes=boxes, water=None, rotated=None, cameras=names[owners], bearings=bearings
        )
        found = replace(found, blind=blind_cameras(self.rig, images))
        return found[np.array(sorted(leaders, key=lambda row: -found.scores[row]), int)]


def _unmasked(camera: Camera, found: Detections) -> Detections:
    polygons = [np.array(polygon, np.float32) for polygon in camera.mask]
    centres = box_ops.centres(found.boxes).tolist()
    return found[
        np.array([all(cv2.pointPolygonTest(p, c, False) < 0 for p in polygons) for c in centres], bool)
    ]


def _groups(
    spans: np.ndarray, class_ids: np.ndarray, is_cut: np.ndarray, owners: np.ndarray, views: Sequence[View]
) -> list[list[int]]:
    """The rows of each object. Sights are compared where both cameras see, and the most alike join first."""
    alike = []
    for first, second in combinations(np.unique(owners), 2):
        ones, others = np.flatnonzero(owners == first), np.flatnonzero(owners == second)
        own = views[first].span
        theirs = _turned_near(views[second].span[None], own)[0]
        left, right = max(own[0], theirs[0]), min(own[2], theirs[2])
        if left - right > _SLACK[2]:
            continue
        one, other = (
            _within(_turned_near(spans[rows], view), *sorted([left, right]))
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
        if not set(owners[groups[one]]) & set(
            owners[groups[other]]
        ):  # what one camera tells apart stays apart
            joined = groups[one] + groups[other]
            groups |= dict.fromkeys(joined, joined)
    return [group for row, group in groups.items() if group[0] == row]


def _turned_near(spans: np.ndarray, to: np.ndarray) -> np.ndarray:
    """By whole turns."""
    apart = spans[:, ::2].mean(axis=1) - to[::2].mean()
    return spans + np.outer(wrapped(apart) - apart, [1, 0, 1, 0])


def _within(spans: np.ndarray, left: float, right: float) -> np.ndarray:
    """With their slack, and cut to these bearings. One that lies outside them keeps no area."""
    spans = spans + _SLACK
    spans[:, ::2] = spans[:, ::2].clip(left + _SLACK[0], right + _SLACK[2])
    return spans
