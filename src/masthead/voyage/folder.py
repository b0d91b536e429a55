"""What a voyage leaves in its folder: the log, MOT text, and perhaps annotated videos and MCAP."""

import sqlite3
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from masthead.errors import InputError
from masthead.media.drawing import can_spell, draw_labelled
from masthead.media.encoding import video_writer
from masthead.scene import Shot
from masthead.scene.voyage import Alert, Moment, Track
from masthead.voyage.allowance import Allowance
from masthead.voyage.live import Live
from masthead.voyage.log import FILE, LogWriter
from masthead.voyage.recording import Recording

_BAG = "voyage.mcap"


def log_voyage(
    voyage: Recording | Live,
    folder: str | Path,
    annotate: bool = False,
    max_bytes: float | None = None,
    mission: dict[str, Any] | None = None,
    craft: str | None = None,
) -> Generator[Moment]:
    """Yields each moment as it is logged. One that is interrupted keeps all that it has.

    The folder stays under `max_bytes`, and a live one also within its disk, as `Allowance` tells.
    `mission` is GeoJSON. It and the name of the `craft` are kept for reports.
    """
    folder, stack, is_live = Path(folder), ExitStack(), voyage.rig.is_live
    if any(any(folder.glob(name)) for name in (FILE, _BAG, "camera-*.mot.txt", "camera-*.tracked.mp4")):
        raise InputError(f"{folder} holds an earlier voyage; choose another --out")
    try:
        with closing(stack):
            watched = stack.enter_context(closing(voyage.watched()))
            if not (first := next(watched, None)):
                return
            log = stack.enter_context(closing(LogWriter(folder, voyage.rig, voyage.detector.card.classes)))
            log.note("sizes", [shot and shot.size for shot in first[1]])
            log.note("guessed", voyage.guessed)
            log.note("mission", mission)
            log.note("craft", craft)
            extras = stack.enter_context(closing(_Extras(folder, voyage, annotate)))
            allowance = Allowance(folder, max_bytes, is_live, log, extras.close)
            for moment, shots in chain([first], watched):
                voyage.watch.standing_faults = allowance.keep(moment)
                log.add(moment, shots, voyage.watch.views)
                extras.add(moment, shots)
                yield moment
            log.note("finished", not (isinstance(voyage, Recording) and voyage.is_damaged))
    except sqlite3.OperationalError as error:  # a full disk
        raise InputError(f"{folder}: the log cannot be written: {error}") from None


def dated_folder(within: Path) -> Path:
    """One that does not exist, even where the clock starts at the same time after each boot."""
    name = f"{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}"
    folders = (within / (f"{name}-{n}" if n > 1 else name) for n in count(1))
    return next(folder for folder in folders if not folder.exists())


class _Extras:
    """The files beside the log. MOT text numbers the frames of a video, so live cameras have none."""

    def __init__(self, folder: Path, voyage: Recording | Live, annotate: bool) -> None:
        self._folder, self._voyage, self._annotate, self._stack = folder, voyage, annotate, ExitStack()
        self._names, self._is_open = [camera.name for camera in voyage.rig.cameras], True
        self._texts = [
            self._stack.enter_context((folder / f"camera-{number + 1}.mot.txt").open("x", buffering=1))
            for number in range(0 if voyage.rig.is_live else len(self._names))
        ]
        self._videos: dict[int, Callable[[np.ndarray, float], None]] = {}
        self._shots: dict[int, Shot] = {}
        self._stated: object = None
        self._bag = None
        if voyage.links.mcap:
            from masthead.links.ros import Bag

            self._bag = self._stack.enter_context(closing(Bag(folder / _BAG)))

    def add(self, moment: Moment, shots: Sequence[Shot | None]) -> None:
        for number, shot in enumerate(shots if self._is_open else ()):
            if shot and shot is not self._shots.get(number):
                self._shots[number] = shot
                self._add_frame(moment, number, shot)
            if self._bag and (found := self._voyage.watch.found_by(self._names[number])) is not None:
                self._bag.add_detections(moment, number + 1, found)
        if self._is_open and self._bag and (state := (int(moment.seconds), moment.outline)) != self._stated:
            self._stated = state
            self._bag.add_state(moment)

    def _add_frame(self, moment: Moment, number: int, shot: Shot) -> None:
        name, classes = self._names[number], self._voyage.detector.card.classes
        tracks = [track for track in moment.tracks if track.box and track.camera == name]
        if self._texts:
            self._texts[number].write("".join(_mot_line(shot.index, track, classes) for track in tracks))
        if self._bag:
            self._bag.add_tracks(moment, number + 1, tracks)
        if self._annotate:
            if number not in self._videos:
                path = self._folder / f"camera-{number + 1}.tracked.mp4"
                aspect = self._voyage.rig.cameras[number].pixel_aspect or 1
                self._videos[number] = self._stack.enter_context(
                    video_writer(path, *shot.size, as_it_goes=True, pixel_aspect=aspect)
                )
            self._videos[number](_drawn(shot.image, tracks, moment.alerts, name), moment.seconds)

    def close(self) -> None:
        self._is_open = False
        self._stack.close()


def _mot_line(index: int, track: Track, classes: tuple[str, ...]) -> str:
    """Frames, pixels and classes count from 1."""
    x1, y1, x2, y2 = track.box or ()
    box = f"{x1 + 1:.2f},{y1 + 1:.2f},{x2 - x1:.2f},{y2 - y1:.2f}"
    return f"{index + 1},{track.id},{box},{track.score:.3f},{classes.index(track.label) + 1},-1,-1\n"


def _drawn(image: np.ndarray, tracks: list[Track], alerts: list[Alert], camera: str) -> np.ndarray:
    def caption(track: Track) -> str:
        name = next((text for text in (track.name, track.label) if text and can_spell(text)), "")
        kinds = [alert.kind.upper() for alert in alerts if alert.track == track.id]
        return " ".join([str(track.id), name, *([f"{track.range:.0f} m"] if track.range else []), *kinds])

    rows = [(track.box or (), caption(track), track.id) for track in tracks]
    if own := [
        alert.kind.upper() for alert in alerts if alert.track is None and alert.camera in (None, camera)
    ]:
        rows.append(((3, 3, image.shape[1] - 4, image.shape[0] - 4), " ".join(own), 2))
    return draw_labelled(image, *zip(*rows, strict=True)) if rows else image
