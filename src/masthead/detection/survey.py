"""Detecting over files and folders, where one bad file does not stop the rest."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from masthead.detection.detector import Detector
from masthead.errors import InputError, NotMediaError
from masthead.media.annotated import AnnotatedCopies
from masthead.media.sources import expected_frames, find_sources, read_frames
from masthead.scene import Frame


@dataclass
class Tally:
    frames: int = 0
    most: Counter[str] = field(default_factory=Counter)  # of each class in any one frame


class Survey:
    """With `out`, each source leaves an annotated copy and its JSON there."""

    def __init__(
        self,
        paths: Sequence[Path],
        detector: Detector,
        out: Path | None,
        on_error: Callable[[InputError], None],
    ) -> None:
        self.out, self.failures = out, 0
        self.tallies: dict[str, Tally] = {}
        self._paths, self._detector, self._on_error = paths, detector, on_error
        self._sources = {str(source.path): source for source in find_sources(paths, self._fail)}

    def expected_frames(self) -> int:
        return sum(expected_frames(source.path) for source in self._sources.values())

    def run(self) -> Generator[dict[str, Any]]:
        """One JSON-ready record for each frame."""
        with ExitStack() as stack:
            copies = self.out and stack.enter_context(AnnotatedCopies(self.out))
            for frame, found in self._detector.stream(self._frames()):
                if copies:
                    copies.add(self._sources[frame.source].name, frame, found)
                tally = self.tallies.setdefault(frame.source, Tally())
                tally.frames += 1
                tally.most |= Counter(found.labels)
                yield frame.record(found)
        if not self.tallies and not self.failures:
            raise InputError(f"{', '.join(map(str, self._paths))}: no pictures or videos here")

    def _frames(self) -> Iterator[Frame]:
        for source in self._sources.values():
            try:
                yield from read_frames(source.path)
            except InputError as error:
                if source.is_expected or not isinstance(error, NotMediaError):
                    self._fail(error)

    def _fail(self, error: InputError) -> None:
        self.failures += 1
        self._on_error(error)
