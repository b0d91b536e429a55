"""Tracks and alerts as Signal K deltas, in radians, metres and seconds."""

import json
import math
import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from masthead.scene.voyage import Alert, Moment, Track, iso_time
from masthead.wires.address import Address
from masthead.wires.wire import Wire

_EVERY, _PATIENCE = 1.0, 10  # seconds; and updates that may go without an echo
_HEALTH = "sensors.masthead.health"


def stream_of(address: Address) -> Address:
    """The server's own stream, where only the server is named, and with nothing coming back unasked."""
    url = urlsplit(address.url)
    path = url.path if url.path.strip("/") else "/signalk/v1/stream"
    query = "&".join(filter(None, [url.query, "subscribe=none"]))
    return replace(address, url=url._replace(path=path, query=query).geturl())


class SignalK:
    """A target never takes the context of an MMSI, whose place from AIS it would spoil."""

    def __init__(self, wire: Wire) -> None:
        self._wire, self._voyage = wire, uuid4().int >> 32 << 32
        self._inbox, self._unanswered = wire.inbox(), 0
        self._last: Moment | None = None
        self._owed: dict[tuple[str, str], None] = {}  # contexts and paths that hold a value of ours

    @property
    def fault(self) -> str | None:
        """A server with security on drops a stranger's updates without a word, so one path is listened to."""
        is_ignored = self._wire.address.scheme.startswith("ws") and self._unanswered > _PATIENCE
        return "it takes no updates; add ?token= and a token that may write" if is_ignored else None

    def tell(self, moment: Moment) -> None:
        last = self._last
        if last and moment.seconds - last.seconds < _EVERY and moment.outline == last.outline:
            return
        self._last, cameras = moment, list(moment.cameras)
        own: dict[str, Any] = {
            _HEALTH: moment.health,
            "sensors.masthead.tracks": list(map(_sight, moment.tracks)),
        }
        own |= {_path_of(alert, cameras): _notification(alert) for alert in moment.alerts}
        targets = {
            f"vessels.urn:mrn:signalk:uuid:{UUID(int=self._voyage + track.id)}": _target(track)
            for track in moment.tracks
            if track.place
        }
        self._publish({"vessels.self": own} | targets, moment.time)

    def close(self) -> None:
        self._publish({"vessels.self": {_HEALTH: "blind"}}, None)

    def _publish(self, contexts: dict[str, dict[str, Any]], time: float | None) -> None:
        """What was told before and holds no longer is cleared, as soon as the server can be reached."""
        if self._wire.fault:
            return
        heard = b"".join(self._inbox.popleft()[1] for _ in range(len(self._inbox)))
        if b'"roles"' in heard and self._wire.address.scheme.startswith("ws"):  # its greeting
            self._wire.send(
                json.dumps({"context": "vessels.self", "subscribe": [{"path": _HEALTH}]}).encode()
            )
        self._unanswered = 0 if _HEALTH.encode() in heard else self._unanswered + 1
        told = {(context, path): None for context, values in contexts.items() for path in values if path}
        for context, path in self._owed.keys() - told:
            contexts.setdefault(context, {})[path] = None
        self._owed = told
        for context, values in contexts.items():
            update = {"$source": "masthead", "values": [{"path": p, "value": v} for p, v in values.items()]}
            update |= {} if time is None else {"timestamp": iso_time(time)}
            self._wire.send(json.dumps({"context": context, "updates": [update]}).encode() + b"\r\n")


def _sight(track: Track) -> dict[str, Any]:
    return {
        "id": track.id,
        "label": track.label,
        "name": track.name,
        "mmsi": track.mmsi and f"{track.mmsi:09}",
        "bearingRelative": track.relative_bearing,
        "bearingTrue": track.bearing,
        "distance": track.range,
        "leastDistance": track.range_interval and track.range_interval[0],
    }


def _target(track: Track) -> dict[str, Any]:
    values: dict[str, Any] = {
        "": {"name": track.name or f"{track.label} {track.id}"},
        "navigation.position": dict(zip(("latitude", "longitude"), track.place or (), strict=True)),
    }
    if track.velocity:
        values["navigation.speedOverGround"] = math.hypot(*track.velocity)
        values["navigation.courseOverGroundTrue"] = math.atan2(*track.velocity) % math.tau
    if track.cpa is not None:
        values["navigation.closestApproach"] = {"distance": track.cpa, "timeTo": track.tcpa}
    return values


def _path_of(alert: Alert, cameras: list[str]) -> str:
    """A camera goes by its number, since its name could hold a dot."""
    kind = re.sub(r"-(\w)", lambda match: match[1].upper(), alert.kind)
    of = f".camera{cameras.index(alert.camera) + 1}" if alert.camera in cameras else ""
    return f"notifications.masthead.{kind}{of if alert.track is None else f'.track{alert.track}'}"


def _notification(alert: Alert) -> dict[str, Any]:
    state, method = ("alarm", ["visual", "sound"]) if alert.is_urgent else ("warn", ["visual"])
    return {
        "state": "emergency" if alert.kind == "person-in-water" else state,
        "method": method,
        "message": alert.message,
    }
