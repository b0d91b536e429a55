"""How far a target is, and how it moves, from the sights of the last seconds."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from masthead.geometry.camera import angles_of
from masthead.geometry.earth import distance_at, horizon_dip
from masthead.tracking.eye import Eye
from masthead.tracking.target import Target

_DEVIATIONS = 1.8  # on either side of a range
_FOOT_PIXELS, _FOOT_SHARE = 0.7, 0.045  # the error of a box's lower edge, and as a share of its height
_SLANT = 0.1  # of a rolled hull's rise over its length, for not knowing its shape
_TOLD_DIP = 2.7  # deviations, from which a dip tells a motion's scale
_HEAVE = 0.05  # of a camera's height
_TELLING = 3.0  # the most by which an interval's far end may exceed the range
_SIZE_NOISE = 0.08  # of a box's height
_LONGEST_GAP = 4.0
_STEP, _STEP_SIGHTS = 0.22, 5  # of its log, between the medians of so many sights
_WINDOW, _LEAST_WINDOW = 20.0, 5.0  # seconds of sights from which a motion is told
_STEADY_GROWTH = 0.8  # the correlation of size with time, from which it alone tells of nearing
_ALIKE_FOR = 1.5  # seconds within which sights share their errors


class Range(NamedTuple):
    metres: float | None  # None for a far target
    near: float
    far: float


class _Fix(NamedTuple):
    time: float
    bearing: float
    size: float  # the angle of its height, which does not change as it turns
    distance: float  # NaN if unknown
    spread: float  # the standard deviation of the distance's log


class Motion(NamedTuple):
    """Relative to the own craft. Without a range, lengths are in the present distance."""

    offset: np.ndarray
    velocity: np.ndarray
    doubt: float  # of the speed at which it nears
    is_metric: bool

    @property
    def tcpa(self) -> float:
        return float(-self.offset @ self.velocity / (self.velocity @ self.velocity + 1e-18))

    @property
    def cpa(self) -> float:
        return float(np.linalg.norm(self.offset + max(self.tcpa, 0) * self.velocity))

    @property
    def is_closing(self) -> bool:
        return bool(-self.offset @ self.velocity > 3 * self.doubt * np.linalg.norm(self.offset))


class Placing:
    def __init__(self) -> None:
        self.range: Range | None = None
        self.motion: Motion | None = None
        self._fixes: deque[_Fix] = deque()
        self._dip, self._seen_at = 0.0, -math.inf

    def forget_motion(self) -> None:
        self._fixes.clear()
        self.motion = None

    def see(self, target: Target, eye: Eye, height: float | None, time: float) -> None:
        left, foot, right, top = target.span.tolist()
        lens, distance, spread = eye.view.lens, math.nan, math.inf
        is_deep = target.box[3] > 0.99 * lens.height  # its waterline lies below the picture
        self._dip += (-foot - self._dip) * min(1, max(0.5, (time - self._seen_at) / 0.4))
        self._seen_at, self.range = time, None
        if height:
            slant = _SLANT * (right - left) * math.tan(angles_of(eye.view.rotation)[2])
            own = math.hypot(
                _FOOT_PIXELS / lens.focal[1], _FOOT_SHARE * (top - foot), _HEAVE * self._dip, slant
            )
            doubt = math.hypot(eye.level.doubt, own)
            misses = math.hypot(doubt, eye.level.slack), 0, -doubt
            near, middle, far = (distance_at(self._dip + _DEVIATIONS * miss, height) for miss in misses)
            is_told = far < _TELLING * middle
            self.range = Range(
                middle if is_told else None,
                0 if is_deep else min(near, _horizon_of(height)),
                far if is_told else math.inf,
            )
            if eye.sight and eye.sight.is_horizon:  # a doubt of the mount must not silence an alarm
                doubt = math.hypot(min(eye.level.doubt, eye.sight.doubt), own)
            if _TOLD_DIP * doubt < self._dip and (seen := distance_at(-foot, height)) < math.inf:
                distance, spread = seen, doubt / self._dip
        if not (target.is_cut or is_deep or target.box[1] < 1) and top > foot:
            if self._fixes and time - self._fixes[-1].time > _LONGEST_GAP:  # it may have become another
                self._fixes.clear()
            self._fixes.append(_Fix(time, (left + right) / 2, top - foot, distance, spread))
        while self._fixes and time - self._fixes[0].time > _WINDOW:
            self._fixes.popleft()
        fixes = np.reshape(self._fixes, (-1, len(_Fix._fields)))
        self.motion = _fitted(fixes, time) if _are_enough(fixes[:, 0]) else None


def _are_enough(times: np.ndarray, seconds: float = _LEAST_WINDOW) -> bool:
    return bool(len(times) >= 8 and times[-1] - times[0] >= seconds)


def _horizon_of(height: float) -> float:
    return distance_at(1.0001 * horizon_dip(height), height)


def _fitted(fixes: np.ndarray, now: float) -> Motion | None:
    """A straight line through the fixes. A growing size tells of nearing even where the range is vague."""
    times, bearings, sizes, distances, spreads = fixes.T
    parts = _parts_of(logs := -np.log(sizes))
    is_last = parts == parts[-1]  # the others may be of another vessel
    if not is_last.all() and _are_enough(times[is_last], _WINDOW / 2):
        return _fitted(fixes[is_last], now)
    logs, spreads = _in_line(times, logs, parts), np.where(is_last, spreads, 100 * spreads)
    is_ranged = ~np.isnan(distances)
    if is_metric := bool(is_ranged[-5:].any() and is_ranged.sum() >= 5):
        misses = np.where(is_ranged, np.log(distances) - logs, 0)
        scale = np.average(misses, weights=spreads**-2)
        logs += scale + (misses - scale) * _SIZE_NOISE**2 / (_SIZE_NOISE**2 + spreads**2)
    elif np.ptp(times) < 2 * _LEAST_WINDOW or np.corrcoef(times, logs + 1e-9 * times)[0, 1] > -_STEADY_GROWTH:
        return None
    points = np.exp(logs)[:, None] * np.column_stack([np.sin(bearings), np.cos(bearings)])
    ages, weights = times - now, np.exp(-2 * (logs - logs[-1]))
    offset, velocity, errors = _line(ages, points, weights)
    weights = weights / (
        1 + (errors / (3 * np.median(errors) + 1e-9)) ** 2
    )  # as where a box took in a neighbour
    offset, velocity, errors = _line(ages, points, weights)
    distance, seconds = float(np.linalg.norm(offset)), float(np.ptp(ages))
    noise = max(1.5 * float(np.median(errors)), 0.02 * distance)
    # A box that jumps in size, as when one vessel passes another, fits a line too, but its halves disagree.
    halves = (
        _line(ages[half], points[half], weights[half])[1] for half in np.array_split(range(len(ages)), 2)
    )
    unsteady = max(abs((each - velocity) @ offset) / distance for each in halves) / 2.4
    doubt, unit = (
        max(noise * math.sqrt(12 * _ALIKE_FOR / seconds) / seconds, unsteady),
        1 if is_metric else distance,
    )
    return Motion(offset / unit, velocity / unit, doubt / unit, is_metric)


def _parts_of(logs: np.ndarray) -> np.ndarray:
    """Numbered from 0, and anew after each step in size, as when a box takes in a mast or another vessel."""
    medians = np.median(sliding_window_view(np.pad(logs, 1, "edge"), _STEP_SIGHTS), axis=1)
    changes, steps = abs(medians[_STEP_SIGHTS:] - medians[:-_STEP_SIGHTS]), np.zeros(len(logs), int)
    while changes.max(initial=0) > _STEP:
        first = (at := int(changes.argmax())) + _STEP_SIGHTS // 2 - 1
        steps[first + 1 + abs(np.diff(logs[first : first + _STEP_SIGHTS + 1])).argmax()] = 1
        changes[max(0, at - _STEP_SIGHTS) : at + _STEP_SIGHTS] = 0
    return steps.cumsum()


def _in_line(times: np.ndarray, logs: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Each part moved into line with the last, so that only the growth within them counts."""
    middles, levels = ((np.bincount(parts, each) / np.bincount(parts))[parts] for each in (times, logs))
    slope = (times - middles) @ (logs - levels) / (((times - middles) ** 2).sum() + 1e-9)
    offsets = levels - slope * middles
    return logs - offsets + offsets[-1]


def _line(
    ages: np.ndarray, points: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The point now, the velocity, and each point's distance from the line."""
    middle, centre = weights @ ages / weights.sum(), weights @ points / weights.sum()
    velocity = (weights * (ages - middle)) @ (points - centre) / (weights @ (ages - middle) ** 2 + 1e-12)
    errors = np.linalg.norm(points - centre - np.outer(ages - middle, velocity), axis=1)
    return centre - middle * velocity, velocity, errors
