"""What a voyage leaves in its folder: the log, MOT text for each camera, and perhaps annotated videos."""

import sqlite3
from collections.abc import Callable, Generator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import numpy as np

from masthead.errors import InputError
from masthead.media.drawing import can_spell, draw_labelled
from masthead.media.encoding import video_writer
from masthead.scene.voyage import Moment, Track
from masthead.voyage.log import LogWriter
from masthead.voyage.recording import Recording


def log_voyage(recording: Recording, folder: str | Path, annotate: bool = False) -> Generator[Moment]:
    """Yields each moment as it is logged."""
    folder, names, classes = (
        Path(folder),
        [c.name for c in recording.rig.cameras],
        recording.detector.card.classes,
    )
    stems = [folder / f"camera-{number}" for number in range(1, len(names) + 1)]
    suffixes = [".mot.txt", ".tracked.mp4"][: 1 + annotate]
    if any(stem.with_suffix(suffix).exists() for stem in stems for suffix in suffixes):
        raise InputError(f"{folder} holds an earlier voyage; choose another --out")
    watched, is_finished = recording.watched(), False
    if not (first := next(watched, None)):
        return
    try:
        with ExitStack() as stack:
            log = LogWriter(folder, recording.rig, classes)
            stack.callback(lambda: log.close(is_finished))
            log.note("sizes", [shot and shot.image.shape[1::-1] for shot in first[1]])
            log.note("guessed", recording.guessed)
            texts = [
                stack.enter_context(stem.with_suffix(suffixes[0]).open("x", buffering=1)) for stem in stems
            ]
            videos: dict[int, Callable[[np.ndarray, float], None]] = {}
            for moment, shots in chain([first], watched):
                log.add(moment, shots)
                for number, shot in ((number, shot) for number, shot in enumerate(shots) if shot):
                    tracks = [track for track in moment.tracks if track.box and track.camera == names[number]]
                    texts[number].write("".join(_mot_line(shot.index, track, classes) for track in tracks))
                    if annotate and number not in videos:
                        writer = video_writer(
                            stems[number].with_suffix(suffixes[1]), *shot.image.shape[1::-1]
                        )
                        videos[number] = stack.enter_context(writer)
                    if annotate:
                        videos[number](_drawn(shot.image, tracks, moment), moment.seconds)
                yield moment
            is_finished = True
    except sqlite3.OperationalError as error:  # a full disk
        raise InputError(f"{folder}: the log cannot be written: {error}") from None


def _mot_line(index: int, track: Track, classes: tuple[str, ...]) -> str:
    """Frames, pixels and classes count from 1."""
    x1, y1, x2, y2 = track.box or ()
    box = f"{x1 + 1:.2f},{y1 + 1:.2f},{x2 - x1:.2f},{y2 - y1:.2f}"
    return f"{index + 1},{track.id},{box},{track.score:.3f},{classes.index(track.label) + 1},-1,-1\n"


def _drawn(image: np.ndarray, tracks: list[Track], moment: Moment) -> np.ndarray:
    def caption(track: Track) -> str:
        name = next((text for text in (track.name, track.label) if text and can_spell(text)), "")
        alerts = [alert.kind.upper() for alert in moment.alerts if alert.track == track.id]
        return " ".join([str(track.id), name, *([f"{track.range:.0f} m"] if track.range else []), *alerts])

    return draw_labelled(
        image,
        [track.box or () for track in tracks],
        list(map(caption, tracks)),
        [track.id for track in tracks],
    )
