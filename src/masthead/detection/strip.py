"""Where to look closer: strips across the frame, tilted with the waterline."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.imaging.resample import resize
from masthead.imaging.waterline import far_edge
from masthead.scene import Detections

_FINE_WIDTH, _COARSE_WIDTH = 1600, 1216  # pixels: the least of each strip, as far as magnifying helps
_HEIGHT_SHARE = 0.1  # of a strip's width, at the least
_MAX_WIDTH = 8192
_MIN_WATERLINE = 0.1  # the share of columns in which the water must have a far edge
_SLOPES = np.tan(np.radians([0, *(sign * tilt for tilt in range(3, 24, 3) for sign in (1, -1))]))
_SHIFTS = np.linspace(-2, 2, 25, dtype=np.float32)  # from the median point, in halves of a strip's height
_TILTED_MERIT = 0.85  # shear distorts a hull, so a strip lies level unless tilting clearly holds more
_COLUMN = 8  # pixels: a tilted strip is cut from columns this wide


@dataclass(frozen=True)
class Strip:
    """Rows `top + slope * x` and down of the frame, scaled. Shearing leaves no seam for a hull to cross."""

    top: float
    slope: float
    scale: float
    width: int  # in the strip's own pixels, as is the height
    height: int

    def cut_from(self, image: np.ndarray) -> np.ndarray:
        frame_height, frame_width = image.shape[:2]
        rows = round(self.height / self.scale)
        step = _COLUMN if self.slope else frame_width
        columns = []
        for x in range(0, frame_width, step):
            top = round(self.top + self.slope * (x + step / 2))
            inside = 0 <= top <= frame_height - rows
            span = slice(top, top + rows) if inside else np.arange(top, top + rows).clip(0, frame_height - 1)
            columns.append(image[span, x : x + step])
        pixels = np.hstack(columns) if self.slope else columns[0]
        pixels = resize(pixels, round(frame_width * self.scale), self.height)
        return cv2.copyMakeBorder(pixels, 0, 0, 0, self.width - pixels.shape[1], cv2.BORDER_REPLICATE)

    def to_frame(self, boxes: np.ndarray) -> np.ndarray:
        """The frame's boxes for those in the strip."""
        affine = np.array([[1 / self.scale, 0, 0], [self.slope / self.scale, 1 / self.scale, self.top]])
        return box_ops.transform(boxes, affine)

    def shows_whole(self, boxes: np.ndarray, frame_height: int) -> np.ndarray:
        """Whether each of the frame's boxes is clear of the edges at which the strip cuts the frame."""
        top = self.top + self.slope * box_ops.centres(boxes)[:, 0]
        bottom, margin = top + self.height / self.scale, 3 / self.scale
        return ((boxes[:, 1] > top + margin) | (top <= 0)) & (
            (boxes[:, 3] < bottom - margin) | (bottom >= frame_height)
        )


def plan_strips(hints: Detections, width: int, height: int, multiple: int) -> list[Strip]:
    """A narrow strip for the farthest objects, and a deeper, coarser one for those in between.

    `hints` is what the overview found. With no waterline in it there are no strips.
    """
    if hints.water is None:
        return []
    edge = far_edge(hints.water)
    columns = np.flatnonzero(~np.isnan(edge))
    if len(columns) < _MIN_WATERLINE * len(edge):
        return []
    waterline = np.column_stack([(columns + 0.5) / len(edge) * width, edge[columns] * height])[::2]
    fine = min(max(_FINE_WIDTH / width, 1), 2, _MAX_WIDTH / width)
    coarse = min(max(_COARSE_WIDTH / width, 0.6 * fine), 1.5)
    strips = []
    for scale, least_height in ((fine, 192), (coarse, 256)):
        strip_width = math.ceil(round(width * scale) / multiple) * multiple
        share = _HEIGHT_SHARE * min(strip_width, 2 * height * scale)
        strip_height = round(max(least_height, share) / multiple) * multiple
        rows = strip_height / scale
        middle, slope = _best_line(*_votes(waterline, 2 / len(edge), hints, rows), rows, width)
        top = min(max(middle - rows / 2, 0), max(0, height - rows)) - slope * width / 2
        strips.append(Strip(round(top), slope, scale, strip_width, strip_height))
    return strips


def _votes(
    waterline: np.ndarray, each: float, hints: Detections, rows: float
) -> tuple[np.ndarray, np.ndarray]:
    """(N, 2) points worth a closer look, and their (N,) votes: the water's far edge, and small objects."""
    nearness = np.maximum(waterline[:, 1] - np.median(waterline[:, 1]), 0) / rows
    is_small = box_ops.sizes(hints.boxes)[:, 1] < rows / 3
    scores = hints.scores[is_small]
    points = np.vstack([waterline, box_ops.centres(hints.boxes[is_small])])
    return points, np.concatenate([each * np.exp(-nearness), scores / max(1, scores.sum())])


def _best_line(points: np.ndarray, votes: np.ndarray, rows: float, width: int) -> tuple[float, float]:
    """The row at the frame's centre, and the slope, of the strip whose middle is nearest the most votes."""
    heights = ((points[:, 1] - _SLOPES[:, None] * (points[:, 0] - width / 2)) / (rows / 2)).astype(np.float32)
    middles = np.sort(heights, axis=1)[:, len(points) // 2, None] + _SHIFTS  # (slopes, shifts)
    offsets = np.abs(heights[:, None] - middles[..., None])
    merit = np.maximum(1 - offsets * offsets * offsets, 0) @ votes.astype(np.float32)
    merit[1:] *= _TILTED_MERIT
    slope, shift = np.unravel_index(merit.argmax(), merit.shape)
    return float(middles[slope, shift]) * rows / 2, float(_SLOPES[slope])
