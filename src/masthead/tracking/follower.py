"""Following objects through the frames of a rig: when to look, and what to do in between."""

import copy
import math
from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from masthead.detection.aspect import unsqueezed
from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.geometry import boxes as box_ops
from masthead.rig.camera import Camera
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
        self._first_sizes: dict[int, tuple[int, int]] = {}  # in which the masks are drawn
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

    def looked_at(self, camera: int) -> float:
        return self._eyes[camera].looked_at if camera in self._eyes else -math.inf

    def name_of(self, target: Target) -> str:
        """Its camera's."""
        return self._cameras[target.camera].name

    def step(
        self,
        shots: Sequence[Shot | None],
        greys: Sequence[Grey | None],
        fresh: Container[int],
        pose: Pose,
        time: float,
        may_look: Container[int] | None = None,
    ) -> bool:
        """A camera without a grey picture is blind, and one that is not `fresh` repeats its last.

        Gives whether the detector looked, through the fresh ones or those that it `may_look` through.
        """
        self._open_eyes(greys, pose)
        eyes = {number: eye for number, eye in self._eyes.items() if number in fresh}
        followed = {n: [each for each in self.targets if each.camera == n and each.is_followed] for n in eyes}
        moves = {
            eye: eye.flow.step(grey[0], np.reshape([target.box for target in followed[number]], (-1, 4)))
            for number, eye in eyes.items()
            if (grey := greys[number])
        }
        if jump := self._steadiness.turn(
            self.eyes, {eye: move[0] for eye, move in moves.items()}, pose, time
        ):
            self._tracker.turn(jump)
            self.jumps += 1
        for number, eye in eyes.items():
            self._tracker.follow(followed[number], moves[eye][1], eye.view, time)
            eye.moved += _speed(moves[eye][1]) / eye.size[0]

        numbers = [n for n in self._eyes if n in (fresh if may_look is None else may_look)]
        if is_due := any(self.wants_look(number, time) for number in numbers):
            self._look({number: shot.image for number in numbers if (shot := shots[number])}, time)
        elif not self._eyes:
            self._tracker.forget(time)
        return is_due or not self._eyes

    def wants_look(self, camera: int, time: float) -> bool:
        if not (eye := self._eyes.get(camera)):
            return False
        is_eager = any(
            each.id is None and each.sights == 1 and each.score > self._threshold and each.camera == camera
            for each in self.targets
        )
        return time - eye.looked_at >= (
            _SOONEST if eye.moved > _FAR_MOVED else _SOONER if is_eager else _LOOK_EVERY
        )

    def _open_eyes(self, greys: Sequence[Grey | None], pose: Pose) -> None:
        for number, (camera, grey) in enumerate(zip(self._cameras, greys, strict=True)):
            if number in self._eyes and (not grey or grey[1] != self._eyes[number].size):
                del self._eyes[number]
                for target in self.targets:
                    target.is_followed &= target.camera != number
            if grey and number not in self._eyes:
                first_size = self._first_sizes.setdefault(number, grey[1])
                self._eyes[number] = Eye(camera.resized(first_size, grey[1]), grey[1], grey[0])
            if grey and pose.lift is not None:
                height = (camera.height_m or 0) + pose.lift
                self._eyes[number].height = height if height > 1 else None

    def _look(self, images: dict[int, np.ndarray], time: float) -> None:
        eyes = {number: self._eyes[number] for number in images}
        is_new_second = any(int(time + 0.5) != int(eye.looked_at + 0.5) for eye in eyes.values())
        self._detector.kinds = self._tells_kinds and is_new_second
        seen = {
            number: _with_kinds(unsqueezed(self._detector, images[number], eye.camera.pixel_aspect or 1))
            for number, eye in eyes.items()
        }
        for number, eye in eyes.items():
            eye.look(images[number], seen[number], time)
        self._steadiness.settle(list(eyes.values()), self.eyes)

        views = [self._eyes[n].view if n in self._eyes else None for n in range(len(self._cameras))]
        matched = self._tracker.match(sights := self._joined(seen), views, time)
        if closer := self._looked_closer(images, set(matched.values()), time):
            sights = self._joined(
                {n: found + closer[n] if n in closer else found for n, found in seen.items()}
            )
            matched = self._tracker.match(sights, views, time)
        widths = np.array([max(eyes[number].size) for number in sights.owners])
        self._tracker.update(sights, matched, widths, self._eyes.keys() - eyes, time)
        for number, eye in eyes.items():
            if eye.flow.support < 24 or is_new_second:
                eye.find_landmarks(
                    [t.box for t in self.targets if t.camera == number and t.id and t.is_followed]
                )

    def _joined(self, seen: dict[int, Detections]) -> Sights:
        """Without what another camera saw better at its own last look."""
        earlier = {n: eye.found for n, eye in self._eyes.items() if eye.found}
        everything = earlier | seen
        eyes = [self._eyes[number] for number in everything]
        sights = join_sights(
            [eye.camera for eye in eyes],
            [eye.view_then for eye in eyes],
            list(everything.values()),
            upright_spans,
        )
        sights = sights._replace(owners=np.array(list(everything))[sights.owners])
        return self._tracker.distinct(sights.only(np.isin(sights.owners, list(seen))))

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
                    closer[number] = _with_kinds(found)
        return closer


def _with_kinds(found: Detections) -> Detections:
    """So that looks which told them and looks which did not can be joined."""
    return replace(found, kinds=np.full(len(found), None, object)) if found.kinds is None else found


def _speed(shifts: np.ndarray) -> float:
    """Pixels a frame."""
    known = abs(shifts[~np.isnan(shifts[:, 0])])
    return float(known.max(axis=1).mean()) if len(known) else 0.0
