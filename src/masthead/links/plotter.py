"""Tracks as a radar's targets: NMEA 0183 TTM sentences."""

import math
import re
import unicodedata
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from masthead.navigation.sentences import MILE, sentence_of
from masthead.navigation.traffic import KNOT
from masthead.scene.voyage import Moment, Track

_EVERY = 1.0  # seconds
_LEAST_MILES = 0.001  # OpenCPN takes 0 for lost
_LONGEST, _LONGEST_NAME = 82, 20
_SPARE = 0.8  # of a line's capacity, that is used


@dataclass
class _Told:
    number: int
    track: Track
    at: float = -math.inf


class Plotter:
    """Where numbers are too few, they go to the tracks with alerts and then to the nearest.

    A line of so many `baud` hears of each track less often, where it could not carry them all.
    """

    def __init__(
        self, send: Callable[[bytes], None], numbers: tuple[int, int], baud: float = math.inf
    ) -> None:
        self._send, self._free = send, deque(range(numbers[0], numbers[1] + 1))  # the longest unused first
        self._room, self._pause = len(self._free), 10 * _LONGEST / (_SPARE * baud)
        self._told: dict[int, _Told] = {}
        self._time: float | None = None
        self._free_at = -math.inf  # the line

    def tell(self, moment: Moment) -> None:
        self._time, now, alarmed = moment.time, moment.seconds, {alert.track for alert in moment.alerts}
        tracks = sorted(
            (track for track in moment.tracks if track.relative_bearing is not None),
            key=lambda t: (
                t.id not in alarmed,
                t.range is None,
                _metres(t) * (0.7 if t.id in self._told else 1),
            ),
        )[: self._room]
        for gone in self._told.keys() - {track.id for track in tracks}:
            self._lose(gone)
        for track in tracks:
            if track.id not in self._told:
                self._told[track.id] = _Told(self._free.popleft(), track)
            is_watched = moment.cameras.get(track.camera) == "ok"
            self._told[track.id].track = track if is_watched else replace(track, range=None)
        for told in sorted(self._told.values(), key=lambda told: told.at):
            if now - told.at >= _EVERY and self._free_at <= now + 0.3:
                told.at, self._free_at = now, max(self._free_at, now) + self._pause
                self._send(target_sentence(told.number, told.track, self._time))

    def close(self) -> None:
        for track in list(self._told):
            self._lose(track)

    def _lose(self, track: int) -> None:
        told = self._told.pop(track)
        self._free.append(told.number)
        self._send(target_sentence(told.number, told.track, self._time, is_lost=True))


def target_sentence(number: int, track: Track, time: float | None, is_lost: bool = False) -> bytes:
    bearing = (
        f"{_degrees(track.relative_bearing or 0)},R"
        if track.bearing is None
        else f"{_degrees(track.bearing)},T"
    )
    way, approach = ",,", ","
    if track.range is not None and track.velocity:
        way = f"{math.hypot(*track.velocity) / KNOT:.1f},{_degrees(math.atan2(*track.velocity))},T"
    if track.range is not None and track.cpa is not None and track.tcpa is not None:
        approach = f"{track.cpa / MILE:.3f},{min(track.tcpa / 60, 999):.1f}"
    status = "L" if is_lost else "Q" if track.range is None else "T"
    clock = "" if time is None else f"{datetime.fromtimestamp(time, UTC):%H%M%S.%f}"[:9]
    head = f"RATTM,{number:02},{max(_metres(track) / MILE, _LEAST_MILES):.3f},{bearing},{way},{approach},N,"
    tail = f",{status},,{clock},A"
    room = min(_LONGEST_NAME, _LONGEST - len(f"${head}{tail}*00\r\n"))
    return f"{sentence_of(head + _name_of(track)[: max(room, 0)].strip() + tail)}\r\n".encode()


def plain(text: str) -> str:
    """In ASCII, without the characters that NMEA reserves."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"(?:[^ -}]|[,*$!\\^ ])+", " ", letters).strip()


def _name_of(track: Track) -> str:
    """Of a Chinese name only the digits can be sent, so that of its AIS comes first."""
    names = [track.hull_name, track.ais_name]
    names.sort(key=lambda name: not (name or "").isascii())
    return next(filter(None, (plain(name or "") for name in names)), plain(f"{track.label} {track.id}"))


def _metres(track: Track) -> float:
    """Without a range, the least that it could be."""
    return track.range or (track.range_interval[0] if track.range_interval else 0)


def _degrees(angle: float) -> str:
    return f"{round(math.degrees(angle), 1) % 360:.1f}"
