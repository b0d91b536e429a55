"""Reading the names in files and folders, where one bad file does not stop the rest."""

from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from masthead.hull.reader import Reader
from masthead.media.annotated import AnnotatedCopies
from masthead.media.drawing import can_spell
from masthead.media.sources import OnError, Walk
from masthead.scene import Detections, Reading


class RollCall:
    """With `out`, each source leaves an annotated copy and its JSON there."""

    def __init__(self, paths: Sequence[Path], reader: Reader, out: Path | None, on_error: OnError) -> None:
        self._walk, self._reader, self._out = Walk(paths, on_error), reader, out
        self.names: dict[str, dict[str, Reading]] = {}  # of each source, the latest reading of each text
        self._frames: dict[str, Counter[str]] = defaultdict(Counter)

    def expected_frames(self) -> int:
        return self._walk.expected_frames()

    def run(self) -> Generator[dict[str, Any]]:
        """One JSON-ready record for each frame."""
        with ExitStack() as stack:
            copies = self._out and stack.enter_context(AnnotatedCopies(self._out, ".read"))
            for frame, readings in self._reader.stream(self._walk.frames()):
                record = frame.header() | {"readings": [reading.record() for reading in readings]}
                if copies:
                    copies.add(self._walk.sources[frame.source].name, frame, _as_boxes(readings), record)
                self.names.setdefault(frame.source, {}).update(
                    {reading.text: reading for reading in readings}
                )
                self._frames[frame.source].update(reading.text for reading in readings)
                yield record
        if not self.names:
            self._walk.refuse_if_empty()

    def likeliest(self) -> dict[str, list[Reading]]:
        """Of a video, first the name that stood longest, and none that the vote soon overturned."""
        summary = {}
        for source, names in self.names.items():
            counts = self._frames[source].most_common()
            summary[source] = [names[text] for text, count in counts if count >= min(5, counts[0][1])]
        return summary


def _as_boxes(readings: Sequence[Reading]) -> Detections:
    labels = tuple(r.text if can_spell(r.text) else f"name {n}:" for n, r in enumerate(readings, 1))
    boxes, scores = np.reshape([r.box for r in readings], (-1, 4)), np.array([r.score for r in readings])
    return Detections(boxes, scores, np.arange(len(readings)), labels)
