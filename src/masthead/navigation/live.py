"""Instruments as they speak. Whatever they say is timed by when it came, and soon goes stale."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from time import monotonic
from typing import NamedTuple

from masthead.navigation.logbook import Logbook
from masthead.navigation.mavlink import Packets, told_by
from masthead.navigation.sentences import Saying, Sentences
from masthead.navigation.traffic import Traffic
from masthead.wires.wire import Wire

_ROWS = 64  # that are kept of each series
_SILENT = 1.2  # seconds, after which another instrument may speak for a series
_MUTE, _CONTACT_LIFE, _TIDY_EVERY = 10.0, 8.0, 60.0
_LONGEST_LINE = 4096
_GPSD_GREETS, _GPSD_ASKED = b'{"class":"VERSION"', b'?WATCH={"enable":true,"nmea":true};\n'


class RadarContact(NamedTuple):
    time: float
    bearing: float
    is_true: bool  # or else from the bow
    range: float


class Instruments:
    """`epoch` is the POSIX time of time.monotonic() 0. Radar targets with `own_numbers` are echoes."""

    def __init__(self, wires: Sequence[Wire], epoch: float, own_numbers: range = range(0)) -> None:
        self._own_numbers = own_numbers
        self.ears, self._epoch = [Ear(wire) for wire in wires], epoch
        self.logbook = Logbook()
        self.contacts: dict[int, RadarContact] = {}
        self._rows: dict[str, deque[Sequence[float]]] = defaultdict(lambda: deque(maxlen=_ROWS))
        self._speakers: dict[str, tuple[Ear, Saying, float]] = {}  # who last spoke for each series, and when
        self._traffic, self._variation, self._tidied_at = Traffic(), math.nan, 0.0

    def catch_up(self, now: float) -> None:
        """With all that has come by this POSIX time."""
        news = [(time + self._epoch, ear, saying) for ear in self.ears for time, saying in ear.sayings()]
        for time, ear, saying in news:
            self._note(time, ear, saying)
        if news:
            self.logbook = Logbook.of(
                {k: list(rows) for k, rows in self._rows.items()}, traffic=self._traffic
            )
        self.contacts = {n: each for n, each in self.contacts.items() if now - each.time < _CONTACT_LIFE}
        if now - self._tidied_at > _TIDY_EVERY:
            self._tidied_at = now
            self._traffic.forget(now)

    def _note(self, time: float, ear: Ear, saying: Saying) -> None:
        match saying.topic, saying.values:
            case "variation", (variation,):
                self._variation = variation
            case "ais", sentences:
                self._traffic.hear(time, sentences)
            case "radar", (number, *_, is_lost) if is_lost or number in self._own_numbers:
                self.contacts.pop(number, None)
            case "radar", (number, bearing, is_true, metres, _):
                self.contacts[number] = RadarContact(time, bearing, is_true, metres)
            case "headings", (heading, variation):
                true = heading + (self._variation if math.isnan(variation) else variation)
                self._note(time, ear, saying._replace(values=(true,)))
            case series, values if series != "clock" and all(map(math.isfinite, values)):
                last_ear, last, spoke_at = self._speakers.get(series, (ear, saying, time))
                is_same = (last_ear, last.speaker) == (ear, saying.speaker)
                if is_same or saying.rank > last.rank or time - spoke_at > _SILENT:
                    self._speakers[series] = ear, saying, time
                    self._rows[series].append((time, *values))


class Ear:
    """One wire of NMEA 0183, gpsd or MAVLink."""

    def __init__(self, wire: Wire) -> None:
        self.wire, self._inbox, self._sentences, self._rest = wire, wire.inbox(), Sentences(), b""
        self._packets: Packets | None = None
        self._reads_mavlink = bool(find_spec("pymavlink"))
        self.topics: set[str] = set()  # that it has heard of
        self.heard_at = self.understood_at = monotonic()

    def fault(self, now: float) -> str | None:
        """Why it has long said nothing of use, if its wire is up. AIS and a radar may well be silent."""
        if (
            self.wire.fault
            or now - self.understood_at < _MUTE
            or (self.topics and self.topics <= {"ais", "radar"})
        ):
            return None
        return self.complaint

    @property
    def complaint(self) -> str:
        if self.heard_at <= self.understood_at:
            return "it is silent"
        extra = "" if self._reads_mavlink else ", or install the mavlink extra"
        rate = " and the baud rate" * (self.wire.address.scheme == "serial")
        return f"it tells nothing of use; check the fix{rate}{extra}"

    def sayings(self) -> Iterator[tuple[float, Saying]]:
        for _ in range(len(self._inbox)):
            time, chunk = self._inbox.popleft()
            self.heard_at = time
            for saying in (*self._as_text(chunk), *self._as_packets(chunk)):
                self.understood_at = time
                self.topics.add(saying.topic)
                yield time, saying

    def _as_text(self, chunk: bytes) -> Iterator[Saying]:
        if _GPSD_GREETS in chunk:
            self.wire.send(_GPSD_ASKED)
        # A datagram may lack the end of its line.
        *lines, rest = re.split(rb"[\r\n]+|(?<=\*\w\w)(?!\\)", self._rest + chunk)
        self._rest = rest[-_LONGEST_LINE:]
        for line in filter(None, lines):
            yield from self._sentences.read(line.decode("latin-1"))

    def _as_packets(self, chunk: bytes) -> Iterator[Saying]:
        if self._reads_mavlink and not self._packets and not chunk.isascii():
            self._packets = Packets()
        for message in self._packets.read(chunk) if self._packets else ():
            speaker = f"{message.get_srcSystem()}/{message.get_srcComponent()}"
            yield from (Saying(series, speaker, values) for series, values in told_by(message).items())
