"""What a voyage leaves in its folder: the log, MOT text for each camera, and perhaps annotated videos."""

import sqlite3
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

import numpy as np

from masthead.errors import InputError
from masthead.media.drawing import can_spell, draw_labelled
from masthead.media.encoding import video_writer
from masthead.scene import Shot
from masthead.scene.voyage import Alert, Moment, Track
from masthead.voyage.log import LogWriter
from masthead.voyage.recording import Recording


def log_voyage(recording: Recording, folder: str | Path, annotate: bool = False) -> Generator[Moment]:
    """Yields each moment as it is logged. One that is interrupted keeps all that it has."""
    folder, watched, stack = Path(folder), recording.watched(), ExitStack()
    if any(folder.glob("camera-*.mot.txt")) or any(folder.glob("camera-*.tracked.mp4")):
        raise InputError(f"{folder} holds an earlier voyage; choose another --out")
    if not (first := next(watched, None)):
        return
    classes = recording.detector.card.classes
    try:
        with closing(stack):
            log = stack.enter_context(closing(LogWriter(folder, recording.rig, classes)))
            log.note("sizes", [shot and shot.image.shape[1::-1] for shot in first[1]])
            log.note("guessed", recording.guessed)
            cameras = [
                _CameraFiles(folder / f"camera-{number}", camera.name, classes, annotate, stack)
                for number, camera in enumerate(recording.rig.cameras, 1)
            ]
            for moment, shots in chain([first], watched):
                log.add(moment, shots)
                for files, shot in zip(cameras, shots, strict=True):
                    if shot:
                        files.add(moment, shot)
                yield moment
            log.note("finished", True)
    except sqlite3.OperationalError as error:  # a full disk
        raise InputError(f"{folder}: the log cannot be written: {error}") from None


class _CameraFiles:
    def __init__(
        self, stem: Path, name: str, classes: tuple[str, ...], annotate: bool, stack: ExitStack
    ) -> None:
        self._stem, self._name, self._classes, self._annotate, self._stack = (
            stem,
            name,
            classes,
            annotate,
            stack,
        )
        self._text = stack.enter_context(stem.with_suffix(".mot.txt").open("x", buffering=1))
        self._write: Callable[[np.ndarray, float], None] | None = None

    def add(self, moment: Moment, shot: Shot) -> None:
        tracks = [track for track in moment.tracks if track.box and track.camera == self._name]
        self._text.write("".join(_mot_line(shot.index, track, self._classes) for track in tracks))
        if self._annotate:
            height, width = shot.image.shape[:2]
            self._write = self._write or self._stack.enter_context(
                video_writer(self._stem.with_suffix(".tracked.mp4"), width, height)
            )
            self._write(_drawn(shot.image, tracks, moment.alerts, self._name), moment.seconds)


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
