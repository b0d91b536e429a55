"""What a log says, at any time."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from masthead.geometry.camera import wrapped
from masthead.geometry.earth import Place, offset_between, place_at
from masthead.navigation.traffic import Traffic
from masthead.scene.voyage import Pose

_HELD = 1.5  # seconds for which a value stands beyond the last or before the first
_PLACE_GAP, _HEADING_GAP, _TILT_GAP = 60.0, 6.0, 3.0  # the longest that are bridged
_STEERAGE = 1.5  # m/s, from which the course over ground stands in for a heading
_COMPASS, _LEEWAY = math.radians(1.5), math.radians(6)
_SENSOR, _ROLLING = math.radians(0.2), math.radians(0.6)  # a tilt's error, and what a gap of a second adds
_ROLL_RATE = math.radians(5)  # a second, by which the newest tilt goes stale

type Rows = Sequence[Sequence[float]] | np.ndarray


class Series:
    """Rows of a time and some values. The columns in `turning` come round after `turn`."""

    def __init__(self, rows: Rows = (), turning: int | None = None, turn: float = math.tau) -> None:
        table = np.asarray(rows, float) if len(rows) else np.zeros((0, 3))
        table = table[np.isfinite(table).all(axis=1)]
        table = table[np.unique(table[:, 0], return_index=True)[1]]
        self.times, self._values = table[:, 0].tolist(), table[:, 1:]
        if turning is not None:
            self._values[:, turning] = np.unwrap(self._values[:, turning], period=turn)

    def __bool__(self) -> bool:
        return bool(self.times)

    def at(self, time: float, longest_gap: float) -> list[float] | None:
        after = bisect(self.times, time)
        if (gap := self.gap_at(time)) <= longest_gap:
            share = (time - self.times[after - 1]) / gap
            return ((1 - share) * self._values[after - 1] + share * self._values[after]).tolist()
        near = [
            row
            for row in (after - 1, after)
            if 0 <= row < len(self.times) and abs(self.times[row] - time) <= _HELD
        ]
        return self._values[near[0]].tolist() if near else None

    def value_at(self, time: float, longest_gap: float) -> float | None:
        """Of a series with one value in each row."""
        return values[0] if (values := self.at(time, longest_gap)) else None

    def age_at(self, time: float) -> float:
        """Of its last row, or 0 if a later one is known."""
        return max(0.0, time - self.times[-1]) if self.times else 0.0

    def gap_at(self, time: float) -> float:
        after = bisect(self.times, time)
        return self.times[after] - self.times[after - 1] if 0 < after < len(self.times) else math.inf


@dataclass(frozen=True)
class Logbook:
    """Times are POSIX, or seconds into the video where `follows_video`."""

    places: Series = field(default_factory=Series)
    velocities: Series = field(default_factory=Series)  # east and north
    headings: Series = field(default_factory=Series)
    pitches: Series = field(default_factory=Series)
    rolls: Series = field(default_factory=Series)
    lifts: Series = field(default_factory=Series)
    traffic: Traffic = field(default_factory=Traffic)
    follows_video: bool = False
    is_airborne: bool = False  # then its course says nothing of its heading

    @classmethod
    def of(cls, rows: Mapping[str, Rows], **others: object) -> Self:
        """From the rows of each series, by its name."""
        series = {name: Series(each) for name, each in rows.items() if name not in ("places", "headings")}
        series["places"] = Series(_fixes(np.reshape(rows.get("places", ()), (-1, 3))), 1, 360)
        series["headings"] = Series(rows.get("headings", ()), 0)
        return cls(**series, **others)  # type: ignore[arg-type]

    @property
    def span(self) -> tuple[float, float] | None:
        """Its first and last time, if it says anything of the own craft."""
        ends = [
            each.times[end] for each in (self.places, self.headings, self.rolls) if each for end in (0, -1)
        ]
        return (min(ends), max(ends)) if ends else None

    def pose_at(self, time: float) -> Pose:
        place, velocity = self._place_at(time), self._velocity_at(time)
        heading, heading_doubt = self.headings.value_at(time, _HEADING_GAP), _COMPASS
        if heading is None and velocity and math.hypot(*velocity) >= _STEERAGE and not self.is_airborne:
            heading, heading_doubt = math.atan2(*velocity), _LEEWAY
        pitch, roll, lift = (
            each.value_at(time, _TILT_GAP) for each in (self.pitches, self.rolls, self.lifts)
        )
        gap, age = min(self.rolls.gap_at(time), _TILT_GAP), self.rolls.age_at(time)
        tilt_doubt = math.hypot(_SENSOR, _ROLL_RATE * age if age else _ROLLING * gap**2)
        if place and velocity and (age := self.places.age_at(time)):
            place = place_at(place, np.multiply(velocity, age))
        return Pose(
            place, velocity, heading and heading % math.tau, heading_doubt, pitch, roll, tilt_doubt, lift
        )

    def _place_at(self, time: float) -> Place | None:
        place = self.places.at(time, _PLACE_GAP)
        return (place[0], math.degrees(wrapped(math.radians(place[1])))) if place else None

    def _velocity_at(self, time: float) -> tuple[float, float] | None:
        """As stated, or else from the places two seconds either side."""
        if stated := self.velocities.at(time, _HEADING_GAP):
            return stated[0], stated[1]
        if not self.places:
            return None
        first, last = max(time - 2, self.places.times[0]), min(time + 2, self.places.times[-1])
        if last - first < 0.4 or not (before := self._place_at(first)) or not (after := self._place_at(last)):
            return None
        east, north = (offset_between(before, after) / (last - first)).tolist()
        return east, north


def _fixes(places: np.ndarray) -> np.ndarray:
    """A receiver without one may say 0, 0."""
    return places[(abs(places[:, 1:]) <= [90, 180]).all(axis=1) & places[:, 1:].any(axis=1)]
