"""One pass of a model over a frame: the whole of it, or a strip along the waterline."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from masthead.detection.close_up import look_close_up
from masthead.detection.models import Model, Output
from masthead.detection.strip import Strip
from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated as rotated_ops
from masthead.geometry.suppression import (
    group_means,
    rotated_means,
    soften,
    suppress,
    suppress_r_iou,
    suppress_rotated,
)
from masthead.imaging.resample import resize
from masthead.scene import Detections

MAX_CANDIDATES = 1500  # boxes of one pass that reach suppression
MAX_DETECTIONS = 500  # of one pass, and in one picture
OVERHEAD_ROOM = 10  # times as many of each for a rotated model, which may look down on a whole marina


class Look(NamedTuple):
    """What one pass found, in the frame's pixels, and how it looked."""

    found: Detections
    scale: float
    strip: Strip | None = None  # None for the whole frame


def overview_scale(model: Model, width: int, height: int) -> float:
    if model.fixed_size:
        return min(model.fixed_size[0] / width, model.fixed_size[1] / height)
    return model.card.scale_for(width, height)


def fit_input(model: Model, image: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The frame at about this scale, in a size that the model takes, and the 2x3 map back to the frame."""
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
    x_scale, y_scale = [width, height] / content
    return pixels, np.array([[x_scale, 0, -left * x_scale], [0, y_scale, -top * y_scale]])


def look_at_whole(model: Model, image: np.ndarray, scale: float, floor: float) -> Look:
    """Objects scoring at least `floor`, and the water, in the whole frame at about this scale."""
    height, width = image.shape[:2]
    pixels, to_frame = fit_input(model, image, scale)
    output = model(pixels)
    found, water = _best_boxes(model, output, floor), output.water
    found = moved(look_close_up(model.close_up, pixels, found) if model.close_up else found, to_frame)
    if water is not None:
        frame = (np.array([[0, 0], [width, height]]) - to_frame[:, 2]) / to_frame.diagonal()
        x1, y1, x2, y2 = frame.ravel() * len(water) / len(pixels)
        water = water[int(y1 + 0.49) :, int(x1 + 0.49) :][: max(1, round(y2 - y1)), : max(1, round(x2 - x1))]
    return Look(_within(replace(found, water=water), width, height), scale)


def look_at_strip(model: Model, image: np.ndarray, strip: Strip, floor: float) -> Look:
    """Boxes that the strip's edge cuts are left to the other passes."""
    height, width = image.shape[:2]
    found = _best_boxes(model, model(strip.cut_from(image)), floor)
    found = _within(replace(found, boxes=strip.to_frame(found.boxes)), width, height)
    return Look(found[strip.shows_whole(found.boxes, height)], strip.scale, strip)


def moved(found: Detections, affine: np.ndarray) -> Detections:
    """Under a 2x3 map that only scales, mirrors and shifts."""
    boxes = np.sort(found.boxes.reshape(-1, 2, 2) * affine.diagonal() + affine[:, 2], axis=1).reshape(-1, 4)
    rotated = None if found.rotated is None else rotated_ops.transform(found.rotated, affine)
    return replace(found, boxes=boxes.astype(np.float32), rotated=rotated)


def room_for(model: Model, limit: int) -> int:
    return limit * OVERHEAD_ROOM if model.card.is_rotated else limit


def _best_boxes(model: Model, output: Output, floor: float) -> Detections:
    card, candidates = model.card, np.flatnonzero(output.scores >= floor)
    if len(candidates) > (room := room_for(model, MAX_CANDIDATES)):
        candidates = candidates[np.argsort(-output.scores.flat[candidates], kind="stable")[:room]]
    cells, class_ids = np.divmod(candidates, output.scores.shape[1])
    boxes, scores = output.boxes[cells], output.scores[cells, class_ids]
    match card.suppression:
        case "soft":
            scores = soften(boxes, scores, class_ids, model.max_iou, floor)
            kept = np.argsort(-scores, kind="stable")[: (scores >= floor).sum()]
        case "polygon" | "polygon-mean":  # whatever their classes: one hull has one type
            kept, groups = suppress_rotated(boxes, scores, 0 * class_ids, model.max_iou)
            if card.suppression == "polygon-mean":
                boxes[kept] = rotated_means(boxes, _say(scores, kept, groups), kept, groups)
        case "r-iou":
            kept, _ = suppress_r_iou(boxes, scores, 0 * class_ids, model.max_iou, card.bows_known)
        case _:
            kept, groups = suppress(boxes, scores, class_ids, model.max_iou)
            if card.suppression == "mean":
                boxes[kept] = group_means(boxes, _say(scores, kept, groups), groups)
    kept = kept[: room_for(model, MAX_DETECTIONS)]
    boxes, scores, class_ids = boxes[kept], scores[kept], class_ids[kept]
    if card.is_rotated:
        upright = rotated_ops.bounds(boxes)
        return Detections(upright, scores, class_ids, card.classes, rotated=boxes, bows_known=card.bows_known)
    return Detections(boxes, scores, class_ids, card.classes)


def _say(scores: np.ndarray, kept: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Of each box in its group's mean: none below half of the best score."""
    return np.maximum(scores - scores[kept][groups] / 2, 0)


def _within(found: Detections, width: int, height: int) -> Detections:
    boxes = box_ops.clip(found.boxes.astype(np.float32), width, height)
    return replace(found, boxes=boxes)[(box_ops.sizes(boxes) >= 1).all(axis=1)]
