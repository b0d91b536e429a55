"""The folder of annotated copies that a detection run leaves."""

import json
import os
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from masthead.files import written_aside
from masthead.media.drawing import draw_detections
from masthead.media.pictures import write_picture
from masthead.media.sources import OUTPUT_MARKS
from masthead.scene import Detections, Frame

_MAX_JPEG_SIDE = 65_500
_MAX_STEM_BYTES = 220  # leaves room for the marks within the 255 of a file name


class AnnotatedCopies(ExitStack):
    """`a.png` leaves `a.detected.jpg`, `b.avi` leaves `b.detected.mp4`, and each a `.detected.jsonl`."""

    def __init__(self, folder: Path, mark: str = OUTPUT_MARKS[0]) -> None:
        super().__init__()
        self._folder, self._mark = folder, mark
        self._uses: Counter[str] = Counter()
        self._had_copy = False

    def add(self, name: Path, frame: Frame, found: Detections, record: dict[str, Any] | None = None) -> None:
        """Frames of one source come together and in order. `name` is its path inside the folder."""
        if frame.index == 0:
            self._begin(name, frame)
        print(json.dumps(record or frame.record(found)), file=self._records)
        image = draw_detections(frame.image, found)
        if frame.time is None:
            self._save_picture(image, page=f".page{frame.index + 1}" if frame.index else "")
        else:
            self._write_frame(image, frame.time)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        """An interrupted video keeps its frames so far. After any other failure, the earlier copy stays."""
        was_interrupted = kind is KeyboardInterrupt or (kind is GeneratorExit and not self._had_copy)
        super().__exit__(*((None, None, None) if was_interrupted else (kind, error, traceback)))

    def _begin(self, name: Path, frame: Frame) -> None:
        self.close()
        self._stem = self._free_stem(name, frame.source)
        self._had_copy = self._path(".jsonl").exists()
        aside = self.enter_context(written_aside(self._path(".jsonl"), durable=False))
        self._records = self.enter_context(aside.open("w"))
        if frame.time is not None:
            from masthead.media.encoding import video_writer  # loading FFmpeg would slow a run on stills

            self._write_frame = self.enter_context(
                video_writer(self._path(".mp4"), *frame.image.shape[1::-1], pixel_aspect=frame.pixel_aspect)
            )

    def _save_picture(self, image: np.ndarray, page: str) -> None:
        suffix = ".jpg" if max(image.shape) <= _MAX_JPEG_SIDE else ".png"
        write_picture(self._path(suffix, page), image, quality=90)

    def _path(self, suffix: str, page: str = "") -> Path:
        return self._folder / f"{self._stem}{page}{self._mark}{suffix}"

    def _free_stem(self, name: Path, source: str) -> str:
        """Number a name that another source has taken, now or earlier, on a disk that ignores case too."""
        short = os.fsencode(name.stem)[:_MAX_STEM_BYTES]
        first = stem = str(
            name.with_name(name.stem if len(short) < _MAX_STEM_BYTES else short.decode(errors="ignore"))
        )
        while self._uses[stem.casefold()] or self._is_of_another(stem, source):
            self._uses[first.casefold()] = number = max(1, self._uses[first.casefold()]) + 1
            stem = f"{first}-{number}"
        self._uses[stem.casefold()] = 1
        return stem

    def _is_of_another(self, stem: str, source: str) -> bool:
        try:
            with (self._folder / f"{stem}{self._mark}.jsonl").open() as records:
                return os.path.realpath(json.loads(records.readline())["source"]) != os.path.realpath(source)
        except OSError, ValueError, KeyError, TypeError:
            return False
