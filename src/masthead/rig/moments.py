"""The frames of several recordings, in step."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from masthead.errors import InputError
from masthead.imaging.contrast import is_blank
from masthead.media.sources import OnError, read_frames
from masthead.rig.file import Rig
from masthead.scene import Frame, Shot

_SLACK = 0.5  # seconds for which a frame stands in for a missing one


def files_of(rig: Rig) -> list[Path]:
    for camera in rig.cameras:
        if not camera.source or camera.is_live:  # a stream's address may hold a password
            raise InputError(f"camera {camera.name}: its source must be a picture or a video file")
    return [Path(str(camera.source)) for camera in rig.cameras]


def blind_cameras(rig: Rig, images: Iterable[np.ndarray]) -> tuple[str, ...]:
    return tuple(camera.name for camera, image in zip(rig.cameras, images, strict=True) if is_blank(image))


def watched_moments(rig: Rig, on_error: OnError) -> Iterator[list[Frame]]:
    """The rig's recordings. A camera goes to `on_error` the first time that it is blind."""
    reported = set()
    for frames in read_moments(files_of(rig)):
        for name in blind_cameras(rig, (frame.image for frame in frames)):
            if name not in reported:
                reported.add(name)
                since = "" if frames[0].time is None else f" at {frames[0].time:.1f} s"
                on_error(InputError(f"camera {name} is blind{since}: its picture is blank"))
        yield frames


def read_moments(paths: Sequence[Path]) -> Iterator[list[Frame]]:
    """A frame of every file at each moment, until one ends. Pictures give one moment."""
    streams = [read_frames(path) for path in paths]
    latest = [next(stream) for stream in streams]
    stills, videos = (
        [frame.source for frame in latest if (frame.time is None) == kind] for kind in (True, False)
    )
    if stills and videos:
        raise InputError(f"{stills[0]} is a picture and {videos[0]} a video; give one kind")
    if stills:
        yield latest
        return
    for _, frames in in_step([chain([first], rest) for first, rest in zip(latest, streams, strict=True)]):
        latest = [frame or last for frame, last in zip(frames, latest, strict=True)]
        if None in frames:
            last = latest[frames.index(None)]
            raise InputError(
                f"{last.source}: its frames stop at {last.time:.1f} s, before the others'; so does this"
            )
        yield latest


def in_step[Timed: (Frame, Shot)](
    streams: Sequence[Iterator[Timed]],
) -> Iterator[tuple[float, list[Timed | None]]]:
    """The time of each frame of the first stream, and the nearest frame of each, or None if none is near.

    The streams are taken to have begun together. While the first is silent, the next sets the pace.
    """
    followers, time = [_Follower(stream) for stream in streams], -math.inf
    while (soonest := min(due := [follower.next_after(time) for follower in followers])) < math.inf:
        leader = next(number for number, each in enumerate(due) if each <= soonest + _SLACK)
        if leader and due[0] == math.inf and due[leader] < followers[0].time + _SLACK:  # they end together
            time = due[leader]
            continue
        time = due[leader]
        yield time, [follower.nearest(time) for follower in followers]


class _Follower[Timed: (Frame, Shot)]:
    def __init__(self, stream: Iterator[Timed]) -> None:
        self._stream: Iterator[Timed] = stream
        self._frame: Timed | None = None
        self._next: Timed | None = next(stream, None)
        self.time = -math.inf  # of the frame that it is at

    def next_after(self, time: float) -> float:
        while self._next_time <= time:
            self._advance()
        return self._next_time

    def nearest(self, time: float) -> Timed | None:
        while self._next_time <= time:
            self._advance()
        frame, apart = min(
            (self._frame, time - self.time), (self._next, self._next_time - time), key=lambda pair: pair[1]
        )
        return frame if apart <= _SLACK else None

    @property
    def _next_time(self) -> float:
        return (self._next.time or 0) if self._next else math.inf

    def _advance(self) -> None:
        self._frame, self.time, self._next = self._next, self._next_time, next(self._stream, None)
