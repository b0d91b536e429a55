"""One camera of a moving rig: where it points, by its pictures and the instruments together."""

import math

import numpy as np

from masthead.geometry.camera import View, levelled, rays_along
from masthead.imaging.waterline import far_edge
from masthead.rig.file import Camera
from masthead.scene import Detections
from masthead.tracking.flow import Flow
from masthead.tracking.skyline import Level, see_level

_USUAL_HEIGHT = 2.5
_SWAY = math.radians(3)  # of a boat about level, where nothing tells more
_MISMOUNTED = math.radians(3)  # between picture and instruments
_SETTLING = 3.0  # seconds in which it is taken back towards level
_SEARCH_EVERY = 1.0  # seconds, for a horizon that is lost
_FAR = math.radians(1.0)  # below the horizontal, down to which scenery is far


class Eye:
    def __init__(self, camera: Camera, size: tuple[int, int], grey: np.ndarray) -> None:
        self.camera, self.size, self.height = camera, size, camera.height_m
        self.mount = self.view = camera.view(*size)  # in the rig's frame, and in the steady one
        self.flow = Flow(self.mount.lens, grey)
        self.mount_doubt = math.radians(camera.tilt_doubt_deg)
        self.level = Level(np.array([0.0, 1, 0]), math.pi / 4)  # in the rig's frame
        self.sight: Level | None = None  # what its last picture said
        self.disagreement = 0.0  # between that and the instruments, where too great to believe
        self._searched_at = self._settled_at = -math.inf

    def turn(self, last_from_now: np.ndarray, drift: float, yaw: float) -> None:
        """With the rig, which is then at this yaw."""
        self.level = Level(self.level.down @ last_from_now, min(self.level.doubt + drift, math.pi / 4))
        self.view = View(self.mount.lens, levelled(self.level.down, yaw) @ self.mount.rotation)

    def look(self, image: np.ndarray, found: Detections, time: float) -> None:
        anywhere = bool(self.sight and self.sight.is_horizon) or time - self._searched_at >= _SEARCH_EVERY
        self._searched_at = time if anywhere else self._searched_at
        expected, height = self.level.down @ self.mount.rotation, self.height or _USUAL_HEIGHT
        sight = see_level(image, found, self.mount.lens, expected, height, anywhere)
        self.sight = sight and Level(self.mount.rotation @ sight.down, sight.doubt)

    def settle(self, told: Level | None, time: float, yaw: float) -> None:
        """On its own sight, and on what it is `told` by instruments or another camera."""
        told = told and Level(told.down, math.hypot(told.doubt, self.mount_doubt))
        best, self.disagreement = self.sight or told, 0.0
        if self.sight and told:
            apart = float(np.linalg.norm(self.sight.down - told.down))
            expected = 2.5 * math.hypot(self.sight.doubt, told.doubt)
            if apart > max(_MISMOUNTED, expected):
                best, self.disagreement = Level(told.down, apart), apart
            elif apart > expected:  # the truth may be either
                best = _between(self.sight, told, 0.5, apart / 2)
            else:
                best = _between(
                    self.sight, told, _say_of(told, self.sight), min(self.sight.doubt, told.doubt)
                )
        pace = 1.0 if best else min(1, (time - self._settled_at) / _SETTLING)
        best = best or Level(np.array([0.0, 1, 0]), math.hypot(_SWAY, self.mount_doubt))
        # Each frame's sight has the same bias as the last one's, so many of them are no surer than one.
        doubt = best.doubt if self.sight and told else min(self.level.doubt, best.doubt)
        self.level, self._settled_at = (
            _between(
                self.level, best, pace * _say_of(best, Level(best.down, max(self.level.doubt, doubt))), doubt
            ),
            time,
        )
        self.turn(np.eye(3), 0, yaw)

    def find_landmarks(self, water: np.ndarray | None, boxes: list[np.ndarray]) -> None:
        lens = self.mount.lens
        if self.level.doubt > _SWAY and water is not None and not np.isnan(edge := far_edge(water)).all():
            rows = np.nan_to_num(edge, nan=float(np.nanmedian(edge))) * lens.height + lens.focal[1] * _FAR
        else:
            upright = View(lens, levelled(self.level.down @ self.mount.rotation))
            rows = np.nan_to_num(
                upright.pixels(rays_along(np.array([-0.5, 0, 0.5]) * lens.hfov, np.array(-_FAR)))[1]
            )
        self.flow.find_landmarks(rows, boxes)


def _say_of(level: Level, beside: Level) -> float:
    return beside.doubt**2 / (beside.doubt**2 + level.doubt**2)


def _between(one: Level, other: Level, share: float, doubt: float) -> Level:
    down = one.down + share * (other.down - one.down)
    return Level(down / np.linalg.norm(down), doubt)
