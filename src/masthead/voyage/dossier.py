"""All that is known of one confirmed target, and the track that is told of it."""

import math

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry.earth import place_at, towards
from masthead.navigation.traffic import Station
from masthead.scene.voyage import Pose, Track
from masthead.tracking.eye import Eye
from masthead.tracking.follower import Follower
from masthead.tracking.placing import Placing
from masthead.tracking.target import Target
from masthead.voyage.ais import Pairing
from masthead.voyage.names import Naming

_SURE_SPEED = 1.0  # m/s: the most doubt of a speed that is told
_WET = 0.6  # the share of water around a person in it


class Dossier:
    track: Track

    def __init__(self, lens_is_guessed: bool) -> None:
        self.placing, self.naming, self.pairing = Placing(), Naming(), Pairing()
        self.station: Station | None = None
        self._eye: Eye | None = None
        self._is_guessed, self._jumps, self._wetness = lens_is_guessed, 0, 0.0

    @property
    def is_person_in_water(self) -> bool:
        return self.track.label == "person" and self._wetness > _WET

    def study(self, target: Target, follower: Follower, time: float) -> None:
        """When it has just been seen."""
        eye, last = follower.eye_of(target), self._eye
        if self._jumps != follower.jumps or (
            last and last is not eye and last.camera.name == eye.camera.name
        ):
            self.placing.forget_motion()  # the steady frame has jumped, or the camera was away
        self._jumps, self._eye = follower.jumps, eye
        self.placing.see(target, eye, None if self._is_guessed else eye.height, time)
        if target.label == "person":
            self._wetness += (_wetness(target, follower) - self._wetness) / 2

    def refresh(self, target: Target, follower: Follower, pose: Pose, time: float) -> None:
        bearing = None if self._is_guessed else target.bearing_at(time)
        true = None if pose.heading is None or bearing is None else bearing % math.tau
        distance, near, far = self.placing.range or (None, None, None)
        motion, velocity, place = self.placing.motion, None, None
        motion = motion if motion and motion.is_metric else None
        if true is not None and pose.place and distance is not None:
            place = place_at(pose.place, towards(true, distance))
        if motion and distance and true is not None and pose.velocity and motion.doubt < _SURE_SPEED:
            velocity = tuple((motion.velocity + pose.velocity).tolist())
        is_nearing = motion and motion.is_closing
        box = box_ops.clip(target.box, *follower.eye_of(target).size) if target.is_shown else None
        self.track = Track(
            id=target.id or 0,
            label=target.label,
            score=target.score,
            camera=follower.name_of(target),
            box=None if box is None else tuple(box.tolist()),
            kind=target.kinds.most_common(1)[0][0] if target.kinds and target.label == "vessel" else None,
            was_missed=target.seen_at < follower.looked_at(target.camera),
            relative_bearing=None if bearing is None else (bearing - follower.yaw) % math.tau,
            bearing=true,
            width=None if bearing is None else float(target.span[2] - target.span[0]),
            range=distance,
            range_interval=None if near is None or far is None else (near, far),
            place=place,
            velocity=velocity,
            cpa=motion.cpa if motion and is_nearing else None,
            tcpa=motion.tcpa if motion and is_nearing else None,
            hull_name=self.naming.name,
            ais_name=self.station.name if self.station else None,
            ais_length=self.station.length if self.station else None,
            mmsi=self.station.mmsi if self.station else None,
            has_ais=self.pairing.has_ais,
        )


def _wetness(person: Target, follower: Follower) -> float:
    """The share of water on either side: none for somebody aboard, and all if the model tells no water."""
    vessels = [
        t.box for t in follower.targets if t.label == "vessel" and t.camera == person.camera and t.is_followed
    ]
    hulls = np.reshape(vessels, (-1, 4))
    hulls = hulls[box_ops.areas(hulls) > 2 * box_ops.areas(person.box[None])]  # no second box of the person
    if (box_ops.share_inside(person.box[None], hulls) > 0.3).any():
        return 0.0
    if (water := follower.eye_of(person).water) is None:
        return 1.0
    scale = np.array(water.shape[::-1]) / follower.eye_of(person).size
    x1, y1, x2, y2 = person.box * np.tile(scale, 2)
    rows = slice(int(np.clip((y1 + y2) / 2, 0, len(water) - 1)), max(1, int(y2) + 2))
    return float(water[rows, np.array([x1 - 2, x2 + 2]).clip(0, water.shape[1] - 1).astype(int)].mean())
