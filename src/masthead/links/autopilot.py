"""Obstacles and alerts for an autopilot. Nothing here commands it."""

import math
from collections.abc import Callable

import numpy as np

from masthead.links.mavlink import Component
from masthead.links.plotter import plain
from masthead.navigation.mavlink import dialect
from masthead.scene.voyage import Alert, Moment
from masthead.wires.wire import Wire

SECTORS, NEAREST, FARTHEST, UNKNOWN = 72, 50, 65_000, 65_535  # the last three in centimetres
CLEAR = FARTHEST + 1
_EVERY, _REMIND_EVERY = 0.04, 10.0  # seconds
_LONGEST_TEXT = 50


class Autopilot:
    """`clearance` gives rows of a bearing from the bow and the metres of free water along it."""

    def __init__(self, wire: Wire, clearance: Callable[[], np.ndarray]) -> None:
        self._common, self._clearance = dialect(), clearance
        self.component = Component(wire, self._common.MAV_COMP_ID_OBSTACLE_AVOIDANCE)
        self._sent_at = -math.inf
        self._said_at: dict[Alert, float] = {}

    def tell(self, moment: Moment) -> None:
        common, now = self._common, moment.seconds
        self.component.beat(now, moment.health == "ok")
        # ArduPilot takes unknown for clear, but silence for a failed sensor.
        if now - self._sent_at >= _EVERY and "ok" in moment.cameras.values():
            self._sent_at = now
            self.component.link.obstacle_distance_send(
                time_usec=round(1e6 * max(0, moment.time or now)),
                sensor_type=common.MAV_DISTANCE_SENSOR_UNKNOWN,
                distances=sectors_of(moment, self._clearance()).tolist(),
                increment=360 // SECTORS,
                min_distance=NEAREST,
                max_distance=FARTHEST,
                increment_f=360 / SECTORS,
                angle_offset=0,
                frame=common.MAV_FRAME_BODY_FRD,
            )
        self._said_at = {alert: self._said_at.get(alert, -math.inf) for alert in moment.alerts}
        for alert, said_at in self._said_at.items():
            if now - said_at >= (_REMIND_EVERY if alert.is_urgent else math.inf):
                self._said_at[alert] = now
                severity = common.MAV_SEVERITY_CRITICAL if alert.is_urgent else common.MAV_SEVERITY_WARNING
                self._say(severity, alert.message)

    def close(self) -> None:
        self._say(self._common.MAV_SEVERITY_WARNING, "The camera lookout has stopped")

    def _say(self, severity: int, text: str) -> None:
        self.component.link.statustext_send(severity, plain(text)[:_LONGEST_TEXT].encode())


def sectors_of(moment: Moment, clearance: np.ndarray) -> np.ndarray:
    """Centimetres to the nearest thing in each, clockwise from one that is centred on the bow."""

    def sector(bearings: np.ndarray) -> np.ndarray:
        return np.round(bearings * SECTORS / math.tau).astype(int)

    metres = np.full(SECTORS, np.nan)
    np.fmin.at(metres, sector(clearance[:, 0]) % SECTORS, clearance[:, 1])
    for track in moment.tracks:
        if track.relative_bearing is not None and track.range_interval:
            first, last = sector(track.relative_bearing + np.array([-0.5, 0.5]) * (track.width or 0))
            np.fmin.at(metres, np.arange(first, last + 1) % SECTORS, track.range_interval[0])
    return np.nan_to_num((100 * metres).clip(NEAREST, CLEAR), nan=UNKNOWN).astype(int)
