"""Where a pod points, reckoned from the commands that it was given."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from masthead.geometry.camera import Lens, View, rig_from_camera, wrapped
from masthead.rig.links import Pod


class Aim(NamedTuple):
    yaw: float
    pitch: float
    zoom: float  # from 0 to 1, in proportion to the focal length


class Mount:
    """It obeys each command after the pod's delay, at the pod's rates."""

    def __init__(self, pod: Pod, aim: Aim, time: float) -> None:
        self._pod, self._aim, self._goal, self._time = pod, aim, aim, time
        self._focals = [0.5 / math.tan(math.radians(hfov) / 2) for hfov in pod.hfov_deg]  # in widths
        self._orders: deque[tuple[float, Aim]] = deque()

    def order(self, aim: Aim, time: float) -> None:
        self._orders.append((time + self._pod.delay_s, aim))

    def at(self, time: float) -> Aim:
        """As a picture that comes at this time shows it. Time must not go back."""
        while self._orders and self._orders[0][0] <= time:
            self._move_until(self._orders[0][0])
            self._goal = self._orders.popleft()[1]
        self._move_until(time)
        return self._aim

    def view(self, aim: Aim, width: int, height: int) -> View:
        return View(Lens.spanning(self.hfov(aim.zoom), width, height), rig_from_camera(aim.yaw, aim.pitch, 0))

    def hfov(self, zoom: float) -> float:
        return 2 * math.atan(0.5 / np.interp(zoom, (0, 1), self._focals))

    def zoom_for(self, hfov: float) -> float:
        return float(np.interp(0.5 / math.tan(min(hfov, 3) / 2), self._focals, (0, 1)))

    def _move_until(self, time: float) -> None:
        elapsed, self._time = max(0, time - self._time), max(time, self._time)
        slew = math.radians(self._pod.slew_deg_s)
        way, most = np.subtract(self._goal, self._aim), elapsed * np.array([slew, slew, 1 / self._pod.zoom_s])
        way[0] = wrapped(way[0])
        self._aim = Aim(*(self._aim + way.clip(-most, most)).tolist())
