"""One camera of a moving rig: where it points, by its pictures and the instruments together."""

import math

import numpy as np

from masthead.geometry.camera import View, levelled, rays_along
from masthead.imaging.waterline import far_edge
from masthead.rig.camera import Camera
from masthead.scene import Detections
from masthead.tracking.flow import Flow
from masthead.tracking.skyline import Level, see_level

USUAL_HEIGHT = 2.5
_SWAY = math.radians(3)  # of a boat about level, where nothing tells more
_MISMOUNTED = math.radians(3)  # between picture and instruments
_CALIBRATED = math.radians(0.3)  # the doubt of a mount that was measured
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
        self.turned, self.filmed_at = (
            np.eye(3),
            -math.inf,
        )  # the rig since its last picture, and when that was
        self.moved, self.looked_at = 0.0, -1e9  # its targets since the detector's last look, in widths
        self.found: Detections | None = None  # by that look
        self.view_then = self.view
        self._searched_at = self._settled_at = -math.inf

    def turn(self, last_from_now: np.ndarray, drift: float, yaw: float) -> None:
        """With the rig, which is then at this yaw."""
        self.level = self.level._replace(
            down=self.level.down @ last_from_now, doubt=min(self.level.doubt + drift, math.pi / 4)
        )
        self.turned = self.turned @ last_from_now
        self.view = View(self.mount.lens, levelled(self.level.down, yaw) @ self.mount.rotation)

    def look(self, image: np.ndarray, found: Detections, time: float) -> None:
        self.image, self.found, self.looked_at, self.moved = image, found, time, 0.0
        anywhere = bool(self.sight and self.sight.is_horizon) or time - self._searched_at >= _SEARCH_EVERY
        self._searched_at = time if anywhere else self._searched_at
        expected, height = self.level.down @ self.mount.rotation, self.height or USUAL_HEIGHT
        sight = see_level(image, found, self.mount.lens, expected, height, anywhere)
        self.sight = sight and sight._replace(down=self.mount.rotation @ sight.down)

    def settle(self, told: Level | None, time: float, yaw: float) -> None:
        """On its own sight, and on what it is `told` by instruments or another camera."""
        told, self.disagreement = told and Level(told.down, math.hypot(told.doubt, self.mount_doubt)), 0.0
        best = self._weighed(self.sight, told) if self.sight and told else self.sight or told
        if best:
            # Each frame's sight has the bias of the last one's, so many of them are no surer than one.
            doubt = best.doubt if self.sight else min(self.level.doubt, best.doubt)
            self.level = _between(
                self.level,
                best,
                max(0.5, _say_of(best, self.level)) if self.sight else _say_of(best, self.level),
                doubt,
            )
        else:
            usual = Level(np.array([0.0, 1, 0]), math.hypot(_SWAY, self.mount_doubt))
            share = min(1, (time - self._settled_at) / _SETTLING) * _say_of(usual, self.level)
            self.level = _between(self.level, usual, share, min(self.level.doubt, usual.doubt))
        self._settled_at = time
        self.turn(np.eye(3), 0, yaw)
        self.view_then = self.view

    @property
    def water(self) -> np.ndarray | None:
        return None if self.found is None else self.found.water

    def _weighed(self, sight: Level, told: Level) -> Level:
        apart, expected = (
            float(np.linalg.norm(sight.down - told.down)),
            2.5 * math.hypot(sight.doubt, told.doubt),
        )
        if apart <= expected:
            mean = _between(sight, told, _say_of(told, sight), min(sight.doubt, told.doubt))
            return mean._replace(slack=min(sight.slack, math.hypot(apart, told.doubt)))
        is_a_near_shore = not sight.is_horizon and (sight.down - told.down) @ self.mount.rotation[:, 2] < 0
        if is_a_near_shore and (apart < _MISMOUNTED or self.mount_doubt < _CALIBRATED):
            return told
        if apart < _MISMOUNTED:  # the truth may be either, though the horizon is the likelier
            return Level(sight.down, apart / 4) if sight.is_horizon else _between(sight, told, 0.5, apart / 2)
        self.disagreement = apart
        return Level(sight.down if sight.is_horizon else told.down, apart)

    def find_landmarks(self, boxes: list[np.ndarray]) -> None:
        lens, water = self.mount.lens, self.water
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
    return Level(down / np.linalg.norm(down), doubt, one.slack + share * (other.slack - one.slack))
