"""Where to look closer: a strip across the frame, tilted with the waterline."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.imaging.resample import resize
from masthead.imaging.waterline import far_edge
from masthead.scene import Detections

_HEIGHT_SHARE = 0.1  # of the strip's width: 192 px at 1080p
_MAX_WIDTH = 8192
_MIN_WATERLINE = 0.1  # the share of columns in which the water must have a far edge
_SLOPES = np.tan(np.radians([0, *(sign * tilt for tilt in range(2, 22, 2) for sign in (1, -1))]))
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


def plan_strips(hints, width, height, multiple):
    s = plan_strip(hints, width, height, float(np.clip(1600 / width, 1, 2)), multiple)
    return [s] if s else []


def plan_strip(
    hints: Detections, width: int, height: int, scale: float, multiple: int, least=3
) -> Strip | None:
    """The strip that holds most of the water's far edge and of the small objects in `hints`.

    None where there is no waterline.
    """
    if hints.water is None:
        return None
    edge = far_edge(hints.water)
    columns = np.flatnonzero(~np.isnan(edge))
    if len(columns) < _MIN_WATERLINE * len(edge):
        return None
    scale = min(scale, _MAX_WIDTH / width)
    strip_width = math.ceil(round(width * scale) / multiple) * multiple
    strip_height = (
        max(least, round(_HEIGHT_SHARE * min(strip_width, 2 * height * scale) / multiple)) * multiple
    )
    rows = strip_height / scale

    # Every point of interest votes for the strips that hold it. The higher an edge, the farther it is.
    edge_y = edge[columns] * height
    edge_votes = np.exp(-np.maximum(edge_y - np.median(edge_y), 0) / rows) / len(edge)
    small = hints[box_ops.sizes(hints.boxes)[:, 1] < rows / 3]
    x = np.concatenate([(columns + 0.5) / len(edge) * width, box_ops.centres(small.boxes)[:, 0]])
    y = np.concatenate([edge_y, box_ops.centres(small.boxes)[:, 1]])
    votes = np.concatenate([edge_votes, _HINT_VOTE * small.scores / max(1, small.scores.sum())])

    at_middle = y - _SLOPES[:, None] * (x - width / 2)  # (slopes, points)
    middles = np.median(at_middle, axis=1)[:, None] + np.linspace(-1, 1, 25) * rows
    offsets = np.abs(np.subtract(at_middle[:, None], middles[..., None], dtype=np.float32)) / (rows / 2)
    # Full marks in the middle, and a slight preference for lying level, which needs no shear.
    merit = np.maximum(1 - offsets * offsets * offsets, 0) @ votes.astype(np.float32) * (1 - 0.3 * np.abs(_SLOPES[:, None]))
    best_slope, best_middle = np.unravel_index(merit.argmax(), merit.shape)
    slope = float(_SLOPES[best_slope])
    middle = middles[best_slope, best_middle] + _BIAS * rows
    top = np.clip(middle - rows / 2, 0, max(0, height - rows)) - slope * width / 2
    return Strip(round(top), slope, scale, strip_width, strip_height)


_HINT_VOTE = 1.0
_BIAS = 0.0
