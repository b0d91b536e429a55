"""What an inspection comes to. Shapes are in the metres of its `Plane`, and None is whatever is not known."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from shapely import Geometry, Point

from masthead.geometry.earth import Place
from masthead.inspection.mission import Mission
from masthead.inspection.plane import Plane
from masthead.inspection.reviews import Review
from masthead.inspection.rules import Hazard, Level, Rules
from masthead.scene.voyage import iso_time

type Change = Literal["new", "first-look", "still-there", "gone", "unchecked"]
type Safety = Level | Literal["unseen"]
type MarkState = Literal["on-station", "off-station", "missing", "unseen", "virtual"]
type Gap = Literal["model", "positions", "marks", "zones", "channel"]  # what a hazard's check lacks


class Evidence(NamedTuple):
    """A track, or for a missing mark the best view of its station."""

    voyage: Path
    key: str  # under which its review is kept: "track:7" or "mark:NAME"
    track: int | None
    camera: str
    seconds: float  # into the voyage, when it was best seen
    time: float | None  # POSIX


@dataclass(frozen=True)
class Patrol:
    """One outing, which may be several voyages and craft."""

    number: int  # from 1, the oldest
    voyages: tuple[Path, ...]
    craft: str | None
    began: float | None  # POSIX
    seconds: float
    blind_seconds: float  # in which some camera was blind, covered or frozen
    is_whole: bool  # no voyage was cut short, or lost rows to a disk cap
    path: Geometry  # empty without positions
    seen: Geometry  # the water
    gaps: dict[Hazard, Gap]  # the hazards that it could not look for
    counts: dict[str, int]  # of all objects, hazards or not, by the model's classes


@dataclass(frozen=True)
class Finding:
    id: str  # stays the same as reviews and later patrols are added
    hazard: Hazard
    evidence: tuple[Evidence, ...]  # the best of its latest patrol first
    patrols: tuple[int, ...]  # that found it
    point: Point | None = None
    place: Place | None = None
    doubt_m: float | None = None  # the radius within which it very likely lies
    seen_from: Place | None = None
    label: str | None = None  # the model's class
    name: str | None = None  # the vessel's or the mark's
    mmsi: int | None = None
    length_m: float | None = None  # by AIS, or else of a large ship roughly, and if anything too short
    off_station_m: float | None = None
    in_channel: bool | None = None
    stretch: int | None = None
    change: Change | None = None  # None where there is one patrol only
    review: Review | None = None
    frequency: int = 0
    severity: int = 0
    level: Level = "low"

    @property
    def risk(self) -> int:
        return self.frequency + self.severity

    @property
    def is_open(self) -> bool:
        """Only open findings count towards a safety level."""
        return self.change != "gone" and not (self.review and self.review.dismisses)

    def record(self) -> dict[str, Any]:
        """Flat, for JSON or a table's row."""
        best, (lat, lon) = self.evidence[0], self.place or (None, None)
        return {
            "id": self.id,
            "hazard": self.hazard,
            "open": self.is_open,
            "level": self.level,
            "risk": self.risk,
            "frequency": self.frequency,
            "severity": self.severity,
            "lat": lat and round(lat, 6),
            "lon": lon and round(lon, 6),
            "doubt_m": self.doubt_m and round(self.doubt_m),
            "stretch": self.stretch,
            "in_channel": self.in_channel,
            "change": self.change,
            "patrols": len(self.patrols),
            "time": None if best.time is None else iso_time(best.time),
            "voyage": best.voyage.name,
            "seconds": round(best.seconds, 1),
            "track": best.track,
            "label": self.label,
            "name": self.name,
            "mmsi": self.mmsi,
            "length_m": self.length_m and round(self.length_m),
            "off_station_m": self.off_station_m and round(self.off_station_m),
            "review": self.review and self.review.verdict,
            "note": self.review.note or None if self.review else None,
        }


@dataclass(frozen=True)
class Stretch:
    number: int  # from 1
    from_m: float  # along the route, or without one along the longest patrol
    to_m: float
    water: Geometry
    seen_share: float  # by the latest patrol
    risk: float | None  # of its open findings together
    safety: Safety


@dataclass(frozen=True)
class Inspection:
    plane: Plane | None  # None where nothing has a position
    mission: Mission | None  # its shapes are in longitude and latitude; `plane.shape_of` gives metres
    rules: Rules
    patrols: tuple[Patrol, ...]  # the oldest first
    findings: tuple[Finding, ...]  # open ones first, and by risk
    stretches: tuple[Stretch, ...]
    marks: dict[str, MarkState]  # by name, on the latest patrol
    zones: dict[str, float]  # the share of each no-mooring zone that it saw
    seen_share: float | None  # of all stretches
    risk: float | None  # the worst stretch's, or that of the findings without one
    safety: Safety
