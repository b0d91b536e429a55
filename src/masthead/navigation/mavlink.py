"""MAVLink, live and in ground stations' telemetry logs: each packet after its time in microseconds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from masthead.errors import InputError
from masthead.navigation.logbook import Logbook

_ATTITUDE, _GLOBAL_POSITION_INT = 30, 33
_VERSION_1, _VERSION_2 = 0xFE, 0xFD


def is_telemetry(start: bytes) -> bool:
    return start[:1] == b"\0" and len(start) > 8 and start[8] in (_VERSION_1, _VERSION_2)


def read_telemetry(content: bytes) -> Logbook:
    """Of the one component that says the most."""
    rows: dict[tuple[int, int], dict[str, list[Sequence[float]]]] = defaultdict(lambda: defaultdict(list))
    counts: Counter[tuple[int, int]] = Counter()
    for time, message in _messages(content):
        counts[sender := (message.get_srcSystem(), message.get_srcComponent())] += 1
        for series, values in told_by(message).items():
            rows[sender][series].append((time, *values))
    return Logbook.of(rows[counts.most_common(1)[0][0]]) if counts else Logbook()


def told_by(message: Any) -> dict[str, tuple[float, ...]]:
    """A row for each of a Logbook's series that it speaks of."""
    if message.get_msgId() == _ATTITUDE:
        return {"headings": (message.yaw,), "pitches": (message.pitch,), "rolls": (message.roll,)}
    if message.get_msgId() == _GLOBAL_POSITION_INT:
        return {
            "places": (message.lat / 1e7, message.lon / 1e7),
            "velocities": (message.vy / 100, message.vx / 100),
        }
    return {}


def dialect() -> ModuleType:
    try:
        return import_module("pymavlink.dialects.v20.common")
    except ImportError:
        raise InputError("MAVLink needs the mavlink extra: run `pip install '.[mavlink]'`") from None


class Packets:
    """The messages in a stream of bytes, of either version."""

    def __init__(self) -> None:
        self._link = dialect().MAVLink(None)
        self._link.robust_parsing = True

    def read(self, chunk: bytes) -> list[Any]:
        return [message for message in self._link.parse_buffer(chunk) or () if message.get_msgId() >= 0]


def _messages(content: bytes) -> Iterator[tuple[float, Any]]:
    """Only the two that matter are decoded."""
    common = dialect()
    link, start = common.MAVLink(None), 8
    while start + 10 <= len(content):
        if not is_telemetry(content[start - 8 : start + 1]):  # after damage, find the next packet
            start += 1
            continue
        marker, length, flags = content[start : start + 3]
        is_new = marker == _VERSION_2
        end = start + length + (12 + 13 * (flags & 1) if is_new else 8)
        kind = int.from_bytes(content[start + 7 : start + 10], "little") if is_new else content[start + 5]
        if kind in (_ATTITUDE, _GLOBAL_POSITION_INT):
            with suppress(common.MAVError):
                yield (
                    int.from_bytes(content[start - 8 : start]) / 1e6,
                    link.decode(bytearray(content[start:end])),
                )
        start = end + 8
