"""A voyage on record: a rig's videos or a bare one, with the log of its instruments."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from itertools import islice
from pathlib import Path

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.geometry.earth import Place
from masthead.media.sources import OnError
from masthead.media.video import count_frames, duration, longest_duration, read_shots, start_time
from masthead.navigation.files import read_logbook
from masthead.navigation.logbook import Logbook
from masthead.rig.bare import rig_for
from masthead.rig.file import is_rig_file
from masthead.rig.links import Links
from masthead.rig.moments import files_of, in_step
from masthead.scene import Shot
from masthead.scene.voyage import Moment, iso_time
from masthead.text import posix_time
from masthead.voyage.relay import Relay
from masthead.voyage.watch import Watch


class Recording:
    """`source` is a rig file or a video. `hfov_deg`, `height_m` and `heading_deg` stand in for a rig file.

    A damaged video is blind from there on and goes to `on_error`, or else is raised at the end.
    """

    def __init__(
        self,
        source: str | Path,
        nav: str | Path | None = None,
        start: str | datetime | None = None,
        *,
        hfov_deg: float | None = None,
        height_m: float | None = None,
        position: Place | None = None,
        heading_deg: float | None = None,
        detector: Detector | None = None,
        on_error: OnError | None = None,
        links: Links | None = None,
    ) -> None:
        self.rig, self.guessed = rig_for(Path(source), hfov_deg, height_m, position, heading_deg)
        self.links = links or Links()  # never the rig's: a plotter would take old targets for present ones
        self.files, self.detector, self._on_error = files_of(self.rig), detector or Detector(), on_error
        for file in self.files:
            if not file.is_file():
                raise InputError(f"{file}: no such video")
            if (
                count_frames(file) < 2
                and duration(file) < 0.2
                and next(islice(read_shots(file), 1, None), None) is None
            ):
                raise InputError(f"{file}: one picture is no voyage; `masthead detect` looks at it")
        self.expected_frames, self.is_damaged = count_frames(self.files[0]), False
        self.logbook, self.start = lined_up(self.files, nav, start)
        if self.logbook and self.logbook.follows_video and not is_rig_file(Path(source)):
            self.rig = self.rig.with_camera(0, tilt_doubt_deg=0.7)  # a gimbal tells the camera's own tilt

    def shots(self) -> Iterator[tuple[float, list[Shot | None]]]:
        """The seconds of each moment, and each camera's frame."""
        failures: list[InputError] = []

        def until_damaged(file: Path) -> Iterator[Shot]:
            try:
                yield from read_shots(file)
            except InputError as error:
                self.is_damaged = True
                (self._on_error or failures.append)(error)

        yield from in_step([until_damaged(file) for file in self.files])
        if failures:
            raise failures[0]

    def watched(self) -> Generator[tuple[Moment, list[Shot | None]]]:
        self.watch = Watch(self.rig, self.logbook, self.start, detector=self.detector, guessed=self.guessed)
        with closing(Relay(self.links, self.watch)) as relay:
            relay.open()
            for seconds, shots in self.shots():
                relay.tell(moment := self.watch.update(seconds, shots, relay.faults()))
                yield moment, shots

    def moments(self) -> Iterator[Moment]:
        return (moment for moment, _ in self.watched())


def lined_up(
    videos: Sequence[Path], nav: str | Path | None, start: str | datetime | None
) -> tuple[Logbook | None, float | None]:
    """The log, and the POSIX time of the videos' first frame. A log that misses the first is refused."""
    video = videos[0]
    began = _posix(start) if start else start_time(video)
    logbook = read_logbook(nav, began, began and began + max(map(longest_duration, videos))) if nav else None
    if logbook and not logbook.follows_video:
        span = logbook.span
        runs = f", which runs from {iso_time(span[0])} to {iso_time(span[1])}" if span else ""
        if began is None:
            runs = runs if span and span[0] > 1e8 else ""  # it has no dates
            raise InputError(
                f"{video} does not say when it began; give --start, to line it up with {nav}{runs}"
            )
        if span and not span[0] - duration(video) <= began <= span[1]:
            raise InputError(
                f"{video} begins at {iso_time(began)} by {'--start' if start else 'its metadata'}, and misses"
                f" {nav}{runs}; give the right --start, with its time zone"
            )
    return logbook, began


def _posix(start: str | datetime) -> float:
    try:
        return posix_time(str(start))
    except ValueError, OverflowError:
        raise InputError(
            f"the start must be in ISO 8601, such as 2027-01-04T12:00:00+08:00, not {start!r}"
        ) from None
