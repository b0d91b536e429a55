"""From the paths that a user gives to files, and from a file to frames."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from masthead.errors import InputError, NotMediaError
from masthead.media.pictures import read_pages
from masthead.scene import Frame

# In the names of annotated copies, which a later look at their folder passes over.
OUTPUT_MARKS = (".detected", ".read", ".explained")

# A file in a folder is tried whatever its suffix. With one of these, failing is an error.
PICTURE_SUFFIXES = {
    *(".avif", ".bmp", ".gif", ".heic", ".jfif", ".jp2", ".jpeg", ".jpg", ".mpo"),
    *(".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"),
}
_MOTION_JPEG = {".mjpeg", ".mjpg"}  # by content alone, one is a photograph with previews appended
_VIDEO_SUFFIXES = _MOTION_JPEG | {
    *(".3gp", ".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"),
}
_SYSTEM_FOLDERS = {"$RECYCLE.BIN", "System Volume Information", "__MACOSX", "@eaDir", "lost+found"}

type OnError = Callable[[InputError], None]


@dataclass(frozen=True)
class Source:
    path: Path
    name: Path  # relative to the folder that it was found in
    is_expected: bool = True  # False for a file in a folder that may well be no media at all

    @contextmanager
    def reporting(self, on_error: OnError) -> Iterator[None]:
        """A failure in the block goes to `on_error`, unless the file is simply no media."""
        try:
            yield
        except InputError as error:
            if self.is_expected or not isinstance(error, NotMediaError):
                on_error(error)


def find_sources(paths: Iterable[Path], on_error: OnError) -> list[Source]:
    """Each file once: those given, and the visible ones in and below the folders, by name."""
    sources: dict[str, Source] = {}
    for path in paths:
        for source in _in_folder(path, on_error) if path.is_dir() else [Source(path, Path(path.name))]:
            sources.setdefault(os.path.normpath(source.path.absolute()), source)
    return list(sources.values())


def visible_files(folder: Path, on_error: OnError | None = None) -> Iterator[Path]:
    """Links are followed, to each folder once. One that cannot be read goes to `on_error`, or raises."""

    def fail(cause: OSError) -> None:
        error = InputError(f"{cause.filename}: {cause.strerror}")
        if not on_error:
            raise error from None
        on_error(error)

    visited = set()
    for root, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        if (place := os.path.realpath(root)) in visited:
            folders.clear()
            continue
        visited.add(place)
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _SYSTEM_FOLDERS)
        yield from (Path(root, name) for name in sorted(files) if name[0] != ".")


def _in_folder(folder: Path, on_error: OnError) -> Iterator[Source]:
    for path in visible_files(folder, on_error):
        if path.is_file() and not path.stem.endswith(OUTPUT_MARKS):
            yield Source(
                path, path.relative_to(folder), path.suffix.lower() in PICTURE_SUFFIXES | _VIDEO_SUFFIXES
            )


def expected_frames(path: Path) -> int:
    """A quick guess, for showing progress."""
    if path.suffix.lower() not in _VIDEO_SUFFIXES:
        return int(path.suffix.lower() in PICTURE_SUFFIXES)
    from masthead.media.video import count_frames

    try:
        return count_frames(path)
    except InputError:  # reading it will say why
        return 0


def read_frames(path: str | Path) -> Iterator[Frame]:
    """The frames of a picture or a video, whatever its suffix."""
    if Path(path).is_fifo():
        raise InputError(f"{path}: a pipe cannot be read; save it to a file")
    if Path(path).suffix.lower() not in _MOTION_JPEG or not Path(path).is_file():
        try:
            yield from _read_with_pillow(path)
            return
        except NotMediaError:
            if not Path(path).stat().st_size:
                raise
    from masthead.media.video import read_video  # loading FFmpeg would slow a run on stills

    yield from read_video(path)


def _read_with_pillow(path: str | Path) -> Iterator[Frame]:
    time = 0.0
    for index, (image, seconds) in enumerate(read_pages(Path(path))):
        yield Frame(image, str(path), index, None if seconds is None else time)
        time += seconds or 0


class Walk:
    """Through the files that some paths name. One that fails goes to `on_error`, and stops no other."""

    def __init__(self, paths: Sequence[Path], on_error: OnError) -> None:
        self._paths, self._on_error, self.failures = paths, on_error, 0
        self.sources = {str(source.path): source for source in find_sources(paths, self.fail)}

    def expected_frames(self) -> int:
        return sum(expected_frames(source.path) for source in self.sources.values())

    def frames(self, sources: Iterable[Source] | None = None) -> Iterator[Frame]:
        for source in self.sources.values() if sources is None else sources:
            with source.reporting(self.fail):
                yield from read_frames(source.path)

    def fail(self, error: InputError) -> None:
        self.failures += 1
        self._on_error(error)

    def refuse_if_empty(self) -> None:
        """For a walk that gave no frame."""
        if not self.failures:
            raise InputError(f"{', '.join(map(str, self._paths))}: no pictures or videos here")
