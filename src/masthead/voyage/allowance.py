"""Keeping a voyage's folder within its room on the disk."""

import math
import shutil
from collections.abc import Callable
from pathlib import Path

from masthead.scene.voyage import Alert, Moment
from masthead.voyage.log import FILE, LogWriter

_EVERY = 0.5  # seconds of the voyage
_RESERVE = 200e6  # bytes of the disk that are left to others
_JOURNAL = 5e6  # and that SQLite's takes
_LEAST = 3e6  # that the log keeps, whatever the disk has


class Allowance:
    """Once the files beside the log take half the room, they end. The log then drops its oldest to fit.

    The room is `most` bytes, and no more than the disk has if it `minds_disk`.
    """

    def __init__(
        self,
        folder: Path,
        most: float | None,
        minds_disk: bool,
        log: LogWriter,
        end_extras: Callable[[], None],
    ) -> None:
        self._folder, self._most, self._minds_disk = folder, most or math.inf, minds_disk
        self._log, self._end_extras, self._checked_at = log, end_extras, -math.inf
        self._dropped: dict[str, float] = {}

    def keep(self, moment: Moment) -> list[Alert]:
        """Gives an alert for each kind of thing that was dropped."""
        if moment.seconds - self._checked_at >= _EVERY and (self._minds_disk or self._most < math.inf):
            self._checked_at, before = moment.seconds, dict(self._dropped)
            self._make_room(moment.seconds)
            if self._dropped != before:
                self._log.note("dropped", self._dropped)
        return [
            Alert(
                f"{what}-full",
                f"Out of disk room: video, MOT and MCAP end at {seconds:.0f} s"
                if what == "files"
                else f"Out of disk room: the oldest {what} are being dropped",
            )
            for what, seconds in self._dropped.items()
        ]

    def _make_room(self, seconds: float) -> None:
        sizes = {path.name: path.stat().st_size for path in self._folder.iterdir()}
        extras = sum(size for name, size in sizes.items() if not name.startswith(FILE))
        free = shutil.disk_usage(self._folder).free - _RESERVE if self._minds_disk else math.inf
        room = min(self._most, sum(sizes.values()) + max(free, 0)) - _JOURNAL
        if extras and "files" not in self._dropped and extras > min(room / 2, room - self._log.size):
            self._end_extras()
            self._dropped["files"] = seconds
        for _ in range(4):  # a little at a time, so that the lookout does not wait
            if self._log.size > max(room - extras, _LEAST) and (dropped := self._log.drop_oldest()):
                self._dropped[dropped[0]] = dropped[1]
