"""One pass of a model over a frame: the whole of it, or a strip along the waterline."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from masthead.detection.models import Model, Output
from masthead.detection.strip import Strip
from masthead.geometry import boxes as box_ops
from masthead.geometry.suppression import group_means, suppress
from masthead.imaging.resample import resize
from masthead.scene import Detections

MAX_CANDIDATES = 1500  # boxes of one pass that reach suppression
MAX_DETECTIONS = 500  # of one pass, and in one picture


class Look(NamedTuple):
    """What one pass found, in the frame's pixels, and how it looked."""

    found: Detections
    scale: float
    strip: Strip | None = None  # None for the whole frame


def overview_scale(model: Model, width: int, height: int) -> float:
    if model.fixed_size:
        return min(model.fixed_size[0] / width, model.fixed_size[1] / height)
    return min(1.0, math.sqrt(model.card.overview_pixels / (width * height)))


def look_at_whole(model: Model, image: np.ndarray, scale: float, floor: float) -> Look:
    """Objects scoring at least `floor`, and the water, in the whole frame at about this scale."""
    height, width = image.shape[:2]
    wanted = np.array([width, height]) * scale
    multiple = model.card.side_multiple
    squeezed = np.maximum(wanted - 1e-6, 1) / math.sqrt(model.max_distortion)
    size = np.array(model.fixed_size or np.ceil(squeezed / multiple) * multiple, int)
    content = np.minimum(size, np.ceil(wanted * model.max_distortion - 1e-6)).astype(int).clip(1)
    (left, top), (right, bottom) = (size - content) // 2, (size - content + 1) // 2

    pixels = resize(image, *content)
    if right or bottom:
        border = cv2.BORDER_REPLICATE if model.padding is None else cv2.BORDER_CONSTANT
        pixels = cv2.copyMakeBorder(pixels, top, bottom, left, right, border, value=[model.padding or 0] * 3)
    output = model(pixels)
    found = _best_boxes(model, output, floor)
    boxes = (found.boxes - [left, top] * 2) * np.tile([width, height] / content, 2)

    water = output.water
    if water is not None:
        x1, y1, x2, y2 = np.array([left, top, size[0] - right, size[1] - bottom]) * len(water) / size[1]
        water = water[int(y1 + 0.49) :, int(x1 + 0.49) :][: max(1, round(y2 - y1)), : max(1, round(x2 - x1))]
    return Look(_within(replace(found, boxes=boxes, water=water), width, height), scale)


def look_at_strip(model: Model, image: np.ndarray, strip: Strip, floor: float) -> Look:
    """Boxes that the strip's edge cuts are left to the other passes."""
    height, width = image.shape[:2]
    found = _best_boxes(model, model(strip.cut_from(image)), floor)
    found = _within(replace(found, boxes=strip.to_frame(found.boxes)), width, height)
    return Look(found[strip.shows_whole(found.boxes, height)], strip.scale, strip)


def _best_boxes(model: Model, output: Output, floor: float) -> Detections:
    candidates = np.flatnonzero(output.scores >= floor)
    if len(candidates) > MAX_CANDIDATES:
        candidates = candidates[np.argsort(-output.scores.flat[candidates], kind="stable")[:MAX_CANDIDATES]]
    cells, class_ids = np.divmod(candidates, output.scores.shape[1])
    boxes, scores = output.boxes[cells], output.scores[cells, class_ids]
    kept, groups = suppress(boxes, scores, class_ids, model.max_iou)
    if model.is_ours:
        boxes = group_means(boxes, np.maximum(scores - scores[kept][groups] / 2, 0), groups)
    else:
        boxes = boxes[kept]
    return Detections(boxes, scores[kept], class_ids[kept], model.card.classes)[:MAX_DETECTIONS]


def _within(found: Detections, width: int, height: int) -> Detections:
    boxes = box_ops.clip(found.boxes.astype(np.float32), width, height)
    return replace(found, boxes=boxes)[(box_ops.sizes(boxes) >= 1).all(axis=1)]
