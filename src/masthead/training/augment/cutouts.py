"""Cutting an object out of its picture, given only its box."""

from dataclasses import dataclass

import cv2
import numpy as np

from masthead.imaging.resample import resize

_LONG_SIDE = 160  # pixels kept of an object
_MARGIN = 4  # pixels of backdrop beside it, at that size


@dataclass(frozen=True, eq=False)
class Cutout:
    rgba: np.ndarray  # (H, W, 4) uint8, as large as the box, colours premultiplied by alpha
    backdrop: np.ndarray  # (3,) the mean colour that it stood against


def cut_out(image: np.ndarray, box: np.ndarray) -> Cutout | None:
    """Separate an object from sky and water, or give None where the backdrop is too busy for that.

    Sky and water change little along a row, so the backdrop behind the object is interpolated from
    the margins to its left and right. Unlike a segmenter's mask, the difference keeps masts and rails.
    """
    patch = _with_margins(image, box)
    if patch is None:
        return None
    pixels = patch.astype(np.float32)
    left, right, inside = pixels[:, :_MARGIN], pixels[:, -_MARGIN:], pixels[:, _MARGIN:-_MARGIN]
    ends = np.stack([np.median(left, axis=1), np.median(right, axis=1)], axis=1)
    if np.percentile(np.abs(ends[:, 0] - ends[:, 1]).max(axis=1), 70) > 24:
        return None
    backdrop = cv2.resize(ends, (inside.shape[1], inside.shape[0]))
    ripple = cv2.blur((left.std(axis=1) + right.std(axis=1)).max(axis=1)[:, None], (1, 7))
    difference = cv2.blur(np.abs(inside - backdrop).max(axis=2), (2, 2))
    alpha = ((difference - 9 - 1.2 * ripple) / 12).clip(0, 1)

    body = _main_body(alpha > 0.5)
    if not _fills_its_box(body):
        return None
    outline = cv2.dilate(body, np.ones((5, 5), np.uint8))
    alpha = np.maximum(alpha * outline, cv2.erode(body, np.ones((3, 3), np.uint8)))[..., None]
    return Cutout(np.dstack([inside * alpha, 255 * alpha]).astype(np.uint8), backdrop.mean(axis=(0, 1)))


def _with_margins(image: np.ndarray, box: np.ndarray) -> np.ndarray | None:
    scale = min(1.0, _LONG_SIDE / float((box[2:] - box[:2]).max()))
    x1, y1, x2, y2 = box.round().astype(int)
    margin = round(_MARGIN / scale)
    width, height = round((x2 - x1) * scale), round((y2 - y1) * scale)
    if x1 < margin or x2 + margin > image.shape[1] or min(width, height) < 8:
        return None
    return resize(image[y1:y2, x1 - margin : x2 + margin], width + 2 * _MARGIN, height)


def _main_body(differs: np.ndarray) -> np.ndarray:
    """The largest blob with its holes filled, as uint8 0 or 1."""
    closed = cv2.morphologyEx(differs.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    body = np.zeros_like(closed)
    if outlines:
        cv2.drawContours(body, [max(outlines, key=cv2.contourArea)], -1, 1, cv2.FILLED)
    return body


def _fills_its_box(body: np.ndarray) -> bool:
    """Whether the blob is plausibly the whole object and no more: it spans the box but not its top edge."""
    _, _, width, height = cv2.boundingRect(body)
    spans = width > 0.85 * body.shape[1] and height > 0.72 * body.shape[0]
    return bool(spans and 0.22 < body.mean() < 0.85 and body[: len(body) // 8].mean() < 0.4)
