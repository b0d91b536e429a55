"""A voyage as it happens. Each camera's newest frame is taken in turn, and none is ever queued."""

import math
import re
import threading
import time
from collections import Counter
from collections.abc import Container, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.media.live import LiveCamera
from masthead.navigation.live import Instruments
from masthead.pod.cues import parse_subject
from masthead.rig.camera import is_stream
from masthead.rig.file import ADDRESS_HINT, Rig
from masthead.rig.links import Links
from masthead.scene import Shot
from masthead.scene.voyage import Alert, Moment
from masthead.voyage.relay import Relay
from masthead.voyage.watch import Watch

_USUAL_DELAY = 0.1  # seconds from a camera's lens to its frame's arrival
_UNESCAPED = re.compile(r"\w+://[^/?#]*[/?#].*@")  # a part of its password would be looked up as a host
_PULSE = 0.06  # the longest between two moments
_PROMPT, _LONGEST_REST = 0.025, 0.6  # a frame that has waited longer gets no look, unless one is so overdue
_FIRST_FRAMES = 6.0  # the longest wait for them


class Live:
    """Keeps watch with a rig of live cameras, and feeds its links: those of the rig, unless others are given.

    `follow` is what the pod is to look at, such as "radar:7". It ends after so many `seconds`, or at `stop`.
    With `must_see`, cameras that give nothing at first are an error, and not only blind.
    """

    def __init__(
        self,
        rig: Rig,
        links: Links | None = None,
        *,
        detector: Detector | None = None,
        guessed: bool = False,
        follow: str | None = None,
        seconds: float = math.inf,
        must_see: bool = False,
    ) -> None:
        if recorded := [camera.name for camera in rig.cameras if not camera.is_live]:
            raise InputError(
                f"camera {recorded[0]}: in a live rig, every source must be a stream or a device"
            )
        for name, source in (
            *((f"camera {c.name}", c.source) for c in rig.cameras),
            ("pod", rig.pod and rig.pod.source),
        ):
            if source and (not is_stream(source) or _UNESCAPED.match(source)):
                raise InputError(f"{name}: its source must be a device, or an address such as {ADDRESS_HINT}")
        if follow and not rig.pod:
            raise InputError("following needs a rig file with a [pod]")
        self.rig, self.guessed, self.detector = rig, guessed, detector or Detector()
        self.links = links or rig.links or Links()
        self.watch = Watch(rig, detector=self.detector, guessed=guessed, is_live=True)
        self.relay = Relay(self.links, self.watch, rig.pod.gimbal if rig.pod else None)
        self.epoch = time.time() - time.monotonic()
        first, last = self.links.target_numbers if self.links.plotter else (0, -1)
        self.instruments = Instruments(self.relay.ears, self.epoch, range(first, last + 1))
        self.cameras: list[LiveCamera] = []  # and last the pod's
        self.frames_done: Counter[int] = Counter()  # by each camera's number
        self.delay = _USUAL_DELAY if rig.delay_s is None else rig.delay_s
        self._seconds, self._must_see, self._has_news = seconds, must_see, threading.Event()
        self._taken: list[Shot | None] = []
        self._began = self._now = 0.0  # by time.monotonic(), and in seconds since then
        self._spotter = None
        if rig.pod:
            from masthead.links.gimbal import Gimbal
            from masthead.voyage.spotter import Spotter

            self.gimbal = Gimbal(self.relay.wires["gimbal"])
            self._spotter = Spotter(
                rig.pod, self.gimbal, self.detector, self.watch.namer, self.watch.naming_of
            )
            self.follow(follow)

    def follow(self, subject: str | None) -> None:
        """With None, the pod takes the unnamed vessels in turn."""
        if self._spotter:
            self._spotter.chosen = parse_subject(subject) if subject else None

    def stop(self) -> None:
        """From any thread, or a signal's handler."""
        self._seconds = -math.inf

    def moments(self) -> Iterator[Moment]:
        return (moment for moment, _ in self.watched())

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Until each camera has given a frame or a reason."""
        with ExitStack() as stack:
            sources = [str(each.source) for each in (*self.rig.cameras, self.rig.pod) if each]
            self.cameras = [
                stack.enter_context(closing(LiveCamera(each, self._has_news.set))) for each in sources
            ]
            stack.enter_context(closing(self.relay)).open()
            if self._spotter:
                stack.callback(self._spotter.close)
            deadline = time.monotonic() + _FIRST_FRAMES
            while (
                time.monotonic() < deadline
                and self._seconds > 0
                and not all(c.newest or c.fault for c in self.cameras)
            ):
                time.sleep(_PULSE)
            yield

    def watched(self) -> Generator[tuple[Moment, list[Shot | None]]]:
        with self.connected():
            if self._must_see and self._seconds > 0 and not any(camera.newest for camera in self.cameras):
                raise InputError(
                    f"the camera gives no picture: {self.cameras[0].fault or 'it does not answer'}"
                )
            for shot in filter(None, (camera.newest for camera in self.cameras)):
                self.detector(shot.image)  # its first look is slow
            self._began, self._taken = time.monotonic(), [camera.newest for camera in self.cameras]
            self.watch.start = self.epoch + self._began - self.delay
            while time.monotonic() - self._began < self._seconds:
                yield from self._round()

    def _round(self) -> Iterator[tuple[Moment, list[Shot | None]]]:
        """Each new frame moves the tracks, which are sent at once. The detector then looks at one."""
        for number in self._turns() or [-1]:
            newest = [camera.newest for camera in self.cameras]
            self._taken = [new if n == number else new and self._taken[n] for n, new in enumerate(newest)]
            came_at = shot.time if number >= 0 and (shot := self._taken[number]) else time.monotonic()
            self.frames_done[number] += 1
            yield self._moment(came_at, number, may_look=())
        follower, is_prompt = self.watch.follower, time.monotonic() - came_at < _PROMPT
        is_overdue = self._now - follower.looked_at(number) > _LONGEST_REST
        if (is_prompt or is_overdue) and follower.wants_look(number, self._now):
            yield self._moment(came_at, -1, may_look=[number])

    def _turns(self) -> list[int]:
        """The cameras with a new frame, once there is one or a pulse has passed.

        The last is the one that has gone longest without the detector's look.
        """
        deadline = time.monotonic() + _PULSE
        while True:
            self._has_news.clear()
            waiting = [
                n for n, camera in enumerate(self.cameras) if camera.newest not in (None, self._taken[n])
            ]
            if waiting or not self._has_news.wait(deadline - time.monotonic()):
                return sorted(
                    waiting, key=lambda n: (n < len(self.rig.cameras), -self.watch.follower.looked_at(n))
                )

    def _moment(self, came_at: float, new: int, may_look: Container[int]) -> tuple[Moment, list[Shot | None]]:
        """`new` is the camera whose frame has just been taken."""
        count, now, taken = len(self.rig.cameras), time.monotonic(), self._taken
        self._now = max(self._now + 1e-4, came_at - self._began)
        if self.instruments.ears:
            self.instruments.catch_up(self.epoch + now)
            self.watch.logbook = self.instruments.logbook
        causes = {n: camera.fault for n, camera in enumerate(self.cameras) if not taken[n]}
        causes |= {
            n: cause for n, shot in enumerate(taken[:count]) if shot and (cause := self._misfit(n, shot))
        }
        shots = [None if n in causes else shot for n, shot in enumerate(taken[:count])]
        moment = self.watch.update(self._now, shots, self._faults(causes, now), may_look)
        self.relay.tell(moment)
        moment = replace(moment, age=time.monotonic() - came_at)
        if self._spotter:
            self._spotter.step(
                moment, self.instruments.contacts, taken[new] if new == count else None, self._now
            )
            moment = replace(moment, pod=self._spotter.record(self._now))
        return moment, shots

    def _misfit(self, number: int, shot: Shot) -> str | None:
        """Why its pictures cannot be used, as when they come back in another shape than the lens has."""
        camera = self.rig.cameras[number]
        try:
            if camera.intrinsics:
                camera.view(*shot.size)
        except InputError as error:
            return str(error).removeprefix(f"camera {camera.name}: ")
        return None

    def _faults(self, causes: dict[int, str | None], now: float) -> Iterator[Alert]:
        for number, cause in causes.items():
            if number == len(self.rig.cameras):
                yield Alert("pod-blind", f"The pod gives no picture: {cause or 'it has stalled'}")
            elif cause:
                name = self.rig.cameras[number].name
                yield Alert("camera-blind", f"Camera {name} gives no picture: {cause}", camera=name)
        yield from self.relay.faults()
        for number, ear in enumerate(self.instruments.ears, 1):
            if fault := ear.fault(now):
                yield Alert(f"nav-{number}-down", f"No nav-{number}: {fault} ({ear.wire.address})")
        yield from self._spotter.news() if self._spotter else ()
