"""The panorama's pixels: bearing grows evenly to the right, and elevation upwards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from masthead.geometry.camera import View, rays_along

CELL = 8  # pixels; the sides are multiples of it, and seams and exposure are worked out cell by cell
MAX_WIDTH, MAX_PIXELS = 16_384, 32_000_000  # the first is H.264's
_BINS = 3600  # of bearing, in which a gap in the ring is looked for


@dataclass(frozen=True)
class Sheet:
    width: int
    height: int
    left: float  # the bearing of its left edge, in radians
    top: float  # the elevation of its top
    scale: float  # pixels a radian
    is_ring: bool  # then the bow is in the middle, and the two edges meet astern

    @classmethod
    def around(cls, views: Sequence[View]) -> Self:
        """All that they see, as sharp as in the middle of their pictures."""
        spans = np.array([view.span for view in views])
        bearings = np.arange(_BINS) * math.tau / _BINS
        is_ring = bool(
            ((bearings - spans[:, :1]) % math.tau <= spans[:, 2:3] - spans[:, :1]).any(axis=0).all()
        )
        # Otherwise it starts at the left edge from which the way round to the last right edge is shortest.
        reaches = ((spans[:, 0] - spans[:, :1]) % math.tau + spans[:, 2] - spans[:, 0]).max(axis=1)
        left, across = (-math.pi, math.tau) if is_ring else (spans[reaches.argmin(), 0], reaches.min())
        top, down = spans[:, 3].max(), spans[:, 3].max() - spans[:, 1].min()
        sharpest = float(np.median([view.lens.focal[0] for view in views]))
        scale = min(sharpest, MAX_WIDTH / across, math.sqrt(MAX_PIXELS / (across * down)))
        width = CELL * max(1, int(scale * across / CELL))
        height = CELL * math.ceil(width / across * down / CELL)
        return cls(width, height, float(left), float(top), float(width / across), is_ring)

    def rays(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(rows, columns, 3) float32, at these x and y."""
        bearings, elevations = self.left + columns / self.scale, self.top - rows[:, None] / self.scale
        return rays_along(bearings.astype(np.float32), elevations.astype(np.float32))

    def boxes(self, spans: np.ndarray) -> np.ndarray:
        """Of (N, 4) spans of bearing and elevation. One that lies across a ring's edges ends past `width`."""
        left = (spans[:, 0] - self.left + 1e-6) % math.tau
        sides = left, self.top - spans[:, 3], left + spans[:, 2] - spans[:, 0], self.top - spans[:, 1]
        return np.column_stack(sides) * self.scale

    def columns_of(self, view: View) -> list[slice]:
        """In cells: one stretch, or two for a view across a ring's edges."""
        (x1, _, x2, _), count = self.boxes(view.span[None])[0] / CELL, self.width // CELL
        stretches = [
            slice(int(x1), min(math.ceil(x2), count)),
            slice(0, (math.ceil(x2) - count) * self.is_ring),
        ]
        return [stretch for stretch in stretches if stretch.stop > stretch.start]
