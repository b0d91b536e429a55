"""Other vessels, as their AIS reports place them."""

import math
from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from masthead.geometry.earth import Place, offset_between, towards

KNOT = 1852 / 3600
_STALE = 400.0  # seconds: a vessel at anchor reports every three minutes
_POSITIONS, _AID = {1, 2, 3, 18, 19}, 21


class Report(NamedTuple):
    time: float
    place: Place
    velocity: tuple[float, float]


@dataclass
class Station:
    mmsi: int
    name: str | None = None
    call_sign: str | None = None
    length: float | None = None
    is_aid: bool = False  # to navigation
    is_virtual: bool = False
    heard_at: float = 0.0
    reports: list[Report] = field(default_factory=list)


class Contact(NamedTuple):
    station: Station
    offset: np.ndarray  # east and north of the own craft
    doubt: float  # metres


class Traffic:
    def __init__(self) -> None:
        self.stations: dict[int, Station] = {}
        self._heard: list[float] = []

    def hear(self, time: float, sentences: Sequence[str]) -> None:
        """One message, in all its parts. One that cannot be decoded is passed over."""
        from pyais import decode
        from pyais.exceptions import AISBaseException

        try:
            fields: dict[str, Any] = decode(*sentences).asdict()
        except AISBaseException, ValueError, IndexError, TypeError:
            return
        insort(self._heard, time)
        kind = fields["msg_type"]
        if kind not in {*_POSITIONS, _AID, 5, 24} or not fields["mmsi"]:
            return
        station = self.stations.setdefault(fields["mmsi"], Station(fields["mmsi"]))
        station.heard_at = time
        station.name = fields.get("shipname") or fields.get("name") or station.name
        station.call_sign = fields.get("callsign") or station.call_sign
        station.length = (fields.get("to_bow") or 0) + (fields.get("to_stern") or 0) or station.length
        station.is_aid, station.is_virtual = kind == _AID, bool(fields.get("virtual_aid"))
        lat, lon, speed, course = (fields.get(key) for key in ("lat", "lon", "speed", "course"))
        if lat is not None and lon is not None and abs(lat) <= 90 and abs(lon) <= 180:
            is_known = speed is not None and course is not None and speed < 102.2 and course < 360
            velocity = towards(math.radians(course), KNOT * speed) if is_known else np.zeros(2)  # type: ignore[arg-type,operator]
            insort(station.reports, Report(time, (lat, lon), (float(velocity[0]), float(velocity[1]))))

    def forget(self, now: float) -> None:
        """What is too old to place anything, so that days of listening take no more room than minutes."""
        self._heard = self._heard[-1:]
        for station in self.stations.values():
            del station.reports[:-1]
        self.stations = {m: each for m, each in self.stations.items() if now - each.heard_at < 3 * _STALE}

    def is_heard(self, time: float) -> bool:
        """Whether a receiver was at work about then."""
        after = bisect(self._heard, time)
        return any(abs(heard - time) < _STALE for heard in self._heard[max(0, after - 1) : after + 1])

    def around(self, place: Place, time: float) -> Iterator[Contact]:
        """Whatever is really there, carried on from its nearest report."""
        for station in self.stations.values():
            after = bisect(station.reports, time, key=lambda report: report.time)
            report = min(
                station.reports[max(0, after - 1) : after + 1], key=lambda r: abs(r.time - time), default=None
            )
            if report and not station.is_virtual and abs(age := time - report.time) < _STALE:
                run = np.multiply(report.velocity, age)
                yield Contact(
                    station, offset_between(place, report.place) + run, 10 + 0.15 * math.hypot(*run)
                )
