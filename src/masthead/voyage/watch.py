"""The chain that turns each moment's frames into tracks and alerts.

The detector looks a few times a second. In between, boxes and the camera's turn follow the pixels.
"""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.imaging.rgb import checked_rgb
from masthead.navigation.logbook import Logbook
from masthead.rig.file import Rig
from masthead.scene import Detections, Shot
from masthead.scene.voyage import Alert, Health, Moment, Pose
from masthead.tracking.flow import small_grey
from masthead.tracking.follower import Follower, Grey
from masthead.tracking.free_water import free_water, water_in_view
from masthead.tracking.target import Target
from masthead.voyage import alarms
from masthead.voyage.ais import names_disagree, pair_off
from masthead.voyage.dossier import Dossier
from masthead.voyage.health import Vitals
from masthead.voyage.names import Namer, Naming

_PAIR_EVERY = 1.0  # seconds


class Watch:
    """Keeps watch with a rig. `start` is the POSIX time of the first frame, by which the `logbook` is read.

    Where the rig's field of view is only `guessed`, no bearing or range is given.
    """

    def __init__(
        self,
        rig: Rig,
        logbook: Logbook | None = None,
        start: float | None = None,
        *,
        detector: Detector | None = None,
        guessed: bool = False,
        is_live: bool = False,
    ) -> None:
        if logbook and not logbook.follows_video and start is None:
            raise InputError("a navigation log needs the time of the first frame")
        detector = detector or Detector()
        self.rig, self.start, self.logbook, self.guessed = rig, start, logbook, guessed
        self.follower, self.namer = Follower(rig.cameras, detector), Namer(detector.runtime, is_live)
        self.shots: list[Shot | None] = [None] * len(rig.cameras)
        self._greys: list[Grey | None] = [None] * len(rig.cameras)
        self._healths: dict[str, Health] = {camera.name: "blind" for camera in rig.cameras}
        self._vitals, self._latches = [Vitals() for _ in rig.cameras], alarms.Latches()
        self.standing_faults: Sequence[Alert] = ()
        self._min_score = detector.min_score
        self._dossiers: dict[Target, Dossier] = {}
        self._frame, self._seconds, self._paired_at = -1, -math.inf, -math.inf

    def update(
        self,
        seconds: float,
        frames: Sequence[np.ndarray | Shot | None],
        faults: Iterable[Alert] = (),
        may_look: Container[int] | None = None,
    ) -> Moment:
        """From each camera an RGB picture, or None if it gives none, at so many seconds after the start.

        A camera with nothing new repeats its Shot. `faults` join the causes of alerts. `may_look` numbers the
        cameras through which the detector may look: by default those with a new picture.
        """
        if len(frames) != len(self.rig.cameras):
            raise InputError(
                f"the rig has {len(self.rig.cameras)} cameras, and {len(frames)} pictures were given"
            )
        if not self._seconds <= seconds < math.inf:
            raise InputError(f"time must go forwards, and {seconds} s came after {self._seconds}")
        self._frame, self._seconds = self._frame + 1, seconds
        shots = [
            each if each is None or isinstance(each, Shot) else Shot(checked_rgb(each).view)
            for each in frames
        ]
        fresh = {number for number, shot in enumerate(shots) if not shot or shot is not self.shots[number]}
        self.shots = shots
        for number in fresh:
            self._take_in(number, shots[number], seconds)
        healths = dict(self._healths)
        pose, time = (
            pose_of(self.rig, self.logbook, self.start, seconds),
            None if self.start is None else self.start + seconds,
        )
        if self.follower.step(shots, self._greys, fresh, pose, seconds, may_look):
            self._study(shots, list(healths.values()), seconds)
        pose = replace(pose, heading=self.follower.yaw % math.tau) if pose.heading is not None else pose
        for target, dossier in self._dossiers.items():
            dossier.refresh(target, self.follower, pose, seconds)
        if time is not None and seconds - self._paired_at >= _PAIR_EVERY:
            self._pair_with_ais(pose, time)
            self._paired_at = seconds
        alerts = self._latches.update(
            chain(self._causes(healths, pose), faults, self.standing_faults), seconds
        )
        tracks = sorted((dossier.track for dossier in self._dossiers.values()), key=lambda track: track.id)
        return Moment(self._frame, seconds, time, pose, healths, tracks, alerts)

    def clearance(self) -> np.ndarray:
        """(N, 2): bearings from the bow, and the metres of free water along them, as in `free_water`."""
        rows = [free_water(eye) for eye in self.follower.eyes if self._healths[eye.camera.name] == "ok"]
        return np.vstack([np.zeros((0, 2)), *rows]) - [self.follower.yaw, 0]

    def views(self) -> dict[str, np.ndarray]:
        """For each healthy camera, as in `water_in_view`."""
        eyes = (eye for eye in self.follower.eyes if self._healths[eye.camera.name] == "ok")
        return {eye.camera.name: outline for eye in eyes if (outline := water_in_view(eye)) is not None}

    def found_by(self, camera: str) -> Detections | None:
        """What the detector saw through it, if it looked in the last update."""
        looks = [
            eye.found
            for eye in self.follower.eyes
            if (eye.camera.name, eye.looked_at) == (camera, self._seconds)
        ]
        return found[found.scores >= self._min_score] if looks and (found := looks[0]) is not None else None

    def naming_of(self, track: int) -> Naming | None:
        return next((each.naming for target, each in self._dossiers.items() if target.id == track), None)

    def _take_in(self, number: int, shot: Shot | None, seconds: float) -> None:
        grey = small_grey(shot) if shot else None
        health = self._healths[self.rig.cameras[number].name] = self._vitals[number](
            grey[0] if grey else None, seconds
        )
        self._greys[number] = grey if health in ("ok", "frozen") else None

    def _study(self, shots: Sequence[Shot | None], healths: list[Health], seconds: float) -> None:
        """After a look by the detector."""
        confirmed = [target for target in self.follower.targets if target.id]
        self._dossiers = {target: self._dossiers.get(target) or Dossier(self.guessed) for target in confirmed}
        seen = {target: dossier for target, dossier in self._dossiers.items() if target.seen_at == seconds}
        for target, dossier in seen.items():
            dossier.study(target, self.follower, seconds)
            if healths[target.camera] == "frozen":
                dossier.placing.forget_motion()
        vessels = {
            target: dossier.naming
            for target, dossier in seen.items()
            if target.label not in ("buoy", "person", "debris")
        }
        self.namer.read_one(vessels, shots, seconds)

    def _pair_with_ais(self, pose: Pose, time: float) -> None:
        traffic = self.logbook and self.logbook.traffic
        if not (traffic and pose.place and traffic.is_heard(time)):
            return
        placed = {
            t: d
            for t, d in self._dossiers.items()
            if d.track.bearing is not None and t.label not in ("person", "debris")
        }
        rows = [
            (dossier.track, target.span[2] - target.span[0], dossier.pairing)
            for target, dossier in placed.items()
        ]
        pair_off(rows, list(traffic.around(pose.place, time)) if rows else [], pose.heading_doubt)
        for dossier in placed.values():
            dossier.station = traffic.stations.get(dossier.pairing.mmsi or 0)

    def _causes(self, healths: dict[str, Health], pose: Pose) -> Iterator[Alert]:
        yield from alarms.of_cameras(healths, self.follower.eyes)
        if self.logbook and self.logbook.places and not pose.place:
            yield Alert("no-position", "The instruments give no position")
        for dossier in self._dossiers.values():
            track = dossier.track
            if dossier.is_person_in_water and track.box:
                yield Alert("person-in-water", f"{alarms.titled(track)} is in the water", track.id)
            if (
                not pose.is_fixed
                and not (self.logbook and self.logbook.is_airborne)
                and track.label != "person"
            ):
                yield from alarms.of_approach(track, dossier.placing.motion, self.rig.alarms, self._latches)
            if track.hull_name and dossier.station and names_disagree(track.hull_name, dossier.station):
                yield Alert(
                    "name-mismatch", f"{alarms.titled(track)} is {track.ais_name} by its AIS", track.id
                )


def pose_of(rig: Rig, logbook: Logbook | None, start: float | None, seconds: float) -> Pose:
    """A rig ashore is level and heads north, so that its cameras' yaws are true bearings."""
    if rig.position:
        return Pose(rig.position, (0, 0), 0, math.radians(0.5), 0, 0, is_fixed=True)
    return logbook.pose_at(seconds + (0 if logbook.follows_video else start or 0)) if logbook else Pose()
