"""The detector that users call."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from masthead.detection.aspect import unsqueezed
from masthead.detection.card import Card
from masthead.detection.doubts import doubt_repeats
from masthead.detection.kinds import Kinds
from masthead.detection.merge import merge
from masthead.detection.models import Model, load_model
from masthead.detection.overhead import look_from_above
from masthead.detection.passes import (
    MAX_DETECTIONS,
    Look,
    look_at_strip,
    look_at_whole,
    overview_scale,
    room_for,
)
from masthead.detection.runtimes import RuntimeName, choose_runtime, parallel_frames
from masthead.detection.spots import look_at_spots
from masthead.detection.strip import plan_strips
from masthead.errors import InputError
from masthead.geometry import boxes as box_ops
from masthead.imaging.rgb import checked_rgb
from masthead.overlap import map_ahead
from masthead.scene import Detections, Frame

_EVIDENCE = 0.15  # from this score up, a box draws the closer look and counts towards a merged score
_MAX_WHOLE_SCALE = 1.5  # of the second pass over a picture with no waterline
_LARGE = 160  # the overview's pixels, across an object that is also looked at in a pass at half its scale


class Detector:
    """Finds objects in RGB uint8 pictures. One detector may be shared between threads.

    `model` is an ONNX file, ours or a YOLO export, or a built-in model: "lookout", the default, or
    "aerial". `fast` makes one pass and no closer look. `min_score` defaults to the model's own threshold.
    With `kinds`, an upright model's class "vessel" is given a type where it is large enough.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        fast: bool = False,
        min_score: float | None = None,
        runtime: RuntimeName = "auto",
        kinds: bool = True,
    ) -> None:
        if min_score is not None and not 0 < min_score <= 1:
            raise InputError(f"the minimum score must be above 0 and at most 1, not {min_score}")
        self._path = model
        self.runtime = choose_runtime(runtime)
        self._model = load_model(self._path, self.runtime)
        self.card: Card = self._model.card
        self.fast = fast
        self.min_score = min_score or self.card.min_score
        self.kinds = kinds and "vessel" in self.card.classes and not self.card.is_rotated
        self._kinds, self._parallel_kinds = Kinds(self.runtime), Kinds(self.runtime, parallel=True)

    def __call__(self, image: np.ndarray) -> Detections:
        """What is in one picture, surest first, as soon as all cores can tell."""
        return self._detect(self._model, self._kinds, image)

    def stream(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Detections]]:
        """Each frame with its detections, in order. Several are worked on while the next are read."""
        detect = partial(self._detect, self._parallel_model, self._parallel_kinds)
        return map_ahead(
            lambda frame: (frame, unsqueezed(detect, frame.image, frame.pixel_aspect)),
            frames,
            parallel_frames(),
        )

    def look_for(self, image: np.ndarray, expected: np.ndarray) -> Detections:
        """What a magnified look finds at these (N, 4) boxes, of which it takes the first few."""
        return look_at_spots(self._model, image, expected, self.min_score)

    @cached_property
    def _parallel_model(self) -> Model:
        return load_model(self._path, self.runtime, parallel=True)

    def _detect(self, model: Model, kinds: Kinds, image: np.ndarray) -> Detections:
        image = checked_rgb(image)
        height, width = image.shape[:2]
        floor = min(self.min_score, _EVIDENCE)
        overview = look_at_whole(model, image, overview_scale(model, width, height), floor)
        found = overview.found
        if self.card.closer_look and not self.fast:
            if self.card.is_rotated:
                found = look_from_above(model, image, overview, floor)
            else:
                found = merge([overview, *_look_closer(model, image, overview, floor)], height)
        if self.card.suppression == "mean":
            found = doubt_repeats(found[found.scores >= self.min_score])
        order = np.argsort(-found.scores, kind="stable")
        found = found[order[found.scores[order] >= self.min_score][: room_for(model, MAX_DETECTIONS)]]
        return kinds(image, found) if self.kinds else found


def _look_closer(model: Model, image: np.ndarray, overview: Look, floor: float) -> list[Look]:
    hints = overview.found[overview.found.scores >= _EVIDENCE]
    if strips := plan_strips(hints, image.shape[1], image.shape[0], model.card.side_multiple):
        looks = [look_at_strip(model, image, strip, floor) for strip in strips]
    else:
        looks = [look_at_whole(model, image, min(_MAX_WHOLE_SCALE, 2 * overview.scale), floor)]
    sure = hints.boxes[hints.scores >= model.card.min_score]  # the own bow is a faint hint in every frame
    if (box_ops.areas(sure) > (_LARGE / overview.scale) ** 2).any():
        looks.append(look_at_whole(model, image, overview.scale / 2, floor))
    return looks
