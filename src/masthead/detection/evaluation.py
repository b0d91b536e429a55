"""Scoring a detector on labelled pictures."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.imaging.waterline import water_mask
from masthead.media.pictures import read_mask, read_picture
from masthead.metrics.detection import Scores, score_detections
from masthead.metrics.water import WaterIou
from masthead.scene import Dataset, Frame

AP_FLOOR = 0.01  # the lowest score that counts towards average precision


@dataclass(frozen=True)
class Evaluation:
    pictures: int
    min_score: float  # at which precision, recall, F1 and false alarms are counted
    overall: Scores
    classes: dict[str, Scores]
    water_iou: float | None  # over the pictures that have a mask


def named_as(dataset: Dataset, classes: tuple[str, ...]) -> Dataset:
    """With a class that differs only in case spelt as the model's. Data with none of `classes` is refused."""
    spellings = {name.casefold(): name for name in classes}
    names = {
        name: name if name in classes else spellings.get(name.casefold(), name) for name in dataset.classes
    }
    if not set(names.values()) & set(classes):
        raise InputError(
            f"{dataset.name}: none of its classes ({', '.join(dataset.classes[:8])}) is among"
            f" the model's ({', '.join(classes[:8])}); they match by name, so give eval --rename THEIRS=OURS"
        )
    return dataset.renamed(names)


def evaluate(dataset: Dataset, detector: Detector, advance: Callable[[], None] = lambda: None) -> Evaluation:
    """Classes match by name, in any case. `advance` is called after each picture."""
    dataset = named_as(dataset, detector.card.classes)
    eager = copy.copy(detector)
    eager.min_score, eager.kinds = min(AP_FLOOR, detector.min_score), False
    frames = (Frame(read_picture(picture.path), str(picture.path)) for picture in dataset.pictures)
    found, water = [], WaterIou()
    for picture, (_, detections) in zip(dataset.pictures, eager.stream(frames), strict=True):
        if picture.water and detections.water is not None:
            truth = read_mask(picture.water)
            water.add(water_mask(detections.water, *truth.shape[::-1]), truth)
        found.append(replace(detections, water=None))
        advance()
    overall, classes = score_detections(dataset, found, detector.min_score)
    return Evaluation(len(found), detector.min_score, overall, classes, water.value)
