"""Land, quays and piers: what ships moor at, and what must not be taken for one."""

import numpy as np

from masthead.geometry.rotated import corners
from masthead.simulation.overhead.canvas import Canvas, Colour, Plot, pick, shade, vary
from masthead.simulation.overhead.hull import WHITES
from masthead.simulation.overhead.ships import CONTAINERS

_CONCRETE = [(158, 156, 148), (128, 128, 126), (182, 174, 158), (98, 100, 102)]
_GROUND = [(70, 92, 58), (48, 68, 46), (112, 118, 80), (150, 134, 106)]
_ROOFS = [*WHITES, *_CONCRETE, (96, 128, 176), (156, 92, 74)]
_QUAY_HEIGHT = 1.5


def draw_shore(canvas: Canvas) -> list[np.ndarray]:
    """Land along one side, and its piers. Gives each as a rotated box, along whose sides ships may lie."""
    rng, size = canvas.rng, canvas.size
    angle, distance = rng.uniform(-np.pi, np.pi), size * rng.uniform(0.15, 0.42)
    along, inland = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    edge, depth = size / 2 + distance * inland, 0.6 * size
    land = np.array([*(edge + inland * depth / 2), 1.5 * size, depth, angle])
    concrete, is_port = vary(rng, _CONCRETE), rng.random() < 0.7
    plot = Plot(canvas, land, _QUAY_HEIGHT)
    if is_port:
        plot.block(0.5, 0, 1, 1, concrete)
        _build_port(plot, concrete)
    else:
        _grow_coast(plot)
    solids = [land]
    for place in rng.permutation([-0.3, 0, 0.3])[: rng.integers(3) if is_port else 0]:
        long, wide = size * rng.uniform(0.15, 0.6), np.exp(rng.uniform(1, 3.3))
        pier = np.array([*(edge + place * size * along - inland * long / 2), long, wide, angle - np.pi / 2])
        _build_pier(Plot(canvas, pier, _QUAY_HEIGHT), concrete)
        solids.append(pier)
    return solids


def draw_islet(canvas: Canvas) -> np.ndarray:
    """A rock, a buoy or a platform. Gives its rotated box."""
    rng = canvas.rng
    side = np.exp(rng.uniform(0.7, 3.6))
    box = np.array([*rng.uniform(0, canvas.size, 2), side * rng.uniform(1, 2), side, rng.uniform(0, np.pi)])
    if rng.random() < 0.3:
        _build_pier(Plot(canvas, box, _QUAY_HEIGHT), vary(rng, _CONCRETE))
        return box
    centre, turns = box[:2], np.linspace(0, 2 * np.pi, 14, endpoint=False)
    rim = np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(0.5, 1, (14, 1))
    rim = rim @ (np.diff(corners(box[None])[0, :3], axis=0) / 2)
    for scale, colours in ((1, _ROOFS), (0.75, _GROUND)):
        canvas.fill(centre + scale * rim, vary(rng, colours), _QUAY_HEIGHT / scale)
    return box


def _build_port(plot: Plot, concrete: Colour) -> None:
    rng = plot.rng
    plot.block(0.5, rng.uniform(-0.95, -0.85), 1, 0.012, shade(concrete, 0.7))
    pitch = rng.uniform(0.06, 0.11)
    deep = pitch * plot.length / plot.breadth
    for y in np.arange(rng.uniform(-0.85, -0.7) + deep, 1, 2.1 * deep):
        for x in np.arange(0, 1, pitch):
            use, ground = rng.random(), vary(rng, _CONCRETE + _GROUND)
            plot.block(x, y, 0.9 * pitch, 0.92 * deep, ground)
            if use < 0.2:
                plot.disc(x, y, deep * rng.uniform(0.5, 0.8), vary(rng, WHITES), 0.03, heat=0.2)
            elif use < 0.55:
                long, wide, roof = (
                    pitch * rng.uniform(0.4, 0.9),
                    deep * rng.uniform(0.25, 0.8),
                    vary(rng, _ROOFS),
                )
                plot.block(x, y, long, wide, roof, 0.02, heat=rng.uniform(-0.2, 0.4))
                plot.block(x, y + wide / 2, long, wide / 2, shade(roof, 0.85), 0.02)
            elif use < 0.85:
                for dx, dy in (rng.integers(-3, 4, (9, 2)) / 4).tolist():
                    colour = pick(rng, CONTAINERS + _ROOFS)
                    plot.block(x + dx * pitch / 2, y + dy * deep, pitch / 5, deep / 12, colour, 0.008)


def _grow_coast(plot: Plot) -> None:
    rng, x = plot.rng, np.linspace(0, 1, 120)
    y = np.cumsum(rng.normal(0, 0.018, len(x)))
    y += -1 - y.min()
    ground = vary(rng, _GROUND)
    for inset, colour in ((0, vary(rng, _CONCRETE + WHITES)), (rng.uniform(0.01, 0.08), ground)):
        plot.polygon([*zip(x, y + inset, strict=True), (1, 1), (0, 1)], colour)
    for step, inset, wide, tone in rng.random((110, 4)).tolist():  # trees, and now and then a house
        at = int(step * len(x))
        if tone > 0.88:
            plot.block(x[at], y[at] + 0.15 + inset, 0.03 * wide, 0.025, pick(rng, _ROOFS), 0.008)
        else:
            plot.disc(x[at], y[at] + 0.15 + inset, 0.05 * wide, shade(ground, 0.6 + 0.6 * tone), 0.008 * wide)


def _build_pier(plot: Plot, concrete: Colour) -> None:
    rng = plot.rng
    plot.block(0.5, 0, 1, 1, concrete)
    plot.block(0.5, rng.uniform(-0.6, 0.6), 1, 0.06, shade(concrete, 0.7))
    for x, y, long, wide in rng.random((rng.integers(9), 4)).tolist():
        plot.block(0.1 + 0.8 * x, y - 0.5, 0.12 * long, 0.4 * wide, pick(rng, _ROOFS), 0.15)
