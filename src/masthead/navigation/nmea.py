"""NMEA 0183 logs. Most sentences have no time, and are spread between those that have."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import reduce
from operator import xor

import numpy as np

from masthead.geometry.earth import towards
from masthead.navigation.logbook import Logbook
from masthead.navigation.traffic import KNOT, Traffic

DAY = 86_400
SENTENCE = re.compile(
    r"[$!]((?:[A-Z]{2}(?:RMC|GGA|GLL|ZDA|VTG|HD[TGM]|THS|XDR|VDM)|PASHR),[^$!*]*)(?:\*(\w\w))?"
)
_TAGGED_TIME = re.compile(r"\\(?:[^\\]*,)?c:(\d{10})(\d{3})?\b")
_TILT = re.compile(r"A,(-?\d+\.?\d*),D,[^,]*?(PTCH|PITCH|TRIM|ROLL|HEEL)", re.IGNORECASE)
_HEADING_RANKS = {"HDT": 2, "THS": 2, "SHR": 2, "HDG": 1, "HDM": 0}

type Source = tuple[str, str]  # a series, and the talker and type of its sentences


def checksum(body: str) -> str:
    return f"{reduce(xor, body.encode('latin-1', 'replace'), 0):02X}"


def read_nmea(lines: Iterable[str], about: float | None) -> Logbook:
    """A log without dates is taken to be of the day that brings it nearest to the time `about`."""
    log = _Log()
    for line in lines:
        for match in SENTENCE.finditer(line):
            is_cut = not match[2] and (log.has_checksums or line[match.end() :].strip())
            if not is_cut and (not match[2] or match[2].upper() == checksum(match[1])):
                log.has_checksums |= bool(match[2])
                if tag := _TAGGED_TIME.search(line):
                    log.tick((seconds := float(f"{tag[1]}.{tag[2] or 0}")) % DAY, seconds // DAY * DAY)
                with suppress(ValueError, IndexError, OverflowError):  # an empty or garbled field
                    log.read(match[1].strip().split(","), match[0])
    return log.logbook(about)


class _Log:
    """Each value is kept with the number of the clock's last tick, until the whole clock is known."""

    def __init__(self) -> None:
        self.has_checksums = False
        self._clock: list[float] = []  # seconds since the first midnight
        self._midnights: dict[int, float] = {}  # that midnight's POSIX time, by the ticks that had a date
        self._values: dict[Source, list[tuple[float, ...]]] = defaultdict(list)
        self._variations: list[float] = []
        self._parts: dict[tuple[str, ...], list[str]] = {}
        self._messages: list[tuple[int, list[str]]] = []

    def tick(self, of_day: float, midnight: float | None = None) -> None:
        last = self._clock[-1] if self._clock else of_day
        seconds = of_day + DAY * round((last - of_day) / DAY)
        if not self._clock or seconds != last:
            self._clock.append(seconds)
        if midnight is not None:
            self._midnights[len(self._clock) - 1] = midnight + of_day - seconds

    def read(self, fields: list[str], sentence: str) -> None:
        for series, *values in self._said(fields, sentence):
            self._values[series, fields[0]].append((len(self._clock) - 1, *values))

    def _said(self, f: list[str], sentence: str) -> Iterator[tuple]:
        match f[0][2:]:
            case "RMC" if f[2] == "A":
                self.tick(_of_day(f[1]), _midnight(f[9][:2], f[9][2:4], f[9][4:]))
                yield "places", *_place(*f[3:7])
                if f[10:] and f[10]:
                    self._variations.append(_east(f[10], f[11]))
                yield "velocities", *_velocity(f[7], f[8])
            case "GGA" if f[6] not in ("", "0"):
                self.tick(_of_day(f[1]))
                yield "places", *_place(*f[2:6])
            case "GLL" if f[6:7] != ["V"]:
                if f[5:] and f[5]:
                    self.tick(_of_day(f[5]))
                yield "places", *_place(*f[1:5])
            case "ZDA":
                self.tick(_of_day(f[1]), _midnight(*f[2:5]))
            case "VTG" if f[9:10] != ["N"]:
                yield "velocities", *_velocity(f[5], f[1])
            case "HDT" | "THS" if f[2] != "V":
                yield "headings", math.radians(float(f[1])), 0.0
            case "HDG":
                yield (
                    "headings",
                    math.radians(float(f[1])) + _east(f[2] or "0", f[3]),
                    _east(f[4] or "nan", f[5]),
                )
            case "HDM":
                yield "headings", math.radians(float(f[1])), math.nan
            case "XDR":
                for value, name in _TILT.findall(sentence):
                    yield (
                        "rolls" if name.upper() in ("ROLL", "HEEL") else "pitches",
                        math.radians(float(value)),
                    )
            case "SHR":
                yield "rolls", math.radians(float(f[4]))
                yield "pitches", math.radians(float(f[5]))
                yield "headings", math.radians(float(f[2])), 0.0 if f[3] == "T" else math.nan
            case "VDM":
                parts = self._parts[f[1], f[3], f[4]] = [
                    *self._parts.get((f[1], f[3], f[4]), [])[: int(f[2]) - 1],
                    sentence,
                ]
                if f[1] == f[2] == str(len(parts)):
                    self._messages.append((len(self._clock) - 1, self._parts.pop((f[1], f[3], f[4]))))

    def logbook(self, about: float | None) -> Logbook:
        if not self._clock:
            return Logbook()
        clock = np.array(self._clock)
        if self._midnights:
            ticks, midnights = np.array(list(self._midnights.items())).T
            clock += midnights[(np.searchsorted(ticks, np.arange(len(clock)), "right") - 1).clip(0)]
        elif about is not None:
            clock += DAY * round((about - np.median(clock)) / DAY)

        rows: dict[str, list[Sequence[float]]] = {}
        for source in sorted(self._values, key=self._merit):  # the best of each series comes last
            table = np.array(self._values[source])
            table[:, 0] = _times(table[:, 0].astype(int), clock)
            if source[0] == "headings":  # magnetic ones take the variation of any other sentence
                variation = np.median(self._variations) if self._variations else np.nan
                table = np.column_stack(
                    [table[:, 0], table[:, 1] + np.nan_to_num(table[:, 2], nan=variation)]
                )
            if np.isfinite(table).all(axis=1).any():
                rows[source[0]] = table.tolist()
        traffic = Traffic()
        for tick, sentences in self._messages:
            traffic.hear(float(clock[max(tick, 0)]), sentences)
        return Logbook.of(rows, traffic=traffic)

    def _merit(self, source: Source) -> tuple[int, int]:
        """Two instruments seldom agree, so one speaks for each series."""
        return _HEADING_RANKS.get(source[1][2:], 0) if source[0] == "headings" else 0, len(
            self._values[source]
        )


def _times(ticks: np.ndarray, clock: np.ndarray) -> np.ndarray:
    """The sentences that follow one tick share the time until the next. Those before the first have none."""
    _, firsts, own, counts = np.unique(ticks, return_index=True, return_inverse=True, return_counts=True)
    steps = np.diff(clock, append=clock[-1] + 1)
    steps = steps.clip(0, max(1, 2 * float(np.median(steps))))
    times = clock[ticks] + steps[ticks] * (np.arange(len(ticks)) - firsts[own]) / counts[own]
    return np.where(ticks >= 0, times, np.nan)


def _of_day(text: str) -> float:
    hours, minutes, seconds = int(text[:2]), int(text[2:4]), float(text[4:])
    if not (0 <= hours < 24 and 0 <= minutes < 60 and 0 <= seconds < 61):
        raise ValueError(text)
    return 3600 * hours + 60 * minutes + seconds


def _midnight(day: str, month: str, year: str) -> float | None:
    try:
        return datetime(int(year) + 2000 * (len(year) == 2), int(month), int(day), tzinfo=UTC).timestamp()
    except ValueError:
        return None


def _place(lat: str, north: str, lon: str, east: str) -> tuple[float, float]:
    (lat_degrees, lat_minutes), (lon_degrees, lon_minutes) = divmod(float(lat), 100), divmod(float(lon), 100)
    signs = "S N".index(north or "?") - 1, "W E".index(east or "?") - 1
    return signs[0] * (lat_degrees + lat_minutes / 60), signs[1] * (lon_degrees + lon_minutes / 60)


def _east(degrees: str, side: str) -> float:
    return math.radians(float(degrees)) * (-1 if side == "W" else 1)


def _velocity(knots: str, course: str) -> list[float]:
    """A receiver at rest leaves the course empty."""
    speed = KNOT * float(knots)
    return towards(math.radians(float(course)), speed).tolist() if course or speed > 0.3 else [0.0, 0.0]
