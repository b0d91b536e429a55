"""Average precision as COCO defines it, and the counts at one threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from masthead.geometry import boxes as box_ops
from masthead.scene import Dataset, Detections, LabelledPicture

SIZES = ("small", "medium", "large")  # COCO's: under 32², under 96², and the rest


@dataclass(frozen=True)
class Scores:
    """Shares from 0 to 1; None where there is nothing to divide by."""

    objects: int
    ap50: float | None
    ap: float | None  # over IoU 0.5 to 0.95
    ap50_by_size: dict[str, float | None]
    ap_by_size: dict[str, float | None]
    precision: float | None
    recall: float | None
    f1: float | None
    false_alarms_per_picture: float | None


def score_detections(
    dataset: Dataset, found: Sequence[Detections], min_score: float
) -> tuple[Scores, dict[str, Scores]]:
    """Scores over all classes, and for each class that is labelled anywhere. Classes match by name.

    A class is judged only in pictures that label it. Where labels are not exhaustive, an unmatched
    box is no false alarm. The counts are at IoU 0.5, of boxes that score at least `min_score`.
    """
    truths, predictions, counts = [], [], np.zeros((len(dataset.classes), 4), int)
    for image_id, (picture, detections) in enumerate(zip(dataset.pictures, found, strict=True)):
        truths += _records(image_id, picture.boxes, picture.class_ids, iscrowd=picture.crowd.astype(int))
        labels = detections.labels
        for class_id in picture.labelled | set(picture.class_ids.tolist()):
            of_class = detections[labels == dataset.classes[class_id]]
            of_class = of_class[np.argsort(-of_class.scores, kind="stable")]
            hits, false_alarms = _match(picture, class_id, of_class.boxes)
            is_complete = picture.exhaustive and class_id in picture.labelled
            sure = of_class.scores >= min_score
            objects = ((picture.class_ids == class_id) & ~picture.crowd).sum()
            counts[class_id] += [objects, (hits & sure).sum(), is_complete * (false_alarms & sure).sum(), 1]
            judged = of_class if is_complete else of_class[~false_alarms]
            predictions += _records(
                image_id, judged.boxes, np.full(len(judged), class_id), score=judged.scores
            )

    precisions = _coco_precisions(dataset, truths, predictions)
    by_class = {
        name: _summarise(precisions[:, :, [class_id]], *counts[class_id])
        for class_id, name in enumerate(dataset.classes)
        if counts[class_id, 3]
    }
    objects, hit_count, false_alarm_count, _ = counts.sum(axis=0)
    return _summarise(precisions, objects, hit_count, false_alarm_count, len(dataset.pictures)), by_class


def _match(picture: LabelledPicture, class_id: int, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of the boxes, given best first, are hits and which false alarms. One in a crowd is neither."""
    of_class = picture.class_ids == class_id
    overlaps = box_ops.iou(boxes, picture.boxes[of_class & ~picture.crowd])
    hits = np.zeros(len(boxes), bool)
    for row in np.flatnonzero((overlaps >= 0.5).any(axis=1)):
        if overlaps[row].max() >= 0.5:
            hits[row] = True
            overlaps[:, overlaps[row].argmax()] = 0
    in_crowd = (box_ops.share_inside(boxes, picture.boxes[of_class & picture.crowd]) >= 0.5).any(axis=1)
    return hits, ~hits & ~in_crowd


def _records(
    image_id: int, boxes: np.ndarray, class_ids: np.ndarray, **extra: np.ndarray
) -> list[dict[str, Any]]:
    columns = {
        "bbox": np.hstack([boxes[:, :2], box_ops.sizes(boxes)]),
        "area": box_ops.areas(boxes),
        "category_id": class_ids,
        **extra,
    }
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True), image_id=image_id) for row in rows]


def _coco_precisions(
    dataset: Dataset, truths: list[dict[str, Any]], predictions: list[dict[str, Any]]
) -> np.ndarray:
    """(IoU thresholds, recalls, classes, all and each size), with -1 where there is no object."""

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
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation.eval["precision"][..., -1]


def _summarise(precisions: np.ndarray, objects: int, hits: int, false_alarms: int, pictures: int) -> Scores:
    def mean(values: np.ndarray) -> float | None:
        return _ratio(values[values >= 0].sum(), int((values >= 0).sum()))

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
    )


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
