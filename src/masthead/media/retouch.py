"""Writing a changed copy of each picture and video in a file or folder."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from masthead.errors import InputError
from masthead.files import file_key
from masthead.media.pictures import WRITTEN_SUFFIXES, write_picture
from masthead.media.sources import OnError, Source, find_sources, read_frames
from masthead.overlap import map_ahead
from masthead.scene import Frame

type Retouch = Callable[[np.ndarray, float], np.ndarray]  # of a frame and its time
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mkv", ".mov")


class Copies:
    """A file's copy is `out`, or lies in it if that is a folder. A folder is mirrored in `out`."""

    def __init__(self, path: Path, out: Path, on_error: OnError, replace: bool = False) -> None:
        self._out, self._on_error, self._may_replace = out, on_error, replace
        if path.is_dir() and not out.is_dir() and out.suffix.lower() in WRITTEN_SUFFIXES + VIDEO_SUFFIXES:
            raise InputError(f"{out}: the copies of a folder need a folder as --out")
        self._is_into_folder = path.is_dir() or out.is_dir() or not out.suffix
        self.sources = find_sources([path], on_error)
        if path.is_dir() and path.resolve() in out.resolve().parents:  # pass over the copies of a run before
            self.sources = [s for s in self.sources if out.resolve() not in s.path.resolve().parents]
        self._taken = {file_key(source.path) for source in self.sources}

    def write(self, new_retouch: Callable[[], Retouch]) -> Iterator[Frame]:
        """Yields each frame that is done. Every video and still gets a retouch of its own."""
        for source in self.sources:
            with source.reporting(self._on_error):
                frames = read_frames(source.path)
                first = next(frames)
                write = self._write_stills if first.time is None else self._write_video
                yield from write(source, chain([first], frames), new_retouch)

    def _write_stills(
        self, source: Source, frames: Iterator[Frame], new: Callable[[], Retouch]
    ) -> Iterator[Frame]:
        for frame in frames:
            page = f".page{frame.index + 1}" if frame.index else ""
            write_picture(self._target(source, WRITTEN_SUFFIXES, page), new()(frame.image, 0))
            yield frame

    def _write_video(
        self, source: Source, frames: Iterator[Frame], new: Callable[[], Retouch]
    ) -> Iterator[Frame]:
        retouch = new()
        done = map_ahead(lambda f: replace(f, image=retouch(f.image, f.time or 0)), frames, threads=1)
        yield from write_video(self._target(source, VIDEO_SUFFIXES), done)

    def _target(self, source: Source, suffixes: tuple[str, ...], page: str = "") -> Path:
        target = self._out / source.name if self._is_into_folder else self._out
        if target.suffix.lower() not in suffixes:
            if not self._is_into_folder:
                raise InputError(
                    f"{target}: a copy of {source.path} must end in one of {', '.join(suffixes)}"
                )
            target = target.with_name(target.name + suffixes[0])
        target = target.with_stem(target.stem + page)
        refuse_to_replace(target, self._taken, self._may_replace)
        self._taken.add(file_key(target))
        return target


def refuse_to_replace(target: Path, taken: Collection[str], may_replace: bool) -> None:
    """`taken` holds the keys of files that are never to be written over."""
    if file_key(target) in taken:
        raise InputError(f"{target}: it would replace an original or another copy; choose another --out")
    if not may_replace and target.is_file() and target.stat().st_size:
        raise InputError(f"{target} exists; choose another name, or give --replace")


def write_video(path: Path, frames: Iterator[Frame]) -> Iterator[Frame]:
    """Yields each frame that is written. Those before a damaged one are kept."""
    from masthead.media.encoding import video_writer  # loading FFmpeg would slow a run on stills

    first, ending = next(frames), None
    height, width = first.image.shape[:2]
    with video_writer(path, width, height, fine=True, pixel_aspect=first.pixel_aspect) as write:
        try:
            for frame in chain([first], frames):
                write(frame.image, frame.time or 0)
                yield frame
        except InputError as damage:
            ending = damage
    if ending:
        raise ending
