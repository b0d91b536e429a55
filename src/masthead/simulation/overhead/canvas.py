"""Solid things seen from above, as polygons with a colour and a height."""

from collections.abc import Sequence

import cv2
import numpy as np

type Colour = Sequence[float]
type Range = tuple[float, float]

_FINE = 2  # canvas pixels to a picture's pixel, each way
_SUBPIXEL_BITS = 4
_LEVELS = 6  # steps of stored height to a pixel


def pick[T](rng: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.random() * len(choices))]


def shade(colour: Colour, factor: float) -> Colour:
    return [part * factor for part in colour]


def vary(rng: np.random.Generator, colours: Sequence[Colour]) -> Colour:
    """One of the colours, faded and tinted a little."""
    colour = np.array(pick(rng, colours), float)
    colour += rng.uniform(-0.1, 0.4) * (colour.mean() - colour)
    return (colour * rng.uniform(0.85, 1.12) + rng.normal(0, 3, 3)).tolist()


class Canvas:
    """Later polygons cover earlier ones. Places and heights are in pixels of the finished picture."""

    def __init__(self, rng: np.random.Generator, size: int, infrared: bool) -> None:
        self.rng, self.size = rng, size
        self.lean = rng.normal(0, 0.13, 2)  # how far a top is displaced for its height, off the nadir
        # In infrared a surface shows its warmth, which has little to do with how bright its paint is.
        self._warmth_from_paint = (
            (pick(rng, [-1, 1]) * rng.uniform(0.05, 0.2, 3)).tolist() if infrared else None
        )
        self.warmth = 0.0  # of the thing being drawn, from 0 to 255
        self._pixels = np.zeros((_FINE * size, _FINE * size, 4), np.uint8)

    def fill(self, points: np.ndarray, colour: Colour, height: float, heat: float = 0) -> None:
        """`heat` shows only in infrared: 1 is a funnel's."""
        if self._warmth_from_paint is not None:
            paint = sum(w * (part - 128) for w, part in zip(self._warmth_from_paint, colour, strict=True))
            colour = [self.warmth + paint + 110 * heat + self.rng.normal(0, 7)] * 3
        corners = ((points - 0.5) * (_FINE << _SUBPIXEL_BITS)).astype(np.int32)
        cv2.fillPoly(self._pixels, [corners], (*colour, 1 + _LEVELS * height), cv2.LINE_8, _SUBPIXEL_BITS)

    def layers(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Anti-aliased: (3, H, W) colour multiplied by cover, (H, W) cover from 0 to 1, and (H, W) height."""
        is_solid = cv2.threshold(cv2.extractChannel(self._pixels, 3), 0, 255, cv2.THRESH_BINARY)[1]
        planes = np.array(cv2.split(cv2.pyrDown(self._pixels)), np.float32)
        return planes[:3], cv2.pyrDown(is_solid) / np.float32(255), planes[3] / _LEVELS


class Plot:
    """A rotated box to draw in: x runs from 0 at its stern to 1 at its bow, y from -1 to 1 to starboard.

    Heights are in breadths above `floor`, which is in pixels.
    """

    def __init__(self, canvas: Canvas, box: np.ndarray, floor: float) -> None:
        self.canvas, self.rng, self.floor = canvas, canvas.rng, floor
        self.length, self.breadth = float(box[2]), float(box[3])
        cos, sin = np.cos(box[4]), np.sin(box[4])
        self._axes = np.array([[cos, sin], [-sin, cos]]) * [[self.length], [self.breadth / 2]]
        self._origin = box[:2] - self._axes[0] / 2

    def polygon(
        self, points: np.ndarray | Sequence, colour: Colour, height: float = 0, heat: float = 0
    ) -> None:
        base, rise = np.dot(points, self._axes) + self._origin, height * self.breadth
        if rise > 2:
            for share in (0, 0.5):  # its walls
                wall = base + share * rise * self.canvas.lean
                self.canvas.fill(wall, shade(colour, 0.72), self.floor + rise, heat)
        self.canvas.fill(base + rise * self.canvas.lean, colour, self.floor + rise, heat)

    def block(
        self, x: float, y: float, long: float, wide: float, colour: Colour, height: float = 0, heat: float = 0
    ) -> None:
        """A rectangle about x and y. A `wide` of 1 is the whole breadth."""
        aft, fore, port, starboard = x - long / 2, x + long / 2, y - wide, y + wide
        self.polygon([(aft, port), (fore, port), (fore, starboard), (aft, starboard)], colour, height, heat)

    def disc(
        self, x: float, y: float, wide: float, colour: Colour, height: float = 0, heat: float = 0
    ) -> None:
        radii = wide * self.breadth / self.length / 2, wide
        self.polygon(_CIRCLE * radii + (x, y), colour, height, heat)


_CIRCLE = np.column_stack([wave(np.linspace(0, 2 * np.pi, 16, endpoint=False)) for wave in (np.cos, np.sin)])
