"""Detecting over files, folders and rigs, where one bad file does not stop the rest."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.media.annotated import AnnotatedCopies
from masthead.media.sources import Source, Walk
from masthead.panorama.all_round import AllRound
from masthead.panorama.sheet import Sheet
from masthead.panorama.stitcher import Stitcher, views_of
from masthead.rig.bare import rig_for
from masthead.rig.file import is_rig_file
from masthead.rig.moments import watched_moments
from masthead.scene import Detections, Frame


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
        self.out, self._walk, self._detector = out, Walk(paths, on_error), detector
        self.tallies: dict[str, Tally] = {}

    def expected_frames(self) -> int:
        return self._walk.expected_frames()

    def run(self) -> Generator[dict[str, Any]]:
        """One JSON-ready record for each frame."""
        with ExitStack() as stack:
            copies = self.out and stack.enter_context(AnnotatedCopies(self.out))
            for frame, found in self._detections():
                if copies:
                    copies.add(self._walk.sources[frame.source].name, frame, found)
                tally = self.tallies.setdefault(frame.source, Tally())
                tally.frames += 1
                tally.most |= Counter(found.labels)
                yield frame.record(found)
        if not self.tallies:
            self._walk.refuse_if_empty()

    def _detections(self) -> Iterator[tuple[Frame, Detections]]:
        for are_rigs, sources in groupby(
            self._walk.sources.values(), lambda s: s.is_expected and is_rig_file(s.path)
        ):
            if not are_rigs:
                yield from self._detector.stream(self._walk.frames(sources))
                continue
            for source in sources:
                with source.reporting(self._walk.fail):
                    yield from self._all_round(source)

    def _all_round(self, source: Source) -> Iterator[tuple[Frame, Detections]]:
        """Its frames are panoramas, which are left blank where there is no copy to draw on."""
        rig, _ = rig_for(source.path)
        stitcher = Stitcher(rig)
        for frames, found in AllRound(rig, self._detector).stream(watched_moments(rig, self._walk.fail)):
            images = [frame.image for frame in frames]
            sheet = Sheet.around(views_of(rig, images))
            image = (
                stitcher(images) if self.out else np.broadcast_to(np.uint8(0), (sheet.height, sheet.width, 3))
            )
            yield Frame(image, str(source.path), frames[0].index, frames[0].time), found
