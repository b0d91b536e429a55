"""Following objects through the frames of a rig: when to look, and what to do in between."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.geometry import boxes as box_ops
from masthead.rig.file import Camera
from masthead.rig.sights import Sights, join_sights
from masthead.scene import Detections, Shot
from masthead.scene.voyage import Pose
from masthead.tracking.eye import Eye
from masthead.tracking.steadiness import Steadiness
from masthead.tracking.target import Target, upright_spans
from masthead.tracking.tracker import Tracker

_LOOK_EVERY, _SOONER = 0.19, 0.12  # seconds; the second while something plain awaits confirming
_SOONEST, _FAR_MOVED = 0.06, 0.02  # once targets have moved by this share of a picture's width
_FLOOR = 0.3  # of the detector's threshold: the faintest sight that keeps a target
_SMALL = 0.05  # of a picture's width: a longer object gains nothing by a closer look

type Grey = tuple[np.ndarray, tuple[int, int]]


class Follower:
    def __init__(self, cameras: Sequence[Camera], detector: Detector) -> None:
        if detector.card.is_rotated:
            raise InputError("tracking needs a model with upright boxes, and this one's are rotated")
        self._cameras, self._threshold = cameras, detector.min_score
        self._detector, self._tells_kinds = copy.copy(detector), detector.kinds
        self._detector.min_score = _FLOOR * detector.min_score
        self._tracker, self._steadiness = Tracker(detector.min_score), Steadiness()
        self._eyes: dict[int, Eye] = {}  # of the cameras that see
        self._looked_at, self._moved = -1e9, 0.0
        self.water: dict[int, np.ndarray | None] = {}  # as each saw it at the last look
        self.jumps = 0  # of the steady frame

    @property
    def targets(self) -> list[Target]:
        return self._tracker.targets

    @property
    def eyes(self) -> list[Eye]:
        return list(self._eyes.values())

    @property
    def yaw(self) -> float:
        return self._steadiness.yaw

    def eye_of(self, target: Target) -> Eye:
        """For a target that is followed in a picture."""
        return self._eyes[target.camera]

    def name_of(self, target: Target) -> str:
        """Its camera's."""
        return self._cameras[target.camera].name

    def step(
        self, shots: Sequence[Shot | None], greys: Sequence[Grey | None], pose: Pose, time: float
    ) -> bool:
        """A camera without a grey picture is blind. Gives whether the detector looked."""
        self._open_eyes(greys, pose)
        followed = {
            n: [each for each in self.targets if each.camera == n and each.is_followed] for n in self._eyes
        }
        moves = [
            eye.flow.step(grey[0], np.reshape([target.box for target in followed[number]], (-1, 4)))
            for number, eye in self._eyes.items()
            if (grey := greys[number])
        ]
        if jump := self._steadiness.turn(self.eyes, [turn for turn, _ in moves], pose, time):
            self._tracker.turn(jump)
            self.jumps += 1
        for (number, eye), (_, shifts) in zip(self._eyes.items(), moves, strict=True):
            self._tracker.follow(followed[number], shifts, eye.view, time)

        is_eager = any(
            each.id is None and each.sights == 1 and each.score > self._threshold for each in self.targets
        )
        self._moved += max(
            (_speed(shifts) / eye.size[0] for eye, (_, shifts) in zip(self.eyes, moves, strict=True)),
            default=0,
        )
        if is_due := time - self._looked_at >= (
            _SOONEST if self._moved > _FAR_MOVED else _SOONER if is_eager else _LOOK_EVERY
        ):
            self._look({number: shot.image for number in self._eyes if (shot := shots[number])}, time)
            self._looked_at, self._moved = time, 0.0
        return is_due

    def _open_eyes(self, greys: Sequence[Grey | None], pose: Pose) -> None:
        for number, (camera, grey) in enumerate(zip(self._cameras, greys, strict=True)):
            if number in self._eyes and (not grey or grey[1] != self._eyes[number].size):
                del self._eyes[number]
                for target in self.targets:
                    target.is_followed &= target.camera != number
            if grey and number not in self._eyes:
                self._eyes[number] = Eye(camera, grey[1], grey[0])
            if grey and pose.lift is not None:
                height = (camera.height_m or 0) + pose.lift
                self._eyes[number].height = height if height > 1 else None

    def _look(self, images: dict[int, np.ndarray], time: float) -> None:
        if not images:
            self._tracker.forget(time)
            return
        is_new_second = int(time + 0.5) != int(self._looked_at + 0.5)
        self._detector.kinds = self._tells_kinds and is_new_second
        seen = {number: self._detector(image) for number, image in images.items()}
        self.water = {number: found.water for number, found in seen.items()}
        for number, image in images.items():
            self._eyes[number].look(image, seen[number], time)
        self._steadiness.settle(self.eyes)

        views = [self._eyes[n].view if n in self._eyes else None for n in range(len(self._cameras))]
        matched = self._tracker.match(sights := self._joined(seen), views, time)
        if closer := self._looked_closer(images, set(matched.values()), time):
            sights = self._joined(
                {n: found + closer[n] if n in closer else found for n, found in seen.items()}
            )
            matched = self._tracker.match(sights, views, time)
        widths = np.array([max(self._eyes[number].size) for number in sights.owners])
        self._tracker.update(sights, matched, widths, time)
        for number, eye in self._eyes.items():
            if eye.flow.support < 24 or is_new_second:
                eye.find_landmarks(
                    self.water[number],
                    [t.box for t in self.targets if t.camera == number and t.id and t.is_followed],
                )

    def _joined(self, seen: dict[int, Detections]) -> Sights:
        eyes = [self._eyes[number] for number in seen]
        sights = join_sights(
            [eye.camera for eye in eyes], [eye.view for eye in eyes], list(seen.values()), upright_spans
        )
        return self._tracker.distinct(sights._replace(owners=np.array(list(seen))[sights.owners]))

    def _looked_closer(
        self, images: dict[int, np.ndarray], seen: set[Target], time: float
    ) -> dict[int, Detections]:
        """For the small confirmed targets that the detector missed."""
        closer = {}
        for number, image in images.items():
            view = self._eyes[number].view
            missed = [each for each in self.targets if each.id and each.camera == number and each not in seen]
            missed = [
                each
                for each in sorted(missed, key=lambda t: -t.seen_at)
                if each.is_followed or each.place_in(view, time)
            ]
            boxes = np.reshape([each.box for each in missed], (-1, 4))
            if len(boxes := boxes[box_ops.sizes(boxes).max(axis=1) < _SMALL * max(view.lens.width, 1280)]):
                found = self._detector.look_for(image, boxes)
                if len(found := found[found.scores > 0.6 * self._threshold]):
                    closer[number] = replace(found, kinds=np.full(len(found), None, object))
        return closer


def _speed(shifts: np.ndarray) -> float:
    """Pixels a frame."""
    known = abs(shifts[~np.isnan(shifts[:, 0])])
    return float(known.max(axis=1).mean()) if len(known) else 0.0
