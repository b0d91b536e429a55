"""A hull's outline, and the fittings that ships of several types share."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from masthead.simulation.overhead.canvas import Canvas, Colour, Plot, Range, pick, shade, vary

type Shapes = Literal["trained", "held-out"]

WHITES = [(238, 238, 232), (222, 224, 222), (228, 220, 200), (200, 204, 206)]
DARK, ORANGE = (38, 40, 44), (226, 104, 44)
_HELD_OUT_BAND = (0.35, 0.65)


def proportion(rng: np.random.Generator, shapes: Shapes, low: float, high: float) -> float:
    """Held-out shapes take the middle 30% of the range, and trained ones the rest."""
    start, end = _HELD_OUT_BAND
    if shapes == "held-out":
        share = rng.uniform(start, end)
    else:
        share = rng.uniform(0, 1 - (end - start))
        share += (end - start) * (share >= start)
    return low + share * (high - low)


@dataclass(frozen=True)
class Lines:
    """The ranges of a type's outline."""

    slenderness: Range  # length over breadth
    entrance: Range  # the share of the length over which the bow narrows
    fullness: Range  # of the bow: 0.5 is an ellipse, 1 a pointed arch
    transom: Range  # the stern's share of the breadth
    run: Range = (0.08, 0.2)  # the share of the length over which the stern narrows


class Hull(Plot):
    def __init__(self, canvas: Canvas, box: np.ndarray, lines: Lines, shapes: Shapes) -> None:
        super().__init__(canvas, box, floor=box[3] * canvas.rng.uniform(0.1, 0.35))
        self.shapes = shapes
        self.white = vary(self.rng, WHITES)
        self._entrance, self._fullness, self._transom, self._run = (
            self.measure(*limits) for limits in (lines.entrance, lines.fullness, lines.transom, lines.run)
        )

    def measure(self, low: float, high: float) -> float:
        return proportion(self.rng, self.shapes, low, high)

    def layout(self, *trained: str, held_out: str) -> str:
        return held_out if self.shapes == "held-out" else pick(self.rng, trained)

    def beam(self, x: np.ndarray | float) -> np.ndarray:
        """The share of the breadth at each x."""
        forward, aft = np.maximum(1 - (1 - x) / self._entrance, 0), np.maximum(1 - x / self._run, 0)
        return abs(1 - forward**2) ** self._fullness * (1 - (1 - self._transom) * aft**2.5)

    def deck(
        self, aft: float, fore: float, colour: Colour, wide: float = 1, height: float = 0, heat: float = 0
    ) -> None:
        """A stretch of the hull's own outline."""
        x = aft + (fore - aft) * _STATIONS
        self.polygon(_mirrored(x, wide * self.beam(x)), colour, height, heat)

    def house(self, aft: float, fore: float, wide: float, colour: Colour, height: float) -> None:
        """A deckhouse with a rounded front."""
        x = aft + (fore - aft) * _STATIONS
        nose = np.sqrt(1 - 0.85 * np.maximum(_STATIONS * 4 - 3, 0) ** 2)
        self.polygon(_mirrored(x, wide * self.beam(x) * nose), colour, height, heat=0.1)

    def plate(self, colour: Colour, rail: Colour | None = None) -> None:
        """The whole deck, inside a rail."""
        self.deck(0, 1, rail or pick(self.rng, [shade(colour, 0.6), shade(colour, 1.3), colour, self.white]))
        rim = self.rng.uniform(0.06, 0.14) + 0.6 / self.breadth
        inset = rim * self.breadth / self.length / 2
        self.deck(inset, 1 - 2 * inset, colour, 1 - rim)

    def gear(self, aft: float, fore: float, count: int, colour: Colour, height: float = 0) -> None:
        """Winches, vents and lockers: specks lighter and darker than `colour`, fewer on a small ship."""
        count = round(count * min(1, self.breadth / 22))
        x = self.rng.uniform(aft, fore, count)
        y = self.rng.uniform(-0.7, 0.7, count) * self.beam(x)
        for at, across, (long, wide, tone) in zip(x, y, self.rng.random((count, 3)).tolist(), strict=True):
            long *= 0.16 * self.breadth / self.length
            self.block(at, across, long, 0.1 * wide, shade(colour, 0.45 + 1.1 * tone), height + 0.04)

    def funnel(self, x: float, y: float, wide: float, height: float, colour: Colour | None = None) -> None:
        long = 1.2 * wide * self.breadth / self.length
        colour = colour or vary(self.rng, [DARK, self.white, (44, 78, 140), (170, 50, 40), (214, 170, 60)])
        self.block(x, y, long, wide, colour, height, heat=0.55)
        self.block(x, y, long * 0.45, wide * 0.45, DARK, height, heat=1)

    def accommodation(self, x: float, long: float, has_funnel: bool = True) -> None:
        """A merchant ship's tower, with the bridge wings along its front and the funnel behind."""
        height, wide = self.rng.uniform(0.45, 0.85), self.rng.uniform(0.55, 0.85)
        roof = pick(self.rng, [self.white, self.white, shade(self.white, 0.75), (110, 140, 124)])
        self.block(x, 0, long, wide, self.white, 0.7 * height, heat=0.15)
        self.block(x - 0.1 * long, 0, 0.6 * long, 0.7 * wide, roof, 0.85 * height, heat=0.15)
        self.block(x + 0.33 * long, 0, 0.22 * long, 0.98, self.white, height, heat=0.1)
        self.gear(x - 0.3 * long, x + 0.3 * long, 4, shade(self.white, 0.7), 0.85 * height)
        self.block(x - 0.3 * long, pick(self.rng, [-0.82, 0.82]), 0.35 * long, 0.06, ORANGE, 0.2)
        if has_funnel:
            self.funnel(x - 0.85 * long, 0, self.rng.uniform(0.18, 0.3), height)

    def mooring_decks(self, colour: Colour) -> None:
        """The forecastle with its two windlasses, and the gear on the poop."""
        self.deck(self.measure(0.92, 0.95), 0.99, shade(colour, self.rng.uniform(0.8, 1.3)), 0.85, 0.05)
        for side in (-0.25, 0.25):
            self.block(0.955, side, 0.012, 0.08, shade(colour, 0.55), 0.08)
        self.gear(0.92, 0.98, 4, colour)
        self.gear(0.015, 0.08, 6, colour)


def _mirrored(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.array([np.concatenate([x, x[::-1]]), np.concatenate([y, -y[::-1]])]).T


_STATIONS = (1 - np.cos(np.linspace(0, np.pi, 20))) / 2  # closer at the ends, where a hull curves
