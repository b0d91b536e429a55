"""Things afloat as stacks of prisms, in their own lengths: x ahead, y to starboard, z up from the water."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from masthead.simulation.voyage.scene import Shape

type Colour = tuple[int, int, int]
_WHITE, _GLASS, _GREY, _NAVY = (232, 232, 226), (36, 46, 58), (96, 98, 100), (28, 40, 74)
_SKIN = (222, 166, 146)


class Prism(NamedTuple):
    colour: Colour
    low: np.ndarray  # (N, 3), clockwise from above
    high: np.ndarray


def _ring(plan: list[tuple[float, float]], z: float | list[float]) -> np.ndarray:
    """A whole outline from its starboard half, bow first."""
    half = np.column_stack([plan, np.broadcast_to(z, len(plan))])
    return np.vstack([half, half[::-1] * [1, -1, 1]])


def _block(
    colour: Colour, aft: float, fore: float, beam: float, low: float, high: float, rake: float = 0
) -> Prism:
    return Prism(
        colour,
        _ring([(fore, beam / 2), (aft, beam / 2)], low),
        _ring([(fore - rake, beam * 0.46), (aft, beam * 0.46)], high),
    )


def _hull(colour: Colour, boot: Colour, beam: float, freeboard: float) -> list[Prism]:
    def outline(bow: float, width: float, z: list[float]) -> np.ndarray:
        return _ring([(bow, 0.004), (bow - 0.2, 0.42 * width), (0.1, width / 2), (-0.5, 0.46 * width)], z)

    water, stripe = outline(0.42, 0.88 * beam, [0] * 4), outline(0.44, 0.92 * beam, [0.22 * freeboard] * 4)
    return [
        Prism(boot, water, stripe),
        Prism(colour, stripe, outline(0.5, beam, [s * freeboard for s in (1.35, 1.15, 1, 0.95)])),
    ]


def _house(aft: float, fore: float, beam: float, low: float, high: float, rake: float = 0) -> list[Prism]:
    """White, with a band of windows."""
    sill, lintel = low + 0.45 * (high - low), low + 0.85 * (high - low)
    return [
        _block(_WHITE, aft, fore, beam, low, sill, 0.4 * rake),
        _block(_GLASS, aft + 0.02, fore - 0.4 * rake, 0.92 * beam, sill, lintel, 0.5 * rake),
        _block(_WHITE, aft - 0.02, fore - 0.7 * rake, beam, lintel, high),
    ]


def _round(
    colour: Colour, y: float, deep: float, wide: float, rings: list[tuple[float, float]]
) -> list[Prism]:
    """Ovals about a point to starboard, each with its height and its share of these radii."""
    turns = np.arange(8) * np.pi / 4
    ovals = [
        np.column_stack([share * deep * np.cos(turns), y + share * wide * np.sin(turns), np.full(8, z)])
        for z, share in rings
    ]
    return [Prism(colour, low, high) for low, high in pairwise(ovals)]


def _litter(count: int) -> list[Prism]:
    """Boxes, bags and bottles that have drifted together."""
    rng, colours = np.random.default_rng(1), [_WHITE, (196, 176, 130), (70, 120, 190), _WHITE, (110, 84, 56)]
    pieces = []
    for number in range(count):
        centre, turns = rng.uniform(-0.35, 0.35, 2), rng.uniform(0, 6) + np.arange(5) * 1.257
        plan = np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(0.08, 0.2, (5, 1))
        low, high = (
            np.column_stack([centre + plan * share, z])
            for share, z in ((1, np.zeros(5)), (0.7, rng.uniform(0.04, 0.17, 5)))
        )
        pieces.append(Prism(colours[number % len(colours)], low, high))
    return pieces


_CARGO = [(150, 62, 48), (52, 92, 136), (150, 146, 136)]
SHAPES: dict[Shape, list[Prism]] = {
    "launch": [
        *_hull(_WHITE, _NAVY, 0.3, 0.11),
        *_house(-0.26, 0.22, 0.24, 0.11, 0.27, 0.12),
        _block(_GREY, -0.13, -0.118, 0.014, 0.27, 0.38),
    ],
    "trawler": [
        *_hull((36, 70, 130), (120, 44, 38), 0.27, 0.1),
        *_house(-0.05, 0.2, 0.2, 0.1, 0.24, 0.02),
        _block((200, 130, 40), -0.4, -0.37, 0.2, 0.1, 0.23),
        _block(_GREY, 0.05, 0.062, 0.014, 0.24, 0.4),
    ],
    "freighter": [
        *_hull((28, 36, 52), (120, 44, 38), 0.15, 0.06),
        *(
            _block(_CARGO[k % 3], x, x + 0.085, 0.13, 0.06, 0.1 + 0.02 * (k % 2))
            for k, x in enumerate(np.arange(-0.25, 0.3, 0.09).tolist())
        ),
        _block(_WHITE, -0.44, -0.3, 0.13, 0.06, 0.14),
        *_house(-0.41, -0.29, 0.15, 0.14, 0.19),
        _block(_GREY, -0.35, -0.344, 0.006, 0.19, 0.25),
    ],
    "yacht": [
        *_hull(_WHITE, _NAVY, 0.22, 0.08),
        *_house(-0.34, 0.25, 0.19, 0.08, 0.16, 0.14),
        *_house(-0.25, 0.05, 0.15, 0.16, 0.23, 0.08),
    ],
    "buoy": [
        _block((200, 36, 30), -0.5, 0.5, 1, 0, 0.45),
        Prism(
            (210, 40, 32), _ring([(0.33, 0.33), (-0.33, 0.33)], 0.45), _ring([(0.1, 0.1), (-0.1, 0.1)], 1.7)
        ),
        _block((190, 30, 28), -0.17, 0.17, 0.34, 1.7, 2.05),
    ],
    "green-buoy": [
        _block((30, 130, 70), -0.5, 0.5, 1, 0, 0.4),
        _block((34, 146, 80), -0.3, 0.3, 0.6, 0.4, 1.6),
        _block((26, 110, 60), -0.08, 0.08, 0.16, 1.6, 2),
    ],
    "rubbish": _litter(9),
    "swimmer": [
        *_round((120, 146, 166), 0, 0.7, 0.7, [(0, 1), (0.005, 0.9)]),  # stirred water
        *_round(_SKIN, 0, 0.2, 0.36, [(0.05, 1), (0.26, 0.95), (0.34, 0.3)]),
        *(part for y in (-0.46, 0.46) for part in _round(_SKIN, y, 0.14, 0.16, [(0.05, 1), (0.2, 0.4)])),
        *_round(_SKIN, 0, 0.14, 0.12, [(0.32, 0.6), (0.42, 1), (0.52, 1)]),
        *_round((40, 30, 26), 0, 0.15, 0.13, [(0.52, 1), (0.6, 0.85), (0.65, 0.4)]),
    ],
}
