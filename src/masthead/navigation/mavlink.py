"""MAVLink telemetry logs, as ground stations record them: each packet after its time in microseconds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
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
        if message.get_msgId() == _ATTITUDE:
            for name, angle in (
                ("headings", message.yaw),
                ("pitches", message.pitch),
                ("rolls", message.roll),
            ):
                rows[sender][name].append((time, angle))
        else:
            rows[sender]["places"].append((time, message.lat / 1e7, message.lon / 1e7))
            rows[sender]["velocities"].append((time, message.vy / 100, message.vx / 100))
    return Logbook.of(rows[counts.most_common(1)[0][0]]) if counts else Logbook()


def _messages(content: bytes) -> Iterator[tuple[float, Any]]:
    """Only the two that matter are decoded."""
    try:
        from pymavlink.dialects.v20 import common
    except ImportError:
        raise InputError("a MAVLink log needs the mavlink extra: run `pip install '.[mavlink]'`") from None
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
