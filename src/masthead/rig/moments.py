"""The frames of several recordings, in step."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from masthead.errors import InputError
from masthead.imaging.contrast import is_blank
from masthead.media.sources import OnError, read_frames
from masthead.rig.file import Rig
from masthead.scene import Frame

_SLACK = 0.5  # seconds by which recordings may differ in length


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
    """Each frame of the first video, with the nearest in time of every other. Pictures give one moment.

    The videos are taken to have begun together.
    """
    followers = [_Follower(path) for path in paths]
    stills = [each for each in followers if each.frame.time is None]
    if len(stills) == len(followers):
        yield [each.frame for each in followers]
        return
    if stills:
        video = next(each for each in followers if each not in stills)
        raise InputError(
            f"{stills[0].frame.source} is a picture and {video.frame.source} a video; give one kind"
        )
    leader, *others = followers
    while True:
        time = leader.frame.time or 0
        yield [leader.frame, *(other.nearest(time) for other in others)]
        if not leader.advance():
            break
    for other in others:
        if other.lasts_past(time + _SLACK):
            raise _cut_short(leader.frame)


def _cut_short(last: Frame) -> InputError:
    return InputError(
        f"{last.source}: its frames stop at {last.time:.1f} s, before another camera's; the rest is not done"
    )


class _Follower:
    def __init__(self, path: Path) -> None:
        self._frames = read_frames(path)
        self.frame = next(self._frames)
        self._next = None if self.frame.time is None else next(self._frames, None)

    def advance(self) -> bool:
        if not self._next:
            return False
        self.frame, self._next = self._next, next(self._frames, None)
        return True

    def nearest(self, time: float) -> Frame:
        while self._next and (self._next.time or 0) - time < time - (self.frame.time or 0):
            self.advance()
        if not self._next and time - (self.frame.time or 0) > _SLACK:
            raise _cut_short(self.frame)
        return self.frame

    def lasts_past(self, time: float) -> bool:
        while (self.frame.time or 0) <= time:
            if not self.advance():
                return False
        return True
