"""Lines of text: where they are, which belong together, and their pixels.

Letters on a hull stay upright while their row slopes, so a line is a sheared box and not a turned one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np

from masthead.detection.models import Model
from masthead.detection.passes import look_at_whole
from masthead.hull.paddle import LINE_HEIGHT, SIDE_MULTIPLE, Paddle
from masthead.imaging.contrast import stretch
from masthead.imaging.resample import resize, warp

_CORE, _LEAST_SCORE = 0.15, 0.3  # of a pixel in a line, and of a line's best
_LEAST_SPOTTED = 0.12
_BOASTING = 0.5  # PaddleOCR's finder scores nearly every line 1; this makes its scores like ours
_GROWTH = 1.6  # a core grows by this times its area over its perimeter, as the finder was taught
_MAX_GAIN = 4.0
_MAX_LINES = 24  # of one region
_MAX_LENGTH = 10  # heights
_MAX_GAP = 3.0  # heights, between the pieces of a name


class Line(NamedTuple):
    x: float  # of its middle
    y: float
    width: float
    height: float  # of its letters, with a margin
    slope: float
    score: float

    @property
    def box(self) -> np.ndarray:
        half = np.array([self.width, self.height + abs(self.slope) * self.width]) / 2
        return np.tile([self.x, self.y], 2) + np.r_[-half, half]

    @property
    def rotated(self) -> np.ndarray:
        """As in geometry.rotated."""
        angle = math.atan(self.slope)
        return np.array([self.x, self.y, self.width / math.cos(angle), self.height * math.cos(angle), angle])

    @classmethod
    def of(cls, rotated: np.ndarray, score: float) -> Self:
        x, y, length, breadth, angle = rotated.tolist()
        if abs(math.tan(angle)) > 1:  # it is taller than long
            length, breadth, angle = breadth, length, angle + math.pi / 2
        cos = abs(math.cos(angle))
        return cls(x, y, length * cos, breadth / cos, math.tan(angle), score)


def spot_lines(model: Model, image: np.ndarray, region: np.ndarray, scale: float) -> list[Line]:
    """In a box of the picture, by our own `lettering` network, which is quick. The surest first."""
    x1, y1, x2, y2 = region.round().astype(int)
    found = look_at_whole(model, image[y1:y2, x1:x2], scale, _LEAST_SPOTTED).found[:_MAX_LINES]
    assert found.rotated is not None
    boxes = found.rotated + np.array([x1, y1, 0, 0, 0])
    return [Line.of(box, score) for box, score in zip(boxes, found.scores.tolist(), strict=True)]


def find_lines(paddle: Paddle, image: np.ndarray, region: np.ndarray, scale: float) -> list[Line]:
    """The same by PaddleOCR's finder, which takes many times as long and outlines them more exactly."""
    x1, y1, x2, y2 = region.round().astype(int)
    size = (
        np.maximum(1, np.round(np.array([x2 - x1, y2 - y1]) * scale / SIDE_MULTIPLE)).astype(int)
        * SIDE_MULTIPLE
    )
    odds = paddle.text_map(stretch(resize(image[y1:y2, x1:x2], *size), _MAX_GAIN))
    across, down = np.array([x2 - x1, y2 - y1]) / size
    lines = []
    for outline in cv2.findContours((odds > _CORE).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[
        0
    ]:
        left, top, width, height = cv2.boundingRect(outline)
        inside = np.zeros((height, width), np.uint8)
        cv2.drawContours(inside, [outline], 0, 1, cv2.FILLED, offset=(-left, -top))
        patch = odds[top : top + height, left : left + width] * inside
        if min(width, height) >= 2 and (score := float(patch.max())) >= _LEAST_SCORE:
            rows, columns = np.nonzero(patch > min(0.3, score / 2))
            xs, ys = (left + columns + 0.5) * across + x1, (top + rows + 0.5) * down + y1
            lines.append(_line_around(xs, ys, (across + down) / 2, _BOASTING * score))
    return sorted(lines, key=lambda line: -line.score)[:_MAX_LINES]


def _line_around(xs: np.ndarray, ys: np.ndarray, pixel: float, score: float) -> Line:
    is_long = np.ptp(xs) > np.ptp(ys) and xs.std() > 1.3 * ys.std()
    slope = float(np.cov(xs, ys)[0, 1] / np.var(xs, ddof=1)) if is_long else 0.0
    level = ys - slope * (xs - (x := (xs.min() + xs.max()) / 2))
    width, height = np.ptp(xs) + 2 * pixel, np.ptp(level) + 2 * pixel
    growth = _GROWTH * width * height / (width + height)
    return Line(x, (level.min() + level.max()) / 2, width + growth, height + growth, slope, score)


def box_of(row: Sequence[Line]) -> np.ndarray:
    boxes = np.array([line.box for line in row])
    return np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]


def spanning(row: Sequence[Line]) -> Line:
    """One line over all the pieces, and the gaps between them."""
    first, last, (left, _, right, _) = row[0], row[-1], box_of(row)
    slope, x = (last.y - first.y) / max(last.x - first.x, 1), (left + right) / 2
    height, score = max(line.height for line in row), max(line.score for line in row)
    return Line(x, first.y + slope * (x - first.x), right - left, height, slope, score)


def rows_of(lines: Sequence[Line], max_gap: float = _MAX_GAP) -> list[list[Line]]:
    """Two or more pieces of about one height that continue each other, from left to right."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.x):
        misfit, row = min(
            ((_misfit(row[-1], line, max_gap), row) for row in rows),
            key=lambda pair: pair[0],
            default=(np.inf, []),
        )
        if misfit < 1:
            row.append(line)
        else:
            rows.append([line])
    return [row for row in rows if len(row) > 1]


def _misfit(left: Line, right: Line, max_gap: float) -> float:
    height, apart = (left.height + right.height) / 2, right.x - left.x
    gap = (apart - (left.width + right.width) / 2) / height
    if not -0.7 < gap < max_gap or not 0.6 < left.height / right.height < 1 / 0.6:
        return np.inf
    slope = (left.slope * left.width + right.slope * right.width) / (left.width + right.width)
    return abs(right.y - left.y - slope * apart) / (0.3 * height + 0.2 * apart)


def cut(image: np.ndarray, row: Sequence[Line], taller: float = 1, wider: float = 1) -> np.ndarray:
    """The pieces level and side by side, for the recogniser."""
    pieces = []
    for number, line in enumerate(row):
        left = line.x - line.width / 2
        right = line.x + line.width / 2
        if number:
            left = max(left, (left + row[number - 1].x + row[number - 1].width / 2) / 2)
        if number < len(row) - 1:
            right = min(right, (right + row[number + 1].x - row[number + 1].width / 2) / 2)
        down = LINE_HEIGHT / (taller * line.height)
        width = round(np.clip(wider * down * (right - left), 8, _MAX_LENGTH * LINE_HEIGHT))
        across, finer = width / max(right - left, 1), int(1 / down + 1)  # large letters are averaged down
        linear = np.array([[across, 0], [-line.slope * down, down]])
        shift = [(line.x - left) * across, LINE_HEIGHT / 2] - linear @ [line.x, line.y]
        large = warp(
            image,
            finer * np.column_stack([linear, shift]),
            finer * width,
            finer * LINE_HEIGHT,
            cv2.INTER_CUBIC,
        )
        pieces.append(cv2.resize(large, (width, LINE_HEIGHT), interpolation=cv2.INTER_AREA))
    return stretch(np.hstack(pieces), _MAX_GAIN)
