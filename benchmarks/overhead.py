"""The scores of a rotated model: `python benchmarks/overhead.py [MODEL.onnx]`, by default `aerial`.

A model whose classes are the generated types is scored by type, and any other as finding ships.
"""

import copy
import sys
from dataclasses import replace

from common import DATA, WORK, report

import masthead
from masthead.detection.evaluation import AP_FLOOR
from masthead.metrics.detection import Scores, score_detections
from masthead.scene import Dataset
from masthead.simulation.overhead import TYPES, write_overhead

COUNTS = {"trained": 2000, "held-out": 300}


def generated(shapes: str) -> Dataset:
    folder = WORK / f"overhead-{shapes}"
    if len(list(folder.glob("labels/0*.txt"))) < COUNTS[shapes]:
        write_overhead(folder, COUNTS[shapes], seed=1, shapes=shapes, infrared_share=0.4)
    return masthead.read_dataset(folder)


def scores_on_generated(detector: masthead.Detector, light: str = "", by_type: bool = True) -> Scores:
    """`light` is "visible" or "infrared", or both."""
    dataset = generated("held-out")
    dataset = replace(dataset, pictures=tuple(p for p in dataset.pictures if light in p.path.name))
    if by_type:
        return masthead.evaluate(dataset, detector).overall
    eager = copy.copy(detector)
    eager.min_score = AP_FLOOR
    found = [eager(masthead.read_picture(picture.path)) for picture in dataset.pictures]
    ships = [replace(each, classes=("ship",), class_ids=0 * each.class_ids) for each in found]
    return score_detections(dataset.as_one_class("ship"), ships, detector.min_score)[0]


def report_headings(title: str, scores: Scores, least_found: float | None = None) -> None:
    report(f"{title}, rotated AP50", 100 * scores.ap50)
    report(
        f"  found, of {scores.objects}, at a precision of {scores.precision:.2f}",
        100 * scores.recall,
        least_found,
    )
    report("  centre error, px", scores.centre_error_px)
    report("  median heading error, degrees", scores.heading_error_deg, at_most=15)
    report("  heading within 15 degrees, of those found", 100 * scores.heading_within_15_deg)
    if scores.bows_right is not None:
        report("  bow told from stern, of those found", 100 * scores.bows_right)


def measure(model) -> dict[str, float]:
    detector = masthead.Detector(model)
    if detector.card.classes == tuple(TYPES):
        report_headings("generated, by type (simulated)", scores_on_generated(detector), least_found=92)
        return {}
    radar = masthead.evaluate(masthead.read_dataset(DATA / "rotated/ssdd", "test"), detector)
    report("SSDD test, rotated AP50", 100 * radar.overall.ap50, at_least=90)
    report_headings("generated (simulated)", scores_on_generated(detector, by_type=False))
    bows = masthead.evaluate(masthead.read_dataset(DATA / "rotated/bows/keypoints.json"), detector)
    report_headings("bows", bows.overall)
    return {"ssdd_ap50": 100 * radar.overall.ap50, "bows_ap50": 100 * bows.overall.ap50}


if __name__ == "__main__":
    measure(sys.argv[1] if sys.argv[1:] else "aerial")
