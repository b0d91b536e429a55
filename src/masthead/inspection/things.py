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
from masthead.geometry.earth import bearing_of
from masthead.inspection.fixes import Fix, fix_tracks, misses
from masthead.inspection.passage import Passage
from masthead.inspection.results import Evidence
from masthead.inspection.rules import Role, Rules

_GATE, _ALIKE = 2.5, 2.5  # deviations of place; the ratio of heights
_LOST_FOR, _WANDER = 45.0, 0.3  # seconds for which something that moves is expected, and m/s of doubt
_GAP, _SWING = 6.0, math.radians(6)  # between two tracks of something that has no place
_BLOCK = 300.0  # metres: things are looked up by the squares of a grid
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

    @property
    def evidence(self) -> Evidence:
        heading, seconds = self.passage.heading, float(self.best["seconds"])
        camera, time = (
            self.passage.cameras[int(self.best["camera"])],
            heading.began and heading.began + seconds,
        )
        return Evidence(heading.folder, f"track:{self.id}", self.id, camera, seconds, time)

    @property
    def identity(self) -> tuple[str | None, int | None, float | None]:
        return self.passage.names.get(self.id, (None, None, None))


@dataclass(eq=False)
class Thing:
    traces: list[Trace]  # the best seen first

    @property
    def lead(self) -> Trace:
        return self.traces[0]

    @cached_property
    def size(self) -> tuple[float, float]:
        """The metres of its width and height, as its first track saw it best; NaN without a distance."""
        sights, fix = self.lead.sights, self.lead.fix
        crossed = np.hypot(fix.point[0] - sights["x"], fix.point[1] - sights["y"])
        distances = sights["range"] if fix.is_ranged else crossed
        rows = np.flatnonzero(np.isfinite(distances))
        rows = rows[np.argsort(distances[rows] * (1 + sights["is_cut"][rows]))[:5]]
        sizes = (np.sort(sights[side][rows] * distances[rows]) for side in ("width", "height"))
        width, height = (float(each[len(each) // 2]) if len(each) else math.nan for each in sizes)
        return width, height

    @property
    def identity(self) -> tuple[str | None, int | None, float | None]:
        name, mmsi, length = zip(*(trace.identity for trace in self.traces), strict=True)
        return tuple(next(filter(None, each), None) for each in (name, mmsi, length))  # type: ignore[return-value]

    @property
    def label(self) -> str:
        votes: Counter[str] = Counter()
        for trace in self.traces:
            votes.update({trace.label: trace.best["score"] * trace.best["pixels"] ** 2})
        return votes.most_common(1)[0][0]

    @property
    def length(self) -> float | None:
        """A vessel's. One that moves lies along its course, and else the shortest that fits is taken."""
        if length := self.identity[2]:
            return length
        sights, velocity = self.lead.sights, self.lead.fix.velocity
        sights = sights[np.isfinite(sights["range"])]
        sights = sights[np.argsort(sights["range"] * (1 + 9 * sights["is_cut"]))[:20]]
        if not len(sights):
            return None
        keels = np.array([bearing_of(velocity)]) if velocity.any() else np.radians(np.arange(0, 180, 10))
        aspects = sights["bearing"] - keels[:, None]
        side, end = abs(np.sin(aspects)), abs(np.cos(aspects))
        shares = (side + end / _SLENDER - end * sights["width"] / 2).clip(1 / _SLENDER)
        logs = np.log(sights["width"] * sights["range"] / shares)
        scatter = logs.std(axis=1)
        return float(np.exp(np.median(logs[scatter <= 1.15 * scatter.min() + 0.01], axis=1).min()))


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
            things.append(thing := Thing([trace]))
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
        yield Trace(passage, int(track), own, fix, passage.classes[label], roles[label], best)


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
    sights = trace.sights[np.argsort(-trace.sights["pixels"])[:7]]
    ages, slack = sights["time"] - fix.time, fix.doubt / 2
    if fix.velocity.any():
        if (age := abs(ages).min()) > _LOST_FOR:
            return math.inf
        slack += _WANDER * age
    points = fix.point + np.outer(ages, fix.velocity)
    offsets = points - np.column_stack([sights["x"], sights["y"]])
    distances = offsets[:, 0] * np.sin(sights["bearing"]) + offsets[:, 1] * np.cos(sights["bearing"])
    ratio = (sights["height"] * distances).mean() / height
    is_part = thing.lead.role in VESSELS and trace.role != "person" and trace.role in VESSELS
    if not (0 if is_part else 1 / _ALIKE) < ratio < _ALIKE or (distances < 0.6 * sights["near"]).all():
        return math.inf
    return float(np.hypot(*misses(sights, points, slack + width / 3).T).mean())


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
    _, own, theirs = np.intersect1d(trace.sights["time"], other.sights["time"], True, True)
    one, two = trace.sights[own], other.sights[theirs]
    is_apart = abs(wrapped(one["bearing"] - two["bearing"])) > (one["width"] + two["width"]) / 2
    return trace.passage is other.passage and int(is_apart.sum()) >= 2
