"""What a voyage is made of. Angles are in radians, clockwise, and None is whatever cannot be known."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from masthead.geometry.earth import Place

type Health = Literal["ok", "frozen", "covered", "blind"]
HEALTHS: tuple[Health, ...] = ("ok", "frozen", "covered", "blind")  # from best to worst


@dataclass(frozen=True)
class Pose:
    """The own craft at one time, by its instruments."""

    place: Place | None = None
    velocity: tuple[float, float] | None = None  # east and north, m/s
    heading: float | None = None  # true
    heading_doubt: float = 0.0  # a standard deviation
    pitch: float | None = None  # bow up
    roll: float | None = None  # starboard down
    tilt_doubt: float = 0.0
    lift: float | None = None  # metres that a drone has climbed
    is_fixed: bool = False  # ashore

    def record(self) -> dict[str, Any]:
        return {
            **_place(self.place),
            "heading_deg": _degrees(self.heading),
            **_motion(self.velocity),
        }


@dataclass(frozen=True)
class Track:
    """One object at one time."""

    id: int
    label: str
    score: float
    camera: str
    box: tuple[float, ...] | None  # in that camera's pixels; None while it is only predicted
    kind: str | None = None
    relative_bearing: float | None = None
    bearing: float | None = None
    width: float | None = None  # the angle that it spans
    range: float | None = None
    range_interval: tuple[float, float] | None = None  # the second is infinite for a far target
    place: Place | None = None
    velocity: tuple[float, float] | None = None  # over ground
    cpa: float | None = None  # metres, at its closest approach
    tcpa: float | None = None  # seconds until then
    hull_name: str | None = None
    ais_name: str | None = None
    mmsi: int | None = None
    has_ais: bool | None = None
    ais_length: float | None = None
    was_missed: bool = False  # by the detector's last look, so that its box is only carried on

    @property
    def name(self) -> str | None:
        return self.hull_name or self.ais_name

    def record(self) -> dict[str, Any]:
        near, far = self.range_interval or (None, None)
        return {
            "id": self.id,
            "label": self.label,
            "kind": self.kind,
            "score": round(self.score, 3),
            "camera": self.camera,
            "box": self.box and [round(side, 2) for side in self.box],
            "relative_bearing_deg": _degrees(self.relative_bearing),
            "bearing_deg": _degrees(self.bearing),
            "range_m": _rounded(self.range),
            "range_interval_m": None if self.range is None else [_rounded(near), _rounded(far)],
            "least_range_m": _rounded(near),
            **_place(self.place),
            **_motion(self.velocity),
            "cpa_m": _rounded(self.cpa),
            "tcpa_s": _rounded(self.tcpa),
            "name": self.name,
            "hull_name": self.hull_name,
            "ais_name": self.ais_name,
            "mmsi": self.mmsi,
            "has_ais": self.has_ais,
        }


@dataclass(frozen=True)
class Alert:
    """Two are the same alert if they differ only in their words."""

    kind: str
    message: str = field(compare=False)
    track: int | None = None
    camera: str | None = None

    @property
    def is_urgent(self) -> bool:
        return self.kind.startswith(("closest-approach", "steady-bearing", "person-in-water", "camera-"))

    def record(self) -> dict[str, Any]:
        return {"kind": self.kind, "track": self.track, "camera": self.camera, "message": self.message}


@dataclass(frozen=True)
class Moment:
    """All that is known at one frame."""

    frame: int
    seconds: float  # since the first
    time: float | None  # POSIX
    pose: Pose
    cameras: dict[str, Health]
    tracks: list[Track]
    alerts: list[Alert]
    age: float | None = None  # live: seconds from its newest frame's arrival until all this was known
    pod: dict[str, Any] | None = None  # what a camera pod is doing, as in the JSON

    @property
    def health(self) -> Health:
        return max(self.cameras.values(), key=HEALTHS.index)

    @property
    def outline(self) -> object:
        """What is told at once when it changes."""
        return self.cameras, self.alerts, [track.id for track in self.tracks]

    def record(self) -> dict[str, Any]:
        """The JSON object of `masthead run`."""
        return {
            "time": None if self.time is None else iso_time(self.time),
            "frame": self.frame,
            "seconds": round(self.seconds, 6),
            "health": self.health,
            "cameras": self.cameras,
            "own": self.pose.record(),
            "alerts": [alert.record() for alert in self.alerts],
            "tracks": [track.record() for track in self.tracks],
            **({} if self.age is None else {"age_s": round(self.age, 4)}),
            **({"pod": self.pod} if self.pod else {}),
        }


def iso_time(time: float) -> str:
    return (
        datetime.fromtimestamp(round(time, 3), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    )


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 1)


def _degrees(angle: float | None) -> float | None:
    return None if angle is None else round(round(math.degrees(angle), 2) % 360, 2)


def _place(place: Place | None) -> dict[str, float | None]:
    return {"lat": place and round(place[0], 7), "lon": place and round(place[1], 7)}


def _motion(velocity: tuple[float, float] | None) -> dict[str, float | None]:
    if velocity is None:
        return {"course_deg": None, "speed_m_s": None}
    speed = math.hypot(*velocity)
    return {
        "course_deg": _degrees(math.atan2(*velocity) if speed > 0.5 else None),
        "speed_m_s": round(speed, 2),
    }
