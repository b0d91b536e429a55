"""One recording's work, and what tells it from any other."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from masthead.errors import InputError
from masthead.media.sources import expected_frames
from masthead.rig.file import is_rig_file, read_rig
from masthead.rig.moments import files_of

_END = 1 << 16  # bytes that are read at each end of a file: all of an archive would take hours


def digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


@dataclass(frozen=True)
class Stamp:
    """A file as it is now. Nodes may round its time differently, so that is not compared."""

    path: Path
    size: int
    ends: str
    modified: int = field(compare=False)

    @classmethod
    def of(cls, path: Path) -> Self:
        try:
            status = path.stat()
            if not path.is_file():
                raise InputError(f"{path}: not a file")
            with path.open("rb") as file:
                ends = hashlib.sha256(file.read(_END))
                file.seek(max(_END, status.st_size - _END))
                ends.update(file.read(_END))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        return cls(path, status.st_size, ends.hexdigest(), status.st_mtime_ns)

    def holds(self) -> bool:
        try:
            return self == self.of(self.path)
        except InputError:
            return False


@dataclass(frozen=True)
class Job:
    """Its paths are absolute, since a worker has another working folder."""

    source: Path
    media: tuple[Path, ...]  # a rig's files, or the source
    nav: Path | None
    stamps: tuple[Stamp, ...]

    @classmethod
    def of(cls, source: Path, nav: Path | None = None) -> Self:
        source, nav = source.absolute(), nav and nav.absolute()
        media = files_of(read_rig(source)) if is_rig_file(source) else [source]
        files = dict.fromkeys(filter(None, [source, *media, nav]))
        return cls(source, tuple(media), nav, tuple(map(Stamp.of, files)))

    def name(self, settings: str) -> str:
        """STEM-PLACE-STATE. The last changes with any input or setting, and the others never."""
        stem = os.fsencode(self.source.stem)[:100].decode(errors="ignore")
        place = digest(os.path.realpath(self.source))
        state = digest(settings, [(each.size, each.ends, each.modified) for each in self.stamps])
        return f"{stem}-{place[:10]}-{state[:10]}"

    @property
    def footage(self) -> frozenset[str]:
        """What tells its videos from any others, wherever they lie."""
        return frozenset(f"{each.size}-{each.ends}" for each in self.stamps if each.path in self.media)

    def frames(self) -> int:
        return max(1, sum(map(expected_frames, self.media)))
