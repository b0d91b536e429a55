"""A camera pod that obeys MAVLink commands, late and no faster than it can."""

import math
from collections import deque
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from masthead.detection.detector import Detector
from masthead.geometry.camera import View, rig_from_camera
from masthead.geometry.earth import bearing_of
from masthead.links.gimbal import Gimbal
from masthead.navigation.live import RadarContact
from masthead.navigation.mavlink import Packets, dialect
from masthead.pod.mount import Aim, Mount
from masthead.rig.file import Rig
from masthead.rig.links import Pod
from masthead.scene import Shot
from masthead.scene.voyage import Moment, Pose
from masthead.simulation.voyage.cameras import Cameras
from masthead.simulation.voyage.scene import Scene
from masthead.voyage.names import Namer
from masthead.voyage.spotter import Spotter

_RATE, _SWEEP = 10, 2.5  # pictures a second, and seconds between a radar's reports
_LEAK = 0.03  # of the boat's swing, that the gimbal does not take out


class SimulatedPod:
    """`pod` is how it truly is. It is off what it was told by the yaw and pitch `askew`."""

    def __init__(
        self, scene: Scene, pod: Pod, askew: tuple[float, float] = (0, 0), size: tuple[int, int] = (1280, 720)
    ) -> None:
        self._scene, self._pod, self._askew, self._size = scene, pod, askew, size
        camera = {"name": "pod", "hfov_deg": 40, "height_m": pod.height_m}  # for the backdrop's detail
        self._cameras = Cameras(scene, Rig.model_validate({"camera": [camera]}), size)
        self._ordered, self._is_true = Aim(math.radians(scene.course_deg), 0, 0), True
        self._mount, self._packets = Mount(pod, self._ordered, 0), Packets()

    def hear(self, chunk: bytes, time: float) -> None:
        common = dialect()
        for message in self._packets.read(chunk):
            command = getattr(message, "command", None)
            if command == common.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW:
                self._is_true = bool(int(message.param5) & common.GIMBAL_MANAGER_FLAGS_YAW_LOCK)
                bow = 0 if self._is_true else self._scene.course_deg
                self._ordered = self._ordered._replace(
                    yaw=math.radians(message.param2 + bow), pitch=math.radians(message.param1)
                )
            elif command == common.MAV_CMD_SET_CAMERA_ZOOM:
                self._ordered = self._ordered._replace(zoom=message.param2 / 100)
        self._mount.order(self._ordered, time)

    def film(self, time: float) -> tuple[np.ndarray, View]:
        """The picture that comes at this time, and where it truly looks."""
        aim = self._mount.at(time)
        swing = np.subtract(self._scene.attitude(time), (math.radians(self._scene.course_deg), 0, 0))
        angles = (
            (aim.yaw, aim.pitch, 0)
            + swing * (_LEAK if self._is_true else 1, _LEAK, _LEAK)
            + (*self._askew, 0)
        )
        view = View(self._mount.view(aim, *self._size).lens, rig_from_camera(*angles))
        return self._cameras.through(view, self._pod.height_m, time), view

    def offset_in(self, view: View, time: float) -> tuple[float, float]:
        """Of the first craft from the picture's middle, in its width and height."""
        east, north = self._scene.offset_of(craft := self._scene.crafts[0], time)
        ray = np.array([east, self._pod.height_m - 0.12 * craft.length, north])
        x, y = np.divide(view.pixels(ray / np.linalg.norm(ray)), self._size) - 0.5
        return x, y


class Step(NamedTuple):
    time: float
    image: np.ndarray
    offset: tuple[float, float]
    record: dict[str, Any]


def pursue(scene: Scene, told: Pod, true: Pod, seconds: float, error: float = 0) -> Iterator[Step]:
    """A pod follows the first craft, which a radar reports. Each is off by about `error` radians."""
    rng, craft, detector = np.random.default_rng(scene.seed), scene.crafts[0], Detector(fast=True)
    pod, sent = SimulatedPod(scene, true, tuple(rng.normal(0, (error, error / 2)).tolist())), list[bytes]()
    wire: Any = SimpleNamespace(send=sent.append, inbox=deque)
    spotter = Spotter(told, Gimbal(wire), detector, Namer(detector.runtime))
    for frame in range(round(seconds * _RATE)):
        time, offset = frame / _RATE, scene.offset_of(craft, frame / _RATE)
        if frame % (_SWEEP * _RATE) == 0:
            contact = RadarContact(time, bearing_of(offset) + rng.normal(0, error), True, math.hypot(*offset))
        image, view = pod.film(time)
        moment = Moment(frame, time, None, Pose(heading=scene.attitude(time)[0]), {}, [], [])
        spotter.step(moment, {7: contact}, Shot(image.view), time)
        pod.hear(b"".join(sent), time)
        sent.clear()
        yield Step(time, image, pod.offset_in(view, time), spotter.record(time))
