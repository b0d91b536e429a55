"""A model's detections as labels, for a person to correct."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.media.pictures import read_picture
from masthead.media.sources import PICTURE_SUFFIXES, OnError, find_sources
from masthead.scene import Dataset, Frame, LabelledPicture


def find_pictures(paths: Sequence[Path], on_error: OnError) -> list[Path]:
    """The files given, and the pictures in and below the folders."""
    found = (source.path for source in find_sources(paths, on_error))
    return [path for path in found if path in paths or path.suffix.lower() in PICTURE_SUFFIXES]


def prelabel(
    paths: Sequence[Path],
    detector: Detector,
    model_name: str,
    on_error: OnError,
    advance: Callable[[], None] = lambda: None,
) -> Dataset:
    """Each picture's `source` says that it is model-labelled. One that cannot be read goes to `on_error`."""

    def frames() -> Iterator[Frame]:
        for path in paths:
            try:
                yield Frame(read_picture(path), str(path))
            except InputError as error:
                on_error(error)

    classes = tuple(dict.fromkeys(detector.card.classes))
    source = f"model-labelled by {model_name}, at scores of {detector.min_score:g} or more"
    pictures = []
    for frame, found in detector.stream(frames()):
        height, width = frame.image.shape[:2]
        picture = LabelledPicture(
            Path(frame.source),
            width,
            height,
            found.boxes,
            class_ids=np.array([classes.index(label) for label in found.labels], int),
            crowd=np.zeros(len(found), bool),
            labelled=frozenset(range(len(classes))),
            source=source,
            rotated=found.rotated,
            bows_known=found.bows_known,
            kinds=found.kinds,
        )
        pictures.append(picture)
        advance()
    return Dataset(source, classes, tuple(pictures))
