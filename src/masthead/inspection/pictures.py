"""The picture of a finding."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

import cv2
import numpy as np

from masthead.errors import InputError
from masthead.imaging.resample import resize
from masthead.imaging.rgb import jpeg_of
from masthead.inspection.results import Evidence
from masthead.voyage.logged import Voyage, damage_told, open_voyage

_LEAST_SIDE, _OUTLINE = 240, (255, 214, 0)


def pictures_of(
    evidence: Iterable[Evidence], most_side: int = 480, quality: int = 80
) -> Iterator[bytes | None]:
    """JPEGs, with the object outlined. An empty station has one only while the voyage's video is in place."""
    with ExitStack() as stack:
        log_of = cache(lambda folder: stack.enter_context(open_voyage(folder)))
        for each in evidence:
            image, box = _view(log_of(each.voyage), each)
            yield None if image is None else _jpeg(image, box, most_side, quality)


def decoded(picture: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """A row of a log's pictures as RGB, and its box in those pixels."""
    image = cv2.imdecode(np.frombuffer(picture["jpeg"], np.uint8), cv2.IMREAD_COLOR_RGB)
    if image is None:
        raise InputError(f"the picture of track {picture['track']} is damaged")
    return image, within(picture, np.array(picture["box"]), image)


def within(picture: dict[str, Any], boxes: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Boxes of its frame, in its own pixels."""
    corner, end = np.reshape(picture["crop"], (2, 2))
    return ((boxes - np.tile(corner, 2)) / np.tile(end - corner, 2)).clip(0, 1) * (image.shape[1::-1] * 2)


def _view(voyage: Voyage, evidence: Evidence) -> tuple[np.ndarray | None, np.ndarray | None]:
    with suppress(InputError), damage_told(evidence.voyage):
        if evidence.track is not None and (pictures := voyage.pictures(evidence.track)):
            return decoded(pictures[0])
        return voyage.frame_at(evidence.camera, evidence.seconds), None
    return None, None


def _jpeg(image: np.ndarray, box: np.ndarray | None, most_side: int, quality: int) -> bytes:
    scale = min(max(*image.shape, _LEAST_SIDE), most_side) / max(image.shape)
    image = resize(image, *(max(1, round(scale * side)) for side in image.shape[1::-1])).copy()
    if box is not None:
        x1, y1, x2, y2 = (scale * box + [-3, -3, 3, 3]).astype(int).tolist()
        cv2.rectangle(image, (x1, y1), (x2, y2), _OUTLINE, 2)
    return jpeg_of(image, quality)
