"""A vessel's type, from a small network that looks at its box alone."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from masthead.detection.card import METADATA_KEY, Card
from masthead.detection.models import built_in
from masthead.detection.runtimes import RuntimeName, Session, open_session, prefers_int8
from masthead.geometry import boxes as box_ops
from masthead.imaging.contrast import stretch
from masthead.imaging.resample import resize
from masthead.scene import Detections

WIDTH, HEIGHT, MAX_GAIN = 192, 96, 3.0  # of its input
LEAST_LENGTH, LEAST_HEIGHT = 56, 20  # pixels along a box's longer and shorter side, to tell anything
_MARGIN = 0.05  # of the box, on each side
_MAX_VESSELS = 50  # of one picture, the surest


def portrait(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The box stretched to the input, whatever its shape."""
    margin = _MARGIN * np.tile(box[2:] - box[:2], 2) * [-1, -1, 1, 1]
    x1, y1, x2, y2 = (box + margin).round().astype(int).clip(0)
    return stretch(resize(image[y1:y2, x1:x2], WIDTH, HEIGHT), MAX_GAIN)


def is_large_enough(boxes: np.ndarray) -> np.ndarray:
    sizes = box_ops.sizes(boxes)
    return (sizes.max(axis=1) >= LEAST_LENGTH) & (sizes.min(axis=1) >= LEAST_HEIGHT)


class Kinds:
    """Its network is loaded when the first vessel is large enough."""

    def __init__(self, runtime: RuntimeName, parallel: bool = False) -> None:
        self._runtime, self._parallel = runtime, parallel

    @cached_property
    def _network(self) -> tuple[Session, Card]:
        session = open_session(built_in("kinds", prefers_int8(self._runtime)), self._runtime, self._parallel)
        return session, Card.model_validate_json(session.metadata[METADATA_KEY])

    def __call__(self, image: np.ndarray, found: Detections) -> Detections:
        """With `kinds`: None for what is no vessel, too small, or too doubtful."""
        kinds = np.full(len(found), None, object)
        for row in np.flatnonzero((found.labels == "vessel") & is_large_enough(found.boxes))[:_MAX_VESSELS]:
            session, card = self._network
            shares = session.run(portrait(image, found.boxes[row])[None])[0][0]
            if shares.max() >= card.min_score:
                kinds[row] = card.classes[shares.argmax()]
        return replace(found, kinds=kinds)
