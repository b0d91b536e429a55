"""The objects of a patrol. However many tracks one had, on however many passes, it is one thing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from masthead.geometry.camera import wrapped
from masthead.inspection.fixes import Fix, eyes_of, fix_tracks, misses
from masthead.inspection.passage import Passage
from masthead.inspection.results import Evidence
from masthead.inspection.rules import Role, Rules
from masthead.inspection.sizes import length_of, size_of

_GATE, _ALIKE = 2.5, 2.5  # deviations of place; the ratio of heights
_LOST_FOR, _WANDER = 45.0, 0.3  # seconds for which something that moves is expected, and m/s of doubt
_GAP, _SWING = 6.0, math.radians(6)  # between two tracks of something that has no place
_BLOCK = 300.0  # metres: things are looked up by the squares of a grid
_LEAST_VESSEL = (2.6, 0.9)  # metres wide and high
_MOST_SLACK = 10.0  # metres: a vague thing must not swallow its neighbours
_SLENDER = 5  # a hull's length in beams
VESSELS = ("vessel", "ship")


class Trace(NamedTuple):
    """One track."""

    passage: Passage
    id: int
    sights: np.ndarray
    fix: Fix
    label: str  # as of its best sight
    role: Role | None
    best: np.void  # its largest whole sight
    size: tuple[float, float]  # metres wide and high, at its nearest; NaN without a distance

    @property
    def evidence(self) -> Evidence:
        camera, seconds = int(self.best["camera"]), float(self.best["seconds"])
        return self.passage.evidence(f"track:{self.id}", self.id, camera, seconds)

    @property
    def largest_sights(self) -> np.ndarray:
        return self.sights[np.argsort(-self.sights["pixels"])[:7]]

    @property
    def identity(self) -> tuple[str | None, int | None, float | None]:
        return self.passage.names.get(self.id, (None, None, None))


@dataclass(eq=False)
class Thing:
    traces: list[Trace]  # the best seen first
    rules: Rules

    @property
    def lead(self) -> Trace:
        return self.traces[0]

    @property
    def size(self) -> tuple[float, float]:
        return self.lead.size

    @property
    def identity(self) -> tuple[str | None, int | None, float | None]:
        name, mmsi, length = zip(*(trace.identity for trace in self.traces), strict=True)
        return tuple(next(filter(None, each), None) for each in (name, mmsi, length))  # type: ignore[return-value]

    @cached_property
    def label(self) -> str:
        """By its nearest sights. The model calls any speck a vessel, which counts last for one too small."""
        votes: Counter[str] = Counter()
        for trace in self.traces:
            weights = trace.sights["score"] * trace.sights["pixels"] ** 2
            sums = np.bincount(trace.sights["label"].astype(int), weights).tolist()
            votes.update(dict(zip(trace.passage.classes, sums, strict=False)))
        trust = dict.fromkeys(
            [each for each in votes if self.rules.role_of(each) in VESSELS and self.is_small], 1e-3
        )
        trust["person"] = 1 if self.raised_alarm else 0.2
        return max(votes, key=lambda label: votes[label] * trust.get(label, 1))

    @property
    def is_still(self) -> bool:
        return not self.lead.fix.velocity.any() and any(trace.fix.is_still for trace in self.traces)

    @property
    def raised_alarm(self) -> bool:
        """Whether a voyage took it for a person in the water."""
        return any(trace.id in trace.passage.in_water for trace in self.traces)

    @property
    def is_small(self) -> bool:
        """For a vessel."""
        return bool(np.less(self.size, _LEAST_VESSEL).all() and not self.lead.fix.velocity.any())

    @property
    def length(self) -> float | None:
        """A vessel's: by AIS, or else as it looks."""
        lead = self.lead
        return self.identity[2] or length_of(lead.sights, lead.fix, lead.size, lead.id in lead.passage.sails)

    def may_be_at(self, point: np.ndarray) -> bool:
        """Whether its sights allow that, however vaguely they place it."""
        sights = self.lead.largest_sights
        offsets = point - eyes_of(sights)
        aside = abs(wrapped(np.arctan2(*offsets.T) - sights["bearing"])).mean()
        return bool(aside < _SWING and np.hypot(*misses(sights, point + 0 * offsets, 5).T).mean() < _GATE)


def things_of(passages: Sequence[Passage], rules: Rules) -> list[Thing]:
    traces = [trace for passage in passages for trace in _traces(passage, rules)]
    things: list[Thing] = []
    index: dict[object, list[Thing]] = defaultdict(list)
    for trace in sorted(traces, key=lambda trace: (not trace.fix.is_placed, -trace.best["pixels"])):
        near = dict.fromkeys(thing for key in _keys(trace, around=True) for thing in index.get(key, ()))
        misfits = {thing: misfit for thing in near if (misfit := _misfit(trace, thing)) < _GATE}
        if thing := min(misfits, key=misfits.__getitem__, default=None):
            thing.traces.append(trace)
        else:
            things.append(thing := Thing([trace], rules))
        for key in _keys(trace, around=False):
            index[key].append(thing)
    return things


def _traces(passage: Passage, rules: Rules) -> Iterator[Trace]:
    if not len(sights := passage.sights):
        return
    ids, starts = np.unique(sights["track"], return_index=True)
    roles = [rules.role_of(label) for label in passage.classes]
    for track, own, fix in zip(ids, np.split(sights, starts[1:]), fix_tracks(sights, starts), strict=True):
        best = own[(own["pixels"] * np.where(own["is_cut"], 0.5, 1)).argmax()]
        label = int(best["label"])
        size = size_of(own, fix)
        yield Trace(passage, int(track), own, fix, passage.classes[label], roles[label], best, size)


def _keys(trace: Trace, around: bool) -> Iterator[object]:
    """Its name, and the squares of time and place that it lies in or `around`."""
    yield from filter(None, trace.identity[:2])
    steps = (-1, 0, 1) if around else (0,)
    first, last = (trace.sights["time"][[0, -1]] + [-_GAP * around, _GAP * around]) // _LOST_FOR
    yield from ((trace.passage, span) for span in range(int(first), int(last) + 1))
    if trace.fix.is_placed:
        x, y = (trace.fix.point // _BLOCK).tolist()
        yield from ((x + east, y + north) for east, north in product(steps, steps))


def _misfit(trace: Trace, thing: Thing) -> float:
    """In deviations: infinite where it cannot be that thing."""
    for own, theirs in reversed(list(zip(trace.identity[:2], thing.identity[:2], strict=True))):
        if own and theirs and trace.role in VESSELS:
            return 0 if own == theirs else math.inf
    if not thing.lead.fix.is_placed:
        misfit = min(_misfit_in_time(trace, other) for other in thing.traces)
    elif trace.fix.is_placed and math.dist(trace.fix.point, thing.lead.fix.point) > _reach(trace, thing):
        return math.inf
    else:
        misfit = _misfit_in_place(trace, thing)
    return math.inf if misfit < _GATE and any(_are_apart(trace, other) for other in thing.traces) else misfit


def _reach(trace: Trace, thing: Thing) -> float:
    speed = max(math.hypot(*each.fix.velocity) for each in (trace, thing.lead))
    return 2 * (trace.fix.doubt + thing.lead.fix.doubt) + _SLENDER * thing.size[0] + 2 * _LOST_FOR * speed


def _misfit_in_place(trace: Trace, thing: Thing) -> float:
    fix, (width, height) = thing.lead.fix, thing.size
    sights = trace.largest_sights
    ages, slack = sights["time"] - fix.time, min(fix.doubt / 2, _MOST_SLACK)
    if fix.velocity.any():
        if (age := abs(ages).min()) > _LOST_FOR:
            return math.inf
        slack += _WANDER * age
    points = fix.point + np.outer(ages, fix.velocity)
    offsets = points - eyes_of(sights)
    distances = offsets[:, 0] * np.sin(sights["bearing"]) + offsets[:, 1] * np.cos(sights["bearing"])
    own = trace.size[1] if trace.fix.doubt < fix.doubt else (sights["height"] * distances).mean()
    ratio = own / height
    is_part = thing.lead.role in VESSELS and trace.role in VESSELS
    if not (0 if is_part else 1 / _ALIKE) < ratio < _ALIKE or (distances < 0.6 * sights["near"]).all():
        return math.inf
    return float(np.hypot(*misses(sights, points, slack + width / 2).T).mean())


def _misfit_in_time(trace: Trace, other: Trace) -> float:
    """Whether one goes on where the other was last seen."""
    if trace.passage is not other.passage or trace.role != other.role:
        return math.inf
    earlier, later = sorted([trace.sights, other.sights], key=lambda sights: sights["time"][0])
    one, two = earlier[np.searchsorted(earlier["time"], later["time"][0], "right") - 1], later[0]
    apart = abs(wrapped(one["bearing"] - two["bearing"])) - (one["width"] + two["width"]) / 2
    return _GATE * max(apart / _SWING, (two["time"] - one["time"]) / _GAP)


def _are_apart(trace: Trace, other: Trace) -> bool:
    """Whether both were seen at once, side by side."""
    if trace.passage is not other.passage:
        return False
    # While they were far, either track may have been on something else.
    one, two = (each.sights[each.sights["pixels"] > each.best["pixels"] / 2.5] for each in (trace, other))
    _, own, theirs = np.intersect1d(one["time"], two["time"], True, True)
    one, two = one[own], two[theirs]
    is_apart = abs(wrapped(one["bearing"] - two["bearing"])) > (one["width"] + two["width"]) / 2
    return int(is_apart.sum()) >= 2
