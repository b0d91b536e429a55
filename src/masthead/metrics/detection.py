"""Average precision as COCO defines it, and the counts at one threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from masthead.metrics.matching import Matches, match
from masthead.scene import Dataset, Detections, LabelledPicture

SIZES = ("small", "medium", "large")  # COCO's: under 32², under 96², and the rest
_COCO_LIMIT = 100  # the detections of a class in a picture that count towards COCO's AP


@dataclass(frozen=True)
class Scores:
    """Shares from 0 to 1, unless a unit is named; None where there is nothing to divide by."""

    objects: int
    ap50: float | None
    ap: float | None  # over IoU 0.5 to 0.95
    ap50_by_size: dict[str, float | None]
    ap_by_size: dict[str, float | None]
    precision: float | None
    recall: float | None
    f1: float | None
    false_alarms_per_picture: float | None
    centre_error_px: float | None  # the mean over hits
    heading_error_deg: float | None  # the median over rotated hits; modulo 180 unless both sides know bows
    heading_within_15_deg: float | None  # of those hits
    bows_right: float | None  # within 90°, of the hits where both sides know bows


def score_detections(
    dataset: Dataset, found: Sequence[Detections], min_score: float
) -> tuple[Scores, dict[str, Scores]]:
    """Scores over all classes, and for each class that is labelled anywhere. Classes match by name.

    A class is judged only in pictures that label it. Where labels are not exhaustive, an unmatched
    box is no false alarm. Counts and errors are at IoU 0.5, of boxes that score at least `min_score`.
    IoU and sizes are those of rotated boxes where the detections and the labels both have them.
    """
    truths, predictions, overlaps = [], [], {}
    counts = np.zeros((len(dataset.classes), 4), int)
    errors = [[np.zeros((0, 3))] for _ in dataset.classes]
    is_rotated = dataset.is_rotated and any(detections.rotated is not None for detections in found)
    most_objects = max((np.bincount(p.class_ids).max() for p in dataset.pictures if len(p.boxes)), default=0)
    limit = None if is_rotated or most_objects > _COCO_LIMIT else _COCO_LIMIT  # a marina needs more
    for image_id, (picture, detections) in enumerate(zip(dataset.pictures, found, strict=True)):
        for class_id, matches in _match_classes(dataset, picture, detections, is_rotated).items():
            is_complete = picture.exhaustive and class_id in picture.labelled
            sure = matches.scores >= min_score
            hits, false_alarms = matches.hits & sure, matches.false_alarms & sure & is_complete
            counts[class_id] += [(~matches.crowd).sum(), hits.sum(), false_alarms.sum(), 1]
            errors[class_id].append(matches.errors[hits])
            judged = np.flatnonzero(~matches.false_alarms | is_complete)[:limit]
            truths += _records(image_id, class_id, matches.label_areas, iscrowd=matches.crowd.astype(int))
            predictions += _records(image_id, class_id, matches.areas[judged], score=matches.scores[judged])
            overlaps[image_id, class_id] = matches.overlaps[judged]

    precisions = _coco_precisions(dataset, truths, predictions, overlaps)
    class_errors = [np.vstack(parts) for parts in errors]
    by_class = {
        name: _summarise(precisions[:, :, [class_id]], class_errors[class_id], *counts[class_id])
        for class_id, name in enumerate(dataset.classes)
        if counts[class_id, 3]
    }
    objects, hit_count, false_alarm_count, _ = counts.sum(axis=0)
    totals = objects, hit_count, false_alarm_count, len(dataset.pictures)
    return _summarise(precisions, np.vstack(class_errors), *totals), by_class


def _match_classes(
    dataset: Dataset, picture: LabelledPicture, found: Detections, is_rotated: bool
) -> dict[int, Matches]:
    is_rotated &= picture.rotated is not None or not len(picture.boxes)  # a data set may mix the two
    labels = found.labels
    return {
        class_id: match(picture, class_id, found[labels == dataset.classes[class_id]], is_rotated)
        for class_id in picture.labelled | set(picture.class_ids.tolist())
    }


def _records(image_id: int, class_id: int, areas: np.ndarray, **extra: np.ndarray) -> list[dict[str, Any]]:
    columns = {"area": areas, **extra}
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True), image_id=image_id, category_id=class_id) for row in rows]


def _coco_precisions(
    dataset: Dataset,
    truths: list[dict[str, Any]],
    predictions: list[dict[str, Any]],
    overlaps: dict[tuple[int, int], np.ndarray],
) -> np.ndarray:
    """(IoU thresholds, recalls, classes, all and each size), with -1 where there is no object.

    The library takes our `overlaps`, by picture and class, in place of those of its own upright boxes.
    """

    def as_coco(records: list[dict[str, Any]]) -> COCO:
        return COCO(
            {
                "images": [{"id": number} for number in range(len(dataset.pictures))],
                "categories": [{"id": number} for number in range(len(dataset.classes))],
                "annotations": [record | {"id": number} for number, record in enumerate(records, 1)],
            }
        )

    evaluation = COCOeval_faster(
        as_coco(truths), as_coco(predictions), "bbox", print_function=lambda *_: None
    )
    evaluation.computeIoU = lambda image_id, class_id: overlaps.get((image_id, class_id), [])
    evaluation.params.maxDets = [max([1, *map(len, overlaps.values())])]
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation.eval["precision"][..., -1]


def _summarise(
    precisions: np.ndarray, errors: np.ndarray, objects: int, hits: int, false_alarms: int, pictures: int
) -> Scores:
    def mean(values: np.ndarray) -> float | None:
        return _ratio(values[values >= 0].sum(), int((values >= 0).sum()))

    offsets, turns, bow_turns = (column[~np.isnan(column)] for column in errors.T)
    return Scores(
        objects=int(objects),
        ap50=mean(precisions[0, ..., 0]),
        ap=mean(precisions[..., 0]),
        ap50_by_size={size: mean(precisions[0, ..., k]) for k, size in enumerate(SIZES, 1)},
        ap_by_size={size: mean(precisions[..., k]) for k, size in enumerate(SIZES, 1)},
        precision=_ratio(hits, hits + false_alarms),
        recall=_ratio(hits, objects),
        f1=_ratio(2 * hits, objects + hits + false_alarms),
        false_alarms_per_picture=_ratio(false_alarms, pictures),
        centre_error_px=_ratio(offsets.sum(), len(offsets)),
        heading_error_deg=float(np.median(turns)) if len(turns) else None,
        heading_within_15_deg=_ratio(int((turns <= 15).sum()), len(turns)),
        bows_right=_ratio(int((bow_turns < 90).sum()), len(bow_turns)),
    )


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
