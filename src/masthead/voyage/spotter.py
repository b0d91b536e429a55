"""The camera pod's work: choosing a vessel, holding it, and reading its name."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from masthead.detection.detector import Detector
from masthead.geometry.camera import wrapped
from masthead.links.gimbal import Gimbal
from masthead.navigation.live import RadarContact
from masthead.pod.cues import Cue, Subject, cues_of
from masthead.pod.mount import Aim, Mount
from masthead.pod.pursuit import Pursuit
from masthead.rig.links import Pod
from masthead.scene import Shot
from masthead.scene.voyage import Alert, Moment
from masthead.voyage.names import Namer, Naming

_EVERY = 0.09  # seconds between looks, and between commands
_READ_EVERY, _LEAST_SHARE = 0.5, 0.15  # and the share of the picture's width from which it is worth it
_PATIENCE, _AGAIN_AFTER = 20.0, 120.0  # seconds for one vessel while others wait; until its next turn
_LATER, _SLOWER = 1.4, 0.8  # than its rig says, that a pod may be


class Spotter:
    """It follows `chosen`. With none, it takes the unnamed in turn: radar contacts, then tracks."""

    def __init__(
        self,
        pod: Pod,
        gimbal: Gimbal,
        detector: Detector,
        namer: Namer,
        naming_of: Callable[[int], Naming | None] = lambda _: None,
    ) -> None:
        self.chosen: Subject | None = None
        self._pod, self._gimbal, self._namer, self._naming_of = pod, gimbal, namer, naming_of
        self._detector = copy.copy(detector)
        self._detector.fast, self._detector.kinds = True, False
        self._mount = Mount(pod, Aim(0, 0, 0), 0)
        self._subject: Subject | None = None
        self._pursuit: Pursuit | None = None
        self._turns: dict[Subject, tuple[float, Naming]] = {}  # when each one's began, and what was read
        self._acted_at = self._looked_at = self._arrives_at = -math.inf
        self._is_true: bool | None = None
        self._aim = Aim(0, 0, 0)

    def step(
        self, moment: Moment, contacts: Mapping[int, RadarContact], shot: Shot | None, time: float
    ) -> None:
        """`shot` is the pod's picture if a new one came, at `time`, which was the moment's `age` ago."""
        self._gimbal.component.beat(time)
        self._namer.count_votes(time)
        if time < (self._looked_at + _EVERY if shot else self._acted_at + 2 * _EVERY):
            return
        self._acted_at, self._looked_at = time, time if shot else self._looked_at
        self._choose(cues_of(moment, contacts), moment.pose.heading, time)
        if not (self._subject and (pursuit := self._pursuit)):
            return self._gimbal.release()
        pointing = self._mount.at(time)
        if shot and time >= self._arrives_at:
            found, (height, width) = self._detector(shot.image), shot.image.shape[:2]
            box = pursuit.see(
                found.boxes[found.labels != "person"], self._mount.view(pointing, width, height), time
            )
            naming = self._turns[self._subject][1]
            is_large = box is not None and box[2] - box[0] > _LEAST_SHARE * width
            if box is not None and is_large and not naming.name and time - naming.read_at >= _READ_EVERY:
                self._namer.read(shot.image, box, naming, time)
        now = time + (moment.age or 0)
        self._aim = pursuit.aim(self._mount, now)
        self._mount.order(self._aim, now)
        self._gimbal.aim(self._aim.yaw, self._aim.pitch, pursuit.cue.is_true)
        self._gimbal.zoom(self._aim.zoom)

    def _choose(self, cues: dict[Subject, Cue], heading: float | None, time: float) -> None:
        self._turns = {
            each: turn for each, turn in self._turns.items() if each in cues or each == self._subject
        }
        held = (
            self._subject
            if self._subject in cues or (self._pursuit and self._pursuit.is_locked(time))
            else None
        )
        subject = self.chosen if self.chosen in cues or self.chosen == held else None
        if not self.chosen:
            waiting = [each for each, cue in cues.items() if cue.wants_a_name and self._is_due(each, time)]
            is_busy = held and not self._turns[held][1].name and time - self._turns[held][0] < _PATIENCE
            subject = held if is_busy else min(waiting, key=lambda s: (s.kind, cues[s].range), default=held)
        cue = cues.get(subject) if subject else None
        if subject and cue and (subject != self._subject or cue.is_true != self._is_true):
            self._begin(subject, cue, heading, time)
        elif cue and self._pursuit:
            self._pursuit.cue = cue
        self._subject = subject

    def _is_due(self, subject: Subject, time: float) -> bool:
        began, naming = self._turns.get(subject, (-math.inf, Naming()))
        return not naming.name and time - began > _AGAIN_AFTER

    def _begin(self, subject: Subject, cue: Cue, heading: float | None, time: float) -> None:
        """Pictures count once the pod must have arrived, or its slew would pass for the vessel's motion.

        An idle one is taken to look ahead.
        """
        naming = self._naming_of(subject.number) if subject.kind == "track" else None
        self._turns[subject] = time, naming or self._turns.get(subject, (0, Naming()))[1]
        pointing = self._mount.at(time)
        if not self._subject or cue.is_true != self._is_true:
            pointing = pointing._replace(yaw=(heading or 0) if cue.is_true else 0)
            self._mount = Mount(self._pod, pointing, time)
        slew = abs(wrapped(cue.bearing - pointing.yaw)) / math.radians(self._pod.slew_deg_s)
        self._arrives_at = time + _LATER * self._pod.delay_s + slew / _SLOWER + _EVERY
        self._is_true = cue.is_true
        self._pursuit = Pursuit(cue, self._pod.height_m, self._pod.delay_s + _EVERY)

    def news(self) -> Iterator[Alert]:
        """A radar's contact has no track to carry its name."""
        for (kind, number), (_, naming) in self._turns.items():
            if kind == "radar" and naming.name:
                yield Alert(f"named-radar-{number}", f"Radar contact {number} is {naming.name}")

    def record(self, time: float) -> dict[str, Any]:
        if not (self._subject and self._pursuit):
            return {"state": "idle", "subject": None, "name": None, "hfov_deg": None}
        return {
            "state": "holding" if self._pursuit.is_locked(time) else "seeking",
            "subject": str(self._subject),
            "name": self._turns[self._subject][1].name,
            "hfov_deg": round(math.degrees(self._mount.hfov(self._aim.zoom)), 2),
        }

    def close(self) -> None:
        self._gimbal.release()
