"""Matching what the cameras see to the objects that are followed, in the steady frame and in seconds."""

import math
from collections.abc import Container, Sequence
from itertools import count

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry.camera import View, wrapped
from masthead.rig.sights import Sights
from masthead.tracking.target import SHOWN_FOR, Target, upright_spans

_ALIKE = 0.3  # the least likeness of a sight and a target
_PADDING, _WANDER = 0.25, 0.01  # around both, in sizes, and in radians for each second unseen
_LEAST_PADDING = 0.003
_NEW = 0.42  # of the detector's threshold: the least score that starts a target
_REGAINS = 0.8  # and that regains a lost one
_NESTED = 0.6  # the share of a sight that lies in a target
_MOST_TARGETS = 300
_PLAIN = 32  # pixels, below which a class counts for much less: from afar, a swimmer looks like a boat
_MEMORY = (1.0, 12.0)  # seconds for which a young and an old target outlast their last sight


class Tracker:
    def __init__(self, threshold: float) -> None:
        """`threshold` is the score at which the detector alone would report an object."""
        self.targets: list[Target] = []
        self._threshold, self._ids = threshold, count(1)

    def follow(self, targets: Sequence[Target], shifts: np.ndarray, view: View, time: float) -> None:
        """One camera's targets, by how their pixels moved, or else by how the camera did."""
        for target, shift in zip(targets, shifts, strict=True):
            if np.isnan(shift[0]):
                target.is_followed = target.place_in(view, time)
            else:
                target.box = target.box + np.tile(shift, 2)
            left, top, right, bottom = target.box.tolist()
            is_in_view = 0 < (left + right) / 2 < view.lens.width and bottom > 0 and top < view.lens.height
            target.is_followed &= is_in_view and time - target.seen_at <= SHOWN_FOR

    def distinct(self, sights: Sights) -> Sights:
        """Without the faint ones that repeat a surer one, or a part of it."""
        repeats = np.tril(_is_part(sights.spans, sights.spans), -1).any(axis=1)
        return sights.only(~repeats | (sights.found.scores >= self._threshold))

    def match(self, sights: Sights, views: Sequence[View | None], time: float) -> dict[int, Target]:
        """The target of each sight that has one. Confirmed targets choose first."""
        if not self.targets or not len(sights.found):
            return {}
        expected = np.array([target.span_at(time) for target in self.targets])
        followed, unseen = expected.copy(), np.array([time - target.seen_at for target in self.targets])
        for number, view in enumerate(views):
            rows = [
                row for row, each in enumerate(self.targets) if each.camera == number and each.is_followed
            ]
            if view and rows:
                followed[rows] = upright_spans(view, np.array([self.targets[row].box for row in rows]))
        likeness = np.maximum(*(_likeness(spans, unseen, sights.spans) for spans in (expected, followed)))
        likeness *= np.where(
            np.array([target.label for target in self.targets])[:, None] == sights.found.labels, 1, 0.7
        )
        is_lost = np.array([not target.is_followed for target in self.targets])
        likeness[np.outer(is_lost, sights.found.scores < _REGAINS * self._threshold)] = 0
        rows, columns = np.nonzero(likeness > _ALIKE)
        standing = np.array([(target.id is not None) + 0.5 * target.is_followed for target in self.targets])
        merit = likeness[rows, columns] * (0.5 + sights.found.scores[columns]) * (1 + standing[rows])
        matched: dict[int, Target] = {}
        for pair in np.argsort(-merit):
            if columns[pair] not in matched and self.targets[rows[pair]] not in matched.values():
                matched[columns[pair]] = self.targets[rows[pair]]
        return matched

    def update(
        self,
        sights: Sights,
        matched: dict[int, Target],
        widths: np.ndarray,
        unlooked: Container[int],
        time: float,
    ) -> None:
        """`widths` are those of each sight's picture. Nothing is missed in an `unlooked` camera."""
        found, seen = sights.found, set(matched.values())
        for target in self.targets:
            if target not in seen and target.camera not in unlooked:
                target.weigh(0)
        for row in [*matched, *(row for row in range(len(found)) if row not in matched)]:
            if not (own := matched.get(row) or self._started(sights, row, time)):
                continue
            own.see(
                sights.spans[row],
                found.boxes[row],
                int(sights.owners[row]),
                score := float(found.scores[row]),
                time,
            )
            side = math.sqrt(box_ops.areas(own.box[None])[0])
            own.weigh(score / self._threshold, side / widths[row])
            own.is_cut = bool(sights.is_cut[row])
            own.labels.update({found.classes[found.class_ids[row]]: score * min(side + 1, _PLAIN) ** 3})
            own.kinds.update([found.kinds[row]] if found.kinds is not None and found.kinds[row] else [])
            if own.id is None and own.is_convincing:
                own.id = next(self._ids)
        self.forget(time)
        self._drop_doubles(time)

    def forget(self, time: float) -> None:
        self.targets = [target for target in self.targets if _lives(target, time)]

    def turn(self, angle: float) -> None:
        """With the steady frame."""
        for target in self.targets:
            target.span = target.span + np.array([angle, 0, angle, 0])

    def _started(self, sights: Sights, row: int, time: float) -> Target | None:
        """None for a sight that is too faint, or a part of something that was just seen."""
        score, span = sights.found.scores[row], sights.spans[row]
        if score < _NEW * self._threshold or len(self.targets) >= _MOST_TARGETS:
            return None
        label = sights.found.labels[row]
        others = [
            each.span
            for each in self.targets
            if each.seen_at == time and (each.label == label or score < each.score)
        ]
        if others and _is_part(span[None], np.array(others)).any():
            return None
        self.targets.append(
            Target(span, sights.found.boxes[row].astype(float), int(sights.owners[row]), time, time)
        )
        return self.targets[-1]

    def _drop_doubles(self, time: float) -> None:
        """A target that was missed where another was seen is hidden by that one, or is the same."""
        seen, missed = (
            [t for t in self.targets if t.is_followed and (t.seen_at == time) == kind]
            for kind in (True, False)
        )
        if seen and missed:
            spans = (np.array([target.span_at(time) for target in each]) for each in (missed, seen))
            for target, is_hidden in zip(missed, _is_part(*spans).any(axis=1), strict=True):
                target.is_followed &= not is_hidden


def _lives(target: Target, time: float) -> bool:
    if target.id is None:
        return target.evidence > -0.8 and time - target.seen_at < 2 * _MEMORY[0]
    return time - target.seen_at < np.clip(2 * (target.seen_at - target.born_at), *_MEMORY)


def _apart(spans: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair, (N, M, 2) between their middles, and the sizes of both."""
    apart = box_ops.centres(spans)[:, None] - box_ops.centres(others)
    apart[..., 0] = wrapped(apart[..., 0])
    return abs(apart), box_ops.sizes(spans).clip(1e-5)[:, None], box_ops.sizes(others).clip(1e-5)[None]


def _shared(apart: np.ndarray, sizes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.minimum((sizes + others) / 2 - apart, np.minimum(sizes, others)).clip(0).prod(axis=2)


def _likeness(spans: np.ndarray, unseen: np.ndarray, sights: np.ndarray) -> np.ndarray:
    """IoU with both padded, so that a speck, or something long unseen, may have moved by its own size."""
    apart, sizes, others = _apart(spans, sights)
    by_size = (np.minimum(sizes, others) / np.maximum(sizes, others)).prod(axis=2) ** 0.25
    padding = 2 * (
        _PADDING * np.minimum(sizes, others) + _LEAST_PADDING + _WANDER * unseen[:, None, None] * [1, 0.3]
    )
    shared = _shared(apart, sizes + padding, others + padding)
    return by_size * shared / ((sizes + padding).prod(axis=2) + (others + padding).prod(axis=2) - shared)


def _is_part(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Or the whole of which the other is most. A dinghy before a barge meets the water lower, and is not."""
    apart, sizes, theirs = _apart(spans, others)
    shared, areas = _shared(apart, sizes, theirs), (sizes.prod(axis=2), theirs.prod(axis=2))
    is_nearer = spans[:, None, 1] < others[:, 1] - 0.15 * theirs[..., 1]
    return (shared > _NESTED * areas[0]) & ~is_nearer | (shared > 0.4 * (areas[0] + areas[1] - shared))
