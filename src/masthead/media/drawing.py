"""Detections drawn on their picture."""

from functools import lru_cache

import cv2
import numpy as np

from masthead.scene import Detections

# Told apart on blue, green and brown water, and by most colour-blind eyes.
_COLOURS = [(255, 196, 0), (255, 110, 220), (255, 90, 60), (130, 255, 240), (190, 255, 90), (255, 255, 255)]
_GAP = 2  # pixels between a box and its outline, so that a far boat stays visible


def draw_detections(image: np.ndarray, found: Detections) -> np.ndarray:
    """A copy with boxes and captions. Where captions would overlap, only the surest is written."""
    canvas = image.copy()
    height, width = image.shape[:2]
    text_size, line = max(11, max(height, width) // 120), 1 + max(height, width) // 1500
    boxes = found.boxes.round().astype(int) + np.array([-1, -1, 1, 1]) * _GAP
    colours = [_COLOURS[class_id % len(_COLOURS)] for class_id in found.class_ids]
    for box, colour in zip(boxes, colours, strict=True):
        cv2.rectangle(canvas, box[:2], box[2:], colour, line)

    font = cv2.FontFace("uni")
    taken: list[tuple[int, int, int, int]] = []
    for row in np.argsort(-found.scores):
        label = found.classes[found.class_ids[row]]
        text = f"{label if _can_spell(label) else f'class {found.class_ids[row]}'} {found.scores[row]:.2f}"
        w, h = cv2.getTextSize((0, 0), text, (0, 0), font, text_size)[2] + 4, text_size + 3
        x = max(0, min(boxes[row, 0], width - w))
        for y in (max(0, boxes[row, 1] - h), boxes[row, 3]):
            if not any(x < x2 and x1 < x + w and y < y2 and y1 < y + h for x1, y1, x2, y2 in taken):
                taken.append((x, y, x + w, y + h))
                cv2.rectangle(canvas, (x, y), (x + w, y + h), colours[row], cv2.FILLED)
                cv2.putText(canvas, text, (x + 2, y + text_size - 1), (0, 0, 0), font, text_size)
                break
    return canvas


@lru_cache(maxsize=1024)
def _can_spell(label: str) -> bool:
    """OpenCV draws a question mark for a letter that its font lacks, as it does Chinese."""

    def drawn(letter: str) -> bytes:
        sheet = np.zeros((24, 24, 3), np.uint8)
        cv2.putText(sheet, letter, (2, 18), (255, 255, 255), cv2.FontFace("uni"), 16)
        return sheet.tobytes()

    return all(letter.isascii() or drawn(letter) != drawn("?") for letter in label)
