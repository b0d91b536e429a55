"""Eight types of ship. Each has layouts to train on, and one more that is held out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from masthead.simulation.overhead.canvas import Range, pick, shade, vary
from masthead.simulation.overhead.hull import DARK, ORANGE, Hull, Lines

_REDS = [(168, 74, 56), (140, 66, 56), (196, 92, 62), (186, 112, 104), (112, 70, 60)]
_DECKS = [
    *_REDS,
    (74, 116, 92),
    (88, 128, 120),
    (128, 132, 130),
    (74, 80, 86),
    (78, 104, 138),
    (170, 168, 156),
]
_GREYS = [(136, 142, 148), (112, 120, 128), (164, 168, 172), (96, 104, 108)]
_TEAK = [(178, 150, 112), (150, 124, 98), (196, 182, 156)]
_GLASS, _POOL, _YELLOW = (44, 58, 72), (84, 176, 204), (208, 180, 84)
CONTAINERS = [*_REDS, (52, 86, 138), (84, 130, 168), (206, 206, 200), (150, 152, 150), (62, 118, 92), ORANGE]


def _bays(aft: float, fore: float, count: float) -> tuple[list[float], float]:
    """The centres of equal bays, and their pitch."""
    pitch = (fore - aft) / int(count)
    return [aft + pitch * (bay + 0.5) for bay in range(int(count))], pitch


def _container(hull: Hull) -> None:
    rng, deck = hull.rng, vary(hull.rng, _DECKS)
    layout = hull.layout("house aft", "house on the quarter", "two islands", held_out="cranes to port")
    house = {"house on the quarter": (0.22, 0.32), "two islands": (0.58, 0.68)}.get(layout, (0.09, 0.14))
    house_x = hull.measure(*house)
    hull.plate(shade(deck, 0.7))
    hull.mooring_decks(deck)
    bays, pitch = _bays(0.03 if house_x > 0.2 else house_x + 0.04, 0.92, hull.measure(9, 19))
    colours = [vary(rng, CONTAINERS) for _ in range(rng.integers(3, 7))]
    rows, laden = int(np.clip(hull.breadth / 3.5, 2, 6)), rng.uniform(0.7, 1.3)
    for x in bays:
        if not -0.075 < x - house_x < 0.04:
            beam, height = 0.94 * float(hull.beam(x + pitch / 2)), rng.uniform(0.1, 0.35)
            for y in _bays(-beam, beam, rows)[0]:
                colour, top = (pick(rng, colours), height) if rng.random() < laden else (deck, 0)
                hull.block(x, y, 0.85 * pitch - 0.5 / hull.length, beam / rows / 1.1, colour, top)
    hull.accommodation(house_x, hull.measure(0.04, 0.07), has_funnel=layout != "two islands")
    if layout == "two islands":
        hull.funnel(hull.measure(0.17, 0.25), 0, 0.35, 0.6)
    if layout == "cranes to port":
        for x in (0.38, 0.7):
            hull.block(x, -0.75, 0.025, 0.15, _YELLOW, 0.5)
            hull.block(x + 0.07, -0.75, 0.14, 0.04, _YELLOW, 0.5)


def _tanker(hull: Hull) -> None:
    rng, deck = hull.rng, vary(hull.rng, _DECKS)
    layout = hull.layout("flush", "flush", "framed", held_out="twin pipes and deck tanks")
    house_x, manifold = hull.measure(0.11, 0.16), hull.measure(0.48, 0.6)
    pipes = pick(rng, [shade(deck, 0.62), shade(deck, 1.4), (176, 176, 170)])
    hull.plate(deck)
    hull.mooring_decks(deck)
    frames = hull.measure(14, 24) if layout == "framed" else hull.measure(4, 8)
    if hull.length / frames > 4:
        for x in _bays(house_x + 0.06, 0.9, frames)[0]:
            hull.block(x, 0, 0.001, 0.8 * float(hull.beam(x)), shade(deck, 0.86))
    hull.gear(house_x + 0.06, 0.9, 18, deck)
    is_twin = layout == "twin pipes and deck tanks"
    for y in (-0.22, 0.22) if is_twin else (rng.uniform(-0.06, 0.06),):
        hull.block((house_x + 0.93) / 2, y, 0.93 - house_x, rng.uniform(0.03, 0.11), pipes, 0.08, heat=0.2)
        if is_twin:
            hull.block(house_x + 0.14, 2.6 * y, 0.07, 0.12, hull.white, 0.12)
    for offset in (-0.016, 0, 0.016):
        hull.block(manifold + offset, 0, 0.003, 0.85, pipes, 0.08, heat=0.2)
    hull.block(manifold - 0.04, 0.25, 0.06, 0.03, hull.white, 0.2)
    if rng.random() < 0.4:  # where a helicopter winches
        y = pick(rng, [-0.55, 0.55])
        hull.disc(manifold + 0.14, y, 0.26, pick(rng, [_YELLOW, hull.white]))
        hull.disc(manifold + 0.14, y, 0.18, deck)
    hull.accommodation(house_x, hull.measure(0.055, 0.09))


def _bulk_carrier(hull: Hull) -> None:
    rng, deck = hull.rng, vary(hull.rng, _DECKS)
    layout = hull.layout("gearless", "cranes", held_out="paired hatches and a gantry")
    house_x, wide, long = hull.measure(0.1, 0.14), hull.measure(0.48, 0.76), hull.measure(0.58, 0.8)
    cover = pick(rng, [shade(deck, 1.25), shade(deck, 1.4), vary(rng, _DECKS), vary(rng, _GREYS)])
    cargo, open_share = vary(rng, [DARK, (96, 70, 56), (186, 166, 124)]), pick(rng, [0, 0, 0, 0.4, 1])
    hull.plate(deck)
    hull.mooring_decks(deck)
    hull.gear(0.2, 0.9, 8, deck)
    bays, pitch = _bays(house_x + 0.055, 0.91, hull.measure(4, min(10, 3 + hull.length / 22)))
    is_paired = layout == "paired hatches and a gantry"
    for x in bays:
        beam = wide * float(hull.beam(x + pitch / 3))
        colour, height = (cargo, 0) if rng.random() < open_share else (cover, 0.07)
        hull.block(x, 0, long * pitch + 1 / hull.length, beam + 0.06, shade(deck, 0.6), heat=-0.15)
        for y, half in (
            [(-0.56 * beam, 0.44 * beam), (0.56 * beam, 0.44 * beam)] if is_paired else [(0, beam)]
        ):
            hull.block(x, y, long * pitch, half, shade(colour, rng.uniform(0.95, 1.05)), height, heat=0.12)
    crane = pick(rng, [hull.white, _YELLOW, shade(deck, 1.4)])
    if layout == "cranes":
        for x in bays[:-1]:
            hull.block(x + pitch / 2, 0, 0.02, 0.13, crane, 0.4)
            hull.block(x + 0.1 * pitch, 0, 0.8 * pitch, 0.035, crane, 0.35)
    if is_paired:
        hull.block(pick(rng, bays[:-1]) + pitch / 2, 0, 0.025, 0.95, crane, 0.35)
    hull.accommodation(house_x, hull.measure(0.05, 0.08))


def _warship(hull: Hull) -> None:
    rng, grey = hull.rng, vary(hull.rng, _GREYS)
    layout = hull.layout("one house", "two houses", held_out="three houses and guns aft")
    aft, fore, upper = hull.measure(0.17, 0.26), hull.measure(0.64, 0.74), shade(grey, rng.uniform(1.1, 1.35))
    deck = shade(grey, rng.uniform(0.65, 1))
    hull.plate(deck, rail=upper)
    guns = [(fore + 0.13, 1)]
    if layout == "three houses and guns aft":
        guns.append((aft - 0.08, -1))
    else:
        hull.deck(0.015, aft - 0.02, shade(deck, 0.8), 0.8)
        hull.disc(aft / 2, 0, 0.5, shade(upper, 1.1))
        hull.disc(aft / 2, 0, 0.36, shade(deck, 0.8))
    houses, pitch = _bays(aft, fore, {"one house": 1, "two houses": 2}.get(layout, 3))
    for x in houses:
        hull.house(x - 0.43 * pitch, x + 0.43 * pitch, hull.measure(0.6, 0.9), upper, 0.25)
        hull.house(x - 0.1 * pitch, x + 0.35 * pitch, 0.45, shade(upper, 1.1), 0.5)
    hull.gear(aft, fore, 22, grey, 0.3)
    for x in (aft + 0.13, fore - 0.2):
        hull.funnel(x, 0, 0.3, 0.6, grey)
    hull.block(fore - 0.11, 0, 0.006, 0.6, shade(grey, 0.6), 0.9)
    hull.disc(fore - 0.06, 0, 0.16, hull.white, 0.7)
    hull.block(fore + 0.045, 0, 0.04, 0.3, shade(deck, 0.7), 0.04)
    for x, way in guns:
        hull.disc(x, 0, 0.22, shade(upper, 1.1), 0.18)
        hull.block(x + 0.028 * way, 0, 0.04, 0.01, upper, 0.12)


def _aircraft_carrier(hull: Hull) -> None:
    rng, grey = hull.rng, vary(hull.rng, _GREYS)
    layout = hull.layout("angled", "angled", "straight", held_out="two islands")
    deck, paint = shade(grey, rng.uniform(0.55, 0.85)), shade(hull.white, 0.8)
    bow, stern, shoulder = hull.measure(0.25, 0.45), hull.measure(0.45, 0.65), hull.measure(0.62, 0.74)
    if layout == "straight":
        bow, stern, shoulder = bow + 0.25, stern + 0.3, shoulder + 0.16
    port = [(0, -stern), (0.12, -stern), (0.2, -1), (shoulder, -1), (shoulder + 0.05, -bow - 0.15), (1, -bow)]
    starboard = [(1, bow), (shoulder + 0.1, bow + 0.15), (shoulder - 0.04, 1), (0.14, 1), (0.06, stern)]
    outline = np.array([*port, *starboard, (0, stern)])
    hull.polygon(outline, grey)
    hull.polygon(outline * (0.985, 0.92) + (0.007, 0), deck)
    end, drift = (shoulder, -0.65) if layout == "angled" else (0.97, -0.1)
    runway = np.array([(0.01, -0.22), (end, drift - 0.25), (end, drift + 0.25), (0.01, 0.28)])
    hull.polygon(runway, shade(deck, 0.85))
    for edge in (runway[:2], runway[2:], (runway[:2] + runway[:1:-1]) / 2):
        hull.polygon(edge, paint)
    for x in rng.uniform(0.12, shoulder, rng.integers(10)):  # parked aircraft
        wings = [(x - 0.018, 0.8), (x + 0.018, 0.8), (x + 0.003, 0.62), (x, 0.42), (x - 0.003, 0.62)]
        hull.polygon(wings, shade(grey, 1.3), 0.03)
    island = hull.measure(0.28, 0.52)
    for x in (island - 0.1, island + 0.13) if layout == "two islands" else (island,):
        hull.block(x, 0.72, hull.measure(0.07, 0.14), 0.14, shade(grey, 1.3), 0.35, heat=0.2)
        hull.funnel(x - 0.01, 0.72, 0.08, 0.45, grey)


def _passenger(hull: Hull) -> None:
    rng, white = hull.rng, hull.white
    layout = hull.layout("cruise", "ferry", held_out="atrium and twin funnels")
    deck = vary(rng, [*_TEAK, (84, 124, 160), (92, 136, 116), (170, 176, 180)])
    aft, fore = hull.measure(0.1, 0.22) if layout == "ferry" else 0.03, hull.measure(0.8, 0.9)
    hull.plate(deck, rail=white)
    hull.gear(fore, 0.96, 5, deck)
    hull.house(aft, fore, 0.95, shade(white, 0.92), 0.35)
    boats, pitch = _bays(0.28, 0.66, hull.measure(2, 4) if layout == "ferry" else hull.measure(5, 9))
    for x in boats:
        for side in (-0.88, 0.88):
            hull.block(x, side, min(0.6 * pitch, 0.04), 0.05, ORANGE, 0.3)
    hull.house(aft + 0.04, fore - 0.03, 0.74, white, 0.5)
    hull.block(fore - 0.07, 0, 0.018, 0.98, white, 0.55)
    hull.block(0.44, 0, hull.measure(0.3, 0.48), 0.52, deck, 0.5)
    hull.gear(aft + 0.05, fore - 0.1, 20, shade(white, 0.72), 0.5)
    if layout == "cruise":
        for x in (0.45, 0.57)[: rng.integers(1, 3)]:
            hull.block(x, 0, 0.045, 0.22, _POOL, 0.5, heat=-0.3)
        hull.disc(fore - 0.15, 0, 0.2, white, 0.7)
    if has_atrium := layout == "atrium and twin funnels":
        hull.block(0.52, 0, 0.24, 0.18, _GLASS, 0.5)
    funnel = hull.measure(0.22, 0.36)
    for y in (-0.4, 0.4) if has_atrium else (0,):
        hull.funnel(funnel, y, 0.2 if has_atrium else 0.34, 0.8)


def _tug(hull: Hull) -> None:
    rng, deck = hull.rng, vary(hull.rng, _DECKS)
    layout = hull.layout("harbour", "supply", held_out="round house and towing arches")
    aft, fore = (hull.measure(0.54, 0.64), 0.88) if layout == "supply" else (hull.measure(0.36, 0.48), 0.78)
    hull.plate(deck, rail=vary(rng, [DARK, DARK, (170, 54, 42), (44, 72, 128), ORANGE]))
    hull.gear(0.08, aft, 10, deck)
    if layout == "supply":
        hull.block(aft / 2, 0, 0.8 * aft, 0.55, vary(rng, [*_TEAK, (92, 80, 68)]))
        hull.gear(0.1, aft - 0.1, 8, pick(rng, CONTAINERS))
    hull.block(aft - 0.07, 0, 0.07, 0.25, shade(deck, 0.5), 0.12)
    if layout == "round house and towing arches":
        for x in (0.12, 0.24):
            hull.block(x, 0, 0.01, 0.7, _YELLOW, 0.1)
        hull.disc((aft + fore) / 2, 0, 0.68, hull.white, 0.3, heat=0.15)
    else:
        hull.house(aft, fore, hull.measure(0.55, 0.8), shade(hull.white, 0.9), 0.25)
    hull.house(aft + 0.11, fore - 0.04, 0.45, _GLASS, 0.45)
    hull.house(aft + 0.1, fore - 0.07, 0.38, hull.white, 0.5)
    for side in (-0.36, 0.36):
        hull.funnel(aft + 0.04, side, 0.1, 0.45)


def _yacht(hull: Hull) -> None:
    rng, white = hull.rng, hull.white
    layout = hull.layout("flybridge", "flybridge", "open", "sail", held_out="hardtop and tender")
    teak, screen = vary(rng, [*_TEAK, (150, 156, 162)]), hull.measure(0.56, 0.72)
    hull.plate(pick(rng, [white, white, shade(white, 0.9), teak]), rail=white)
    hull.deck(0.02, hull.measure(0.16, 0.3), teak, 0.72)
    if layout == "sail":
        hull.block(0.16, 0, 0.2, 0.35, shade(teak, 0.6))
        hull.house(0.3, screen, 0.5, white, 0.1)
        hull.block(screen - 0.22, 0, 0.38, 0.06, vary(rng, [(44, 66, 120), _GLASS, _GREYS[1]]), 0.3)
        hull.disc(screen - 0.03, 0, 0.04, _GREYS[0], 1.6)
        return
    hull.house(0.3, screen, 0.72, _GLASS, 0.18)
    hull.block(0.03, 0, 0.04, 0.3, shade(teak, 0.7), heat=0.6)
    if layout == "open":
        hull.house(0.2, screen - 0.07, 0.62, teak, 0.1)
        hull.gear(0.25, screen - 0.1, 10, white)
    elif layout == "flybridge":
        hull.house(0.24, screen - 0.09, 0.68, white, 0.3)
        hull.house(0.28, screen - 0.2, 0.4, vary(rng, [teak, white, (52, 76, 128)]), 0.4)
    else:
        hull.house(0.12, screen - 0.06, 0.7, white, 0.3)
        hull.block(screen + 0.09, 0, 0.1, 0.14, _GREYS[0], 0.08)
    hull.block(screen + 0.1, 0, 0.025, 0.08, _GLASS)


@dataclass(frozen=True)
class ShipType:
    name: str
    draw: Callable[[Hull], None]
    length_px: Range
    lines: Lines


SHIP_TYPES = (
    ShipType("container", _container, (55, 250), Lines((5.8, 8.2), (0.14, 0.27), (0.6, 0.95), (0.75, 1))),
    ShipType("tanker", _tanker, (45, 250), Lines((5, 7), (0.09, 0.2), (0.45, 0.8), (0.45, 0.85))),
    ShipType(
        "bulk carrier", _bulk_carrier, (50, 250), Lines((5.2, 7.2), (0.08, 0.18), (0.45, 0.8), (0.45, 0.9))
    ),
    ShipType(
        "warship", _warship, (50, 190), Lines((6.5, 9.5), (0.34, 0.5), (0.85, 1.15), (0.6, 0.9), (0.2, 0.35))
    ),
    ShipType(
        "aircraft carrier", _aircraft_carrier, (80, 250), Lines((3.9, 5.8), (0.2, 0.3), (0.7, 1), (0.7, 1))
    ),
    ShipType("passenger", _passenger, (45, 240), Lines((5, 8.4), (0.18, 0.32), (0.65, 1), (0.75, 1))),
    ShipType("tug", _tug, (20, 70), Lines((2.5, 4.2), (0.22, 0.4), (0.48, 0.8), (0.55, 0.95))),
    ShipType(
        "yacht", _yacht, (20, 70), Lines((2.9, 4.8), (0.42, 0.62), (0.72, 1.05), (0.78, 1), (0.15, 0.35))
    ),
)
