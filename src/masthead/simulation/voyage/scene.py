"""The truth: where everything is at any time. Places are metres east and north of the start."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from masthead.geometry.camera import rig_from_camera
from masthead.geometry.earth import Place, towards

type Shape = Literal["launch", "trawler", "freighter", "yacht", "buoy", "green-buoy", "swimmer", "rubbish"]


@dataclass(frozen=True)
class Craft:
    shape: Shape
    length: float
    start: tuple[float, float]
    course_deg: float = 90
    speed: float = 0  # m/s
    painted: str = ""  # on its bows
    mmsi: int | None = None
    ais_name: str = ""

    @property
    def velocity(self) -> np.ndarray:
        return towards(math.radians(self.course_deg), self.speed)


@dataclass(frozen=True)
class Scene:
    crafts: tuple[Craft, ...] = ()
    course_deg: float = 0
    speed: float = 3
    roll_deg: float = 3  # the most, as is the next
    pitch_deg: float = 1.5
    yawing_deg: float = 2
    heave: float = 0.1  # metres
    far_side: Literal["horizon", "shore", "fog"] = "horizon"
    far_side_at: float = 400  # metres to the shore or the fog
    origin: Place = (53.1, 5.2)
    start: float = 1_799_064_000  # POSIX
    seed: int = 0
    _phases: np.ndarray = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_phases", np.random.default_rng(self.seed).uniform(0, math.tau, (2, 4)))

    @property
    def velocity(self) -> np.ndarray:
        return towards(math.radians(self.course_deg), self.speed)

    def swing(self, time: float) -> np.ndarray:
        """Yaw, pitch, roll and heave, from -1 to 1: each is two waves that never repeat."""
        periods = np.array([[9.0, 3.9, 5.3, 4.4], [5.1, 2.3, 3.4, 2.9]])
        return np.array([0.8, 0.2]) @ np.sin(math.tau * time / periods + self._phases)

    def attitude(self, time: float) -> tuple[float, float, float]:
        """Heading, pitch and roll."""
        angles = self.swing(time)[:3] * [self.yawing_deg, self.pitch_deg, self.roll_deg] + [
            self.course_deg,
            0,
            0,
        ]
        return tuple(np.radians(angles).tolist())

    def rotation(self, time: float) -> np.ndarray:
        return rig_from_camera(*self.attitude(time))

    def offset_of(self, craft: Craft, time: float) -> np.ndarray:
        """From the own boat."""
        return craft.start + (craft.velocity - self.velocity) * time
