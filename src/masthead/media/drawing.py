"""Detections drawn on their picture."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from masthead.geometry.rotated import corners
from masthead.scene import Detections

# Told apart on blue, green and brown water, and by most colour-blind eyes.
_COLOURS = [(255, 196, 0), (255, 110, 220), (255, 90, 60), (130, 255, 240), (190, 255, 90), (255, 255, 255)]
_GAP = 2  # pixels between a box and its outline, so that a far boat stays visible
_SUBPIXEL_BITS = 4
_CROWD = 40  # objects, past which captions would hide them


def draw_detections(image: np.ndarray, found: Detections) -> np.ndarray:
    """A copy with boxes and captions. Where captions would overlap, only the surest is written.

    In a crowd, only an object that is wider than its caption has one.
    """
    canvas = image.copy()
    height, width = image.shape[:2]
    text_size, line = max(11, max(height, width) // 120), 1 + max(height, width) // 1500
    colours = [_COLOURS[class_id % len(_COLOURS)] for class_id in found.class_ids]
    if found.rotated is None:
        boxes = found.boxes.round().astype(int) + np.array([-1, -1, 1, 1]) * _GAP
        for box, colour in zip(boxes, colours, strict=True):
            cv2.rectangle(canvas, box[:2], box[2:], colour, line)
            if found.bearings is not None:  # the rest of one that lies across a ring's edges
                cv2.rectangle(canvas, box[:2] - [width, 0], box[2:] - [width, 0], colour, line)
        anchors = boxes[:, [0, 1, 0, 3]]  # x and y for a caption above, then for one below
    else:
        anchors = _draw_rotated(canvas, found.rotated, found.bows_known, colours, line)

    font = cv2.FontFace("uni")
    taken: list[tuple[int, int, int, int]] = []
    for row in np.argsort(-found.scores):
        text = _caption(found, row)
        w, h = cv2.getTextSize((0, 0), text, (0, 0), font, text_size)[2] + 4, text_size + 3
        if len(found) > _CROWD and w > found.boxes[row, 2] - found.boxes[row, 0]:
            continue
        for left, top in ((anchors[row, 0], anchors[row, 1] - h), anchors[row, 2:]):
            x, y = max(0, min(left, width - w)), max(0, top)
            if not any(x < x2 and x1 < x + w and y < y2 and y1 < y + h for x1, y1, x2, y2 in taken):
                taken.append((x, y, x + w, y + h))
                cv2.rectangle(canvas, (x, y), (x + w, y + h), colours[row], cv2.FILLED)
                cv2.putText(canvas, text, (x + 2, y + text_size - 1), (0, 0, 0), font, text_size)
                break
    return canvas


def draw_labelled(
    image: np.ndarray, boxes: Sequence[Sequence[float]], captions: Sequence[str], ids: Sequence[int]
) -> np.ndarray:
    """Boxes under captions of their own. An id keeps its colour."""
    class_ids = np.arange(len(ids)) * len(_COLOURS) + np.array(ids, int) % len(_COLOURS)
    classes = tuple(caption for caption in captions for _ in _COLOURS)
    return draw_detections(
        image, Detections(np.reshape(boxes, (-1, 4)), np.full(len(ids), np.nan), class_ids, classes)
    )


def _draw_rotated(
    canvas: np.ndarray, rotated: np.ndarray, bows_known: bool, colours: list[tuple[int, int, int]], line: int
) -> np.ndarray:
    """Outlines, with an arrowhead ahead of each known bow. Gives each drawing's top and bottom points."""

    def fixed_point(points: np.ndarray) -> list[np.ndarray]:
        return [((points - 0.5) * 2**_SUBPIXEL_BITS).round().astype(np.int32)]  # from edges to pixel centres

    outlines = corners(rotated + np.array([0, 0, 2, 2, 0]) * _GAP)
    for outline, colour in zip(outlines, colours, strict=True):
        cv2.polylines(canvas, fixed_point(outline), True, colour, line, cv2.LINE_AA, _SUBPIXEL_BITS)
    if bows_known:
        cos, sin = np.cos(rotated[:, 4]), np.sin(rotated[:, 4])
        size = (rotated[:, 3:4] / 2).clip(4 * line, 8 * line)
        ahead, abeam = size * np.column_stack([cos, sin]), size * np.column_stack([-sin, cos])
        bows = outlines[:, :2].mean(axis=1)
        arrowheads = np.stack([bows - abeam, bows + 1.5 * ahead, bows + abeam], axis=1)
        for arrowhead, colour in zip(arrowheads, colours, strict=True):
            cv2.fillPoly(canvas, fixed_point(arrowhead), colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        outlines = np.hstack([outlines, arrowheads])
    rows, y = np.arange(len(outlines)), outlines[..., 1]
    return np.hstack([outlines[rows, y.argmin(axis=1)], outlines[rows, y.argmax(axis=1)]]).round().astype(int)


def _caption(found: Detections, row: int) -> str:
    label, kind = found.classes[found.class_ids[row]], None if found.kinds is None else found.kinds[row]
    name = label if can_spell(label) else f"class {found.class_ids[row]}"
    if kind and kind != label and can_spell(kind):
        name += f" ({kind})"
    return name if np.isnan(found.scores[row]) else f"{name} {found.scores[row]:.2f}"  # a label has no score


@lru_cache(maxsize=1024)
def can_spell(label: str) -> bool:
    """OpenCV draws a question mark for a letter that its font lacks, as it does Chinese."""

    def drawn(letter: str) -> bytes:
        sheet = np.zeros((24, 24, 3), np.uint8)
        cv2.putText(sheet, letter, (2, 18), (255, 255, 255), cv2.FontFace("uni"), 16)
        return sheet.tobytes()

    return all(letter.isascii() or drawn(letter) != drawn("?") for letter in label)
