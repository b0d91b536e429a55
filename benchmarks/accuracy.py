"""The scores of the model card: `python benchmarks/accuracy.py [MODEL.onnx]`."""

import sys

import numpy as np
from common import DATA, KINDS, report

import masthead
from masthead.datasets import read_water
from masthead.detection.kinds import Kinds
from masthead.detection.models import BUILT_IN_FLOAT
from masthead.geometry.boxes import iou
from masthead.scene import Dataset, Detections

FIELD = ("far", "shore", "underway", "deck", "fog")
BEST_RIVAL = (55.1, 53.8, 48.0, 55.1, 42.5)  # on each set, of those in the data's README
CLOSE_UPS = {"portraits": "vessel", "buoys": "buoy", "swimmers": "person"}


def scores_on(name: str, label: str, detector: masthead.Detector):
    return masthead.evaluate(masthead.read_dataset(DATA / "boxes" / f"val-{name}.json"), detector).classes[
        label
    ]


def field_ap50(detector: masthead.Detector, title: str, targets=(None,) * 5) -> float:
    results = [scores_on(name, "vessel", detector) for name in FIELD]
    for name, scores, target in zip(FIELD, results, targets, strict=True):
        false_alarms = scores.false_alarms_per_picture
        counts = f"P {scores.precision or 0:.2f}, R {scores.recall:.2f}, false {false_alarms:.2f}"
        report(f"  {title}, {name} ({counts})", 100 * scores.ap50, at_least=target)
    return 100 * np.mean([scores.ap50 for scores in results])


def report_kinds(detector: masthead.Detector) -> None:
    """Of the validation portraits' vessels that have a kind. None counts as wrong."""
    outcomes = []
    for picture in masthead.read_dataset(DATA / "boxes/val-portraits.json").pictures:
        if picture.kinds is not None and picture.kinds.any():
            image = masthead.read_picture(picture.path)
            found = detector(image)
            truths = Detections(picture.boxes, np.ones(len(picture.boxes)), picture.class_ids, found.classes)
            given = Kinds(detector.runtime)(image, truths).kinds
            for kind, on_true_box, overlaps in zip(
                picture.kinds, given, iou(picture.boxes, found.boxes), strict=True
            ):
                if kind:
                    is_found = overlaps.max(initial=0) >= 0.5
                    told = found.kinds[overlaps.argmax()] if is_found else None
                    outcomes.append((on_true_box == KINDS[kind], is_found, told == KINDS[kind]))
    on_true_boxes, found_share, right = 100 * np.mean(outcomes, axis=0)
    report(f"kind, given the true box, of {len(outcomes)}", on_true_boxes)
    report("kind, of the vessels that were found", 100 * right / found_share)
    report("kind, with a missed vessel as wrong", right, at_least=85)


def measure(model: str | None) -> dict[str, float]:
    detector = masthead.Detector(model)
    water = Dataset("water", detector.card.classes, read_water(DATA / "water" / "val"))
    scores = {"field_ap50": field_ap50(detector, "default", BEST_RIVAL)}
    report("field AP50", scores["field_ap50"], at_least=72)
    scores["field_ap50_fast"] = field_ap50(masthead.Detector(model, fast=True), "--fast")
    report("field AP50, --fast", scores["field_ap50_fast"], at_least=45)
    for name, label in (CLOSE_UPS | {"debris": "debris"}).items():
        scores[f"{name}_ap50"] = 100 * scores_on(name, label, detector).ap50
        report(f"{name} AP50", scores[f"{name}_ap50"], at_least=85 if name in CLOSE_UPS else None)
    if detector.card.sees_water:
        scores["water_iou"] = masthead.evaluate(water, masthead.Detector(model, fast=True)).water_iou
        report("water IoU", scores["water_iou"], at_least=0.95)
    return scores


if __name__ == "__main__":
    field = measure(sys.argv[1] if sys.argv[1:] else None)["field_ap50"]
    if not sys.argv[1:]:
        report("cost of INT8", field_ap50(masthead.Detector(BUILT_IN_FLOAT), "float") - field, at_most=1)
        detector = masthead.Detector()
        report_kinds(detector)
        report("people on shore, AP50", 100 * scores_on("shore", "person", detector).ap50)
        report("buoys underway, AP50", 100 * scores_on("underway", "buoy", detector).ap50)
