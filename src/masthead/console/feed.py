"""Live pictures, made only for those who ask, and only as often as a small share of the time allows."""

import time
import traceback
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Condition

import numpy as np

from masthead.console.pictures import Panorama, Record, camera_picture
from masthead.rig.camera import Camera
from masthead.scene import Shot
from masthead.scene.voyage import Moment

PANORAMA = -1  # the other views are the cameras' numbers
_LEAST_GAP, _MOST_GAP = 0.2, 1.0  # seconds between pictures
_SHARE = 0.06  # of one core
_WANTED_FOR, _LONGEST_WAIT, _STALE = 1.5, 0.4, 1.5


class Feed:
    """All viewers share one picture of each view, and none is queued: a slow one only misses some."""

    def __init__(self, cameras: Sequence[Camera]) -> None:
        self._cameras, self._panorama = cameras, Panorama(cameras)
        self._painter, self._news = ThreadPoolExecutor(1), Condition()
        self._asked_at = dict.fromkeys(range(PANORAMA, len(cameras)), -np.inf)
        self._pictures: dict[int, Record] = {}
        self._due = 0.0

    def offer(self, moment: Moment, shots: Sequence[Shot | None]) -> None:
        """From the lookout's thread, since a camera's colours can be worked out by one thread only."""
        if (now := time.monotonic()) < self._due:
            return
        if views := [view for view, at in self._asked_at.items() if now - at < _WANTED_FOR]:
            self._due, began = np.inf, time.thread_time()
            images = [s.image if s and {n, PANORAMA} & {*views} else None for n, s in enumerate(shots)]
            self._painter.submit(self._paint, views, moment, images, now, time.thread_time() - began)

    def picture(self, view: int | None, had: float) -> Record | None:
        """One that is fresh, and whose `stamp` is not `had`; or None, once it has waited a while."""

        def newer() -> Record | None:
            picture = None if view is None else self._pictures.get(view)
            return picture if picture and picture["stamp"] != had and _age(picture) < _STALE else None

        if view in self._asked_at:
            self._asked_at[view] = time.monotonic()
        with self._news:
            picture = self._news.wait_for(newer, _LONGEST_WAIT)
        return picture and picture | {"age_s": _age(picture)}

    def _paint(
        self, views: list[int], moment: Moment, images: list[np.ndarray | None], stamp: float, spent: float
    ) -> None:
        began, tracks, pictures = time.thread_time(), [track.record() for track in moment.tracks], {}
        try:
            for view in views:
                if view == PANORAMA:
                    pictures[view] = self._panorama.picture(images, tracks)
                elif (image := images[view]) is not None:
                    pictures[view] = camera_picture(image, self._cameras[view].name, tracks)
        except Exception:  # the page then says that it has no picture, and the lookout goes on
            traceback.print_exc()
        with self._news:
            self._pictures = {view: picture | {"stamp": stamp} for view, picture in pictures.items()}
            self._news.notify_all()
        self._due = stamp + min(max((spent + time.thread_time() - began) / _SHARE, _LEAST_GAP), _MOST_GAP)


def _age(picture: Record) -> float:
    return time.monotonic() - picture["stamp"]
