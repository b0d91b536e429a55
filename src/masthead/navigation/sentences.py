"""What NMEA 0183 sentences say, one line at a time."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import reduce
from operator import xor
from typing import NamedTuple

from masthead.geometry.earth import towards
from masthead.navigation.traffic import KNOT

DAY, MILE = 86_400, 1852
_SENTENCE = re.compile(
    r"[$!]((?:[A-Z]{2}(?:RMC|GGA|GLL|ZDA|VTG|HD[TGM]|THS|XDR|VDM|TTM)|PASHR),[^$!*]*)(?:\*(\w\w))?"
)
_TAGGED_TIME = re.compile(r"\\(?:[^\\]*,)?c:(\d{10})(\d{3})?\b")
_TILT = re.compile(r"A,(-?\d+\.?\d*),D,[^,]*?(PTCH|PITCH|TRIM|ROLL|HEEL)", re.IGNORECASE)
_HEADING_RANKS = {"HDT": 2, "THS": 2, "SHR": 2, "HDG": 1, "HDM": 0}
_METRES = {"N": MILE, "K": 1000, "S": 1609.344}


class Saying(NamedTuple):
    """| topic | values |
    | --- | --- |
    | a Logbook's series | its row; a heading comes with the variation to add, which is NaN if not given |
    | clock | seconds of the day, and the POSIX time of its midnight or None |
    | variation | radians east |
    | ais | a message's sentences |
    | radar | a target's number, bearing, whether that is true, metres, and whether it is lost |
    """

    topic: str
    speaker: str  # the talker and the type of its sentence
    values: tuple

    @property
    def rank(self) -> int:
        """Among the speakers on its topic."""
        return _HEADING_RANKS.get(self.speaker[2:], 0) if self.topic == "headings" else 0


def checksum(body: str) -> str:
    return f"{reduce(xor, body.encode('latin-1', 'replace'), 0):02X}"


def sentence_of(body: str) -> str:
    return f"${body}*{checksum(body)}"


class Sentences:
    def __init__(self) -> None:
        self._has_checksums = False
        self._parts: dict[tuple[int, str, str], list[str]] = {}

    def read(self, line: str) -> Iterator[Saying]:
        for match in _SENTENCE.finditer(line):
            is_cut = not match[2] and (self._has_checksums or line[match.end() :].strip())
            if not is_cut and (not match[2] or match[2].upper() == checksum(match[1])):
                self._has_checksums |= bool(match[2])
                if tag := _TAGGED_TIME.search(line):
                    seconds = float(f"{tag[1]}.{tag[2] or 0}")
                    yield Saying("clock", "", (seconds % DAY, seconds // DAY * DAY))
                fields = match[1].strip().split(",")
                with suppress(ValueError, LookupError, OverflowError):  # an empty or garbled field
                    for topic, *values in self._said(fields, match[0]):
                        yield Saying(topic, fields[0], tuple(values))

    def _said(self, f: list[str], sentence: str) -> Iterator[tuple]:
        match f[0][2:]:
            case "RMC" if f[2] == "A":
                yield "clock", _of_day(f[1]), _midnight(f[9][:2], f[9][2:4], f[9][4:])
                yield "places", *_place(f[3], f[4], f[5], f[6])
                if f[10:] and f[10]:
                    yield "variation", _east(f[10], f[11])
                yield "velocities", *_velocity(f[7], f[8])
            case "GGA" if f[6] not in ("", "0"):
                yield "clock", _of_day(f[1]), None
                yield "places", *_place(f[2], f[3], f[4], f[5])
            case "GLL" if f[6:7] != ["V"]:
                if f[5:] and f[5]:
                    yield "clock", _of_day(f[5]), None
                yield "places", *_place(f[1], f[2], f[3], f[4])
            case "ZDA":
                yield "clock", _of_day(f[1]), _midnight(f[2], f[3], f[4])
            case "VTG" if f[9:10] != ["N"]:
                yield "velocities", *_velocity(f[5], f[1])
            case "HDT" | "THS" if f[2] != "V":
                yield "headings", math.radians(float(f[1])), 0.0
            case "HDG":
                magnetic = math.radians(float(f[1])) + _east(f[2] or "0", f[3])
                yield "headings", magnetic, _east(f[4] or "nan", f[5])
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
            case "TTM":
                bearing, metres = math.radians(float(f[3] or "nan")), float(f[2] or 0) * _METRES[f[10] or "N"]
                is_lost = f[12] == "L" or not metres > 0 or not math.isfinite(bearing + metres)
                yield "radar", int(f[1]), bearing, f[4] != "R", metres, is_lost
            case "VDM":
                key = int(f[1]) % 10, f[3][:1], f[4][:1]
                parts = self._parts[key] = [*self._parts.get(key, [])[: int(f[2]) % 10 - 1], sentence]
                if f[1] == f[2] == str(len(parts)):
                    yield "ais", *self._parts.pop(key)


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
