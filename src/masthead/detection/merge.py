"""Making one answer of the overview and the closer look."""

from dataclasses import replace

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.imaging.waterline import water_near
from masthead.scene import Detections

P = dict(
    same=0.4,
    mid=24.0,
    width=1.0,
    lo=0.15,
    hi=0.8,
    agree=0.0,
    nest=0.7,
    nestw=0.7,
    dry=0.5,
    zoom=1600,
    nestk=1.0,
)
EVIDENCE = 0.1  # a box below this score sways no other


def merge(overview: Detections, closer: Detections, seen_closer: np.ndarray, scale: float) -> Detections:
    def trust(found: Detections) -> np.ndarray:
        size = np.sqrt(box_ops.areas(found.boxes)) * scale
        return P["lo"] + (P["hi"] - P["lo"]) / (1 + (P["mid"] / size) ** (2 * P["width"]))

    overlaps = box_ops.iou(overview.boxes, closer.boxes) * (overview.class_ids[:, None] == closer.class_ids)
    wide = np.where(seen_closer, trust(overview), 1.0)
    boxes, scores = overview.boxes.copy(), overview.scores * wide
    close_scores = closer.scores * (1 - trust(closer))
    unpaired = np.ones(len(closer), bool)
    for row in np.flatnonzero((overlaps > P["same"]).any(axis=1)):
        options = (overlaps[row] > P["same"]) & unpaired
        if options.any():
            other = (options * closer.scores * overlaps[row]).argmax()
            unpaired[other] = False
            a, b = scores[row], closer.scores[other] * (1 - wide[row])
            boxes[row] = (a * boxes[row] + b * closer.boxes[other]) / (a + b)
            scores[row] = a + b
    return replace(overview, boxes=boxes, scores=scores) + replace(closer, scores=close_scores)[unpaired]


def doubt_parts(found: Detections) -> Detections:
    inside = box_ops.share_inside(found.boxes, found.boxes)
    nested = np.maximum(inside, inside.T * P["nestk"]) > P["nest"]
    nested &= (found.class_ids[:, None] == found.class_ids) & (found.scores[:, None] < found.scores)
    margin = (nested * (1 - found.scores[:, None] / found.scores).clip(0) ** 0.5).max(axis=1, initial=0)
    return replace(found, scores=found.scores * (1 - P["nestw"] * margin))


def doubt_dry(found: Detections, width: int, height: int) -> Detections:
    if found.water is None:
        return found
    wet = water_near(found.water, found.boxes / ([width, height] * 2))
    afloat = found.labels != "person"
    return replace(found, scores=found.scores * (1 - P["dry"] * afloat * (1 - wet)))
