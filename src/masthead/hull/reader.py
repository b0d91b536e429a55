"""The reader that users call."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from masthead.detection.detector import Detector
from masthead.detection.models import Model, built_in, load_model
from masthead.detection.runtimes import RuntimeName, choose_runtime, parallel_frames, prefers_int8
from masthead.errors import InputError
from masthead.geometry import boxes as box_ops
from masthead.hull.lines import Line, find_lines, spot_lines
from masthead.hull.one_pass import OnePass
from masthead.hull.paddle import Paddle
from masthead.hull.rules import Rules
from masthead.hull.search import Search
from masthead.hull.sightings import CLEAR, CROP_HEIGHT, Sightings
from masthead.hull.spelling import Speller
from masthead.hull.votes import Votes
from masthead.imaging.rgb import checked_rgb
from masthead.overlap import map_ahead
from masthead.scene import Frame, Reading

MIN_SCORE = 0.45
_LEAST_LENGTH = 64  # pixels of a vessel on which anything can be read
_MOST_VESSELS = 6  # of one picture, the longest
_CLOSE_UP = 0.5  # of a picture, from which its vessels fill it and may run out of it
_PIXELS = (250_000, 600_000)  # in which text is first looked for on a region, at least and at most
_FINEST = 0.55  # the scale, between those limits
_MOST_SCALE = 2.0
_DOUBTFUL = 0.68
_CROP_IS_TEXT = 0.6  # as a finder's score


class Reader:
    """Reads hull numbers and names in RGB uint8 photographs or crops. It may be shared between threads.

    `alphabet` ("A-Z0-9"), `pattern` (a regular expression) and `known` (names) limit what can be read.
    `model` is a detector of ships and characters, which then reads in one pass instead.
    """

    def __init__(
        self,
        *,
        alphabet: str | None = None,
        pattern: str | None = None,
        known: Iterable[str] | None = None,
        min_score: float | None = None,
        model: str | Path | None = None,
        runtime: RuntimeName = "auto",
    ) -> None:
        if min_score is not None and not 0 < min_score <= 1:
            raise InputError(f"the minimum score must be above 0 and at most 1, not {min_score}")
        self.min_score, rules = min_score or MIN_SCORE, Rules(alphabet, pattern, known)
        self._read = OnePass(model, rules, runtime) if model else Stages(rules, choose_runtime(runtime))
        self._read_beside = self._read if model else Stages(rules, choose_runtime(runtime), parallel=True)

    def __call__(self, image: np.ndarray) -> list[Reading]:
        """The likeliest identity first. None, rather than a doubtful one."""
        return self._sure(self._read(checked_rgb(image)))

    def stream(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[Reading]]]:
        """Each frame with its readings. Those of a video are the vote of its last few seconds."""
        for are_stills, some in groupby(frames, lambda frame: frame.time is None):
            yield from (self._side_by_side if are_stills else self._voted)(some)

    def _side_by_side(self, stills: Iterable[Frame]) -> Iterator[tuple[Frame, list[Reading]]]:
        def read(still: Frame) -> tuple[Frame, list[Reading]]:
            return still, self._sure(self._read_beside(checked_rgb(still.image)))

        return map_ahead(read, stills, parallel_frames())

    def _voted(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[Reading]]]:
        votes = Votes()
        for frame in frames:
            votes, time = votes if frame.index else Votes(), frame.time or 0.0
            if votes.is_due(time):
                votes.add(self._read(checked_rgb(frame.image)), time)
            yield frame, self._sure(votes.standing(time))

    def _sure(self, readings: list[Reading]) -> list[Reading]:
        return [reading for reading in readings if reading.score >= self.min_score]


class Stages:
    """Finds the vessels, then the text on each, then what it says. Networks load on first use."""

    def __init__(self, rules: Rules, runtime: RuntimeName, parallel: bool = False) -> None:
        self._rules, self._runtime, self._parallel = rules, runtime, parallel

    @cached_property
    def _detector(self) -> Detector:
        return Detector(fast=True, min_score=0.25, runtime=self._runtime, kinds=False)

    @cached_property
    def _finder(self) -> Model:
        return load_model(built_in("lettering", prefers_int8(self._runtime)), self._runtime, self._parallel)

    @cached_property
    def _paddle(self) -> Paddle:
        return Paddle(self._runtime, self._parallel)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._paddle.letters, self._rules)

    def glance(self, image: np.ndarray, vessel: np.ndarray) -> list[Reading]:
        """On a vessel that is found already. It costs little where no text is plain to see."""
        region = box_ops.clip(_with_margin(vessel[None]), image.shape[1], image.shape[0])
        return self._search(image, region[0], region, is_thorough=False)

    def __call__(self, image: np.ndarray) -> list[Reading]:
        height, width = image.shape[:2]
        whole, vessels = np.array([0.0, 0, width, height]), self._vessels(image)
        if not len(vessels) or box_ops.areas(vessels).sum() > _CLOSE_UP * width * height:
            readings = self._search(image, whole, vessels)
        elif len(vessels) == 1:
            readings = self._search(image, vessels[0], vessels)
        else:
            readings = [reading for vessel in vessels for reading in self._search(image, vessel, vessels)]
            readings.sort(key=lambda reading: -reading.score)
        return [
            replace(each, box=tuple(box_ops.clip(np.array(each.box), width, height).tolist()))
            for each in readings
        ]

    def _vessels(self, image: np.ndarray) -> np.ndarray:
        """Their boxes with a margin, and as one where they mostly coincide."""
        found = self._detector(image)
        boxes = found.boxes[(found.labels == "vessel") & (box_ops.sizes(found.boxes)[:, 0] >= _LEAST_LENGTH)]
        boxes = _with_margin(boxes)
        kept: list[np.ndarray] = []
        for box in boxes[np.argsort(-box_ops.areas(boxes))]:
            if outer := [other for other in kept if box_ops.share_inside(box[None], other[None])[0, 0] > 0.4]:
                outer[0][:] = np.r_[np.minimum(outer[0], box)[:2], np.maximum(outer[0], box)[2:]]
            else:
                kept.append(box)
        return box_ops.clip(np.reshape(kept[:_MOST_VESSELS], (-1, 4)), image.shape[1], image.shape[0])

    def _search(
        self, image: np.ndarray, region: np.ndarray, vessels: np.ndarray, is_thorough: bool = True
    ) -> list[Reading]:
        width, height = region[2:] - region[:2]
        pixels = float(np.clip(width * height * _FINEST**2, *_PIXELS))
        scale = min(_MOST_SCALE, math.sqrt(pixels / (width * height)))
        lines = spot_lines(self._finder, image, region, scale)
        if not is_thorough and not (lines and lines[0].score >= CLEAR):
            return []
        if height == len(image) < CROP_HEIGHT and width > height:  # the picture may be one line
            lines.append(Line(width / 2, height / 2, width, height, 0, _CROP_IS_TEXT))
        seen = Sightings(self._rules, image.shape[1::-1], width, vessels)
        search = Search(self._paddle, self._speller, image, seen)
        search.run(lines)
        is_largest = not len(vessels) or width >= vessels[0, 2] - vessels[0, 0]
        if (
            is_thorough and is_largest and seen.best_score < _DOUBTFUL
        ):  # the two finders seldom miss the same text
            search.run(find_lines(self._paddle, image, region, 0.75 * scale))
        return seen.readings()


def _with_margin(vessels: np.ndarray) -> np.ndarray:
    return vessels + box_ops.sizes(vessels)[:, :1] * [-0.06, 0, 0.06, 0.03]
