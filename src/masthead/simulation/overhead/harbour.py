"""One picture: where the ships lie, and its layers put together."""

from typing import get_args

import cv2
import numpy as np

from masthead.geometry.rotated import corners
from masthead.simulation.overhead.camera import cast_shadows, expose
from masthead.simulation.overhead.canvas import Canvas, pick
from masthead.simulation.overhead.hull import Hull, Shapes, proportion
from masthead.simulation.overhead.ships import SHIP_TYPES
from masthead.simulation.overhead.shore import draw_islet, draw_shore
from masthead.simulation.overhead.water import add_cloud, add_wake, draw_sea, noise, whiten

TYPES = tuple(ship_type.name for ship_type in SHIP_TYPES)
MIN_SIZE = 64
_OVERHANG = 0.1  # the share of its length by which a ship may leave the picture
_TRIES = 12  # to find a ship room


def draw_harbour(
    rng: np.random.Generator, size: int = 384, infrared: bool = False, shapes: Shapes = "trained"
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A square RGB picture, (N, 5) rotated boxes that point at each ship's bow, and its place in TYPES.

    Held-out ships share no shape with trained ones: every proportion comes from a band that trained ships
    skip, and every type has a deck layout that they never get. Colours, water and sensor are the same.
    """
    if shapes not in get_args(Shapes.__value__):
        raise ValueError(f"shapes must be 'trained' or 'held-out', not {shapes!r}")
    if size < MIN_SIZE:
        raise ValueError(f"size must be at least {MIN_SIZE} pixels, not {size}")
    image, canvas = draw_sea(rng, size, infrared), Canvas(rng, size, infrared)
    sea_level = float(image[0].mean())
    canvas.warmth = sea_level + rng.uniform(-10, 70)
    quays = draw_shore(canvas) if rng.random() < 0.35 else []
    islets = [draw_islet(canvas) for _ in range(pick(rng, [0, 0, 0, 1, 3]))]
    ships, type_ids, under_way = _place_ships(rng, size, shapes, quays, islets)

    foam = np.zeros((size, size), np.uint8)
    for ship, type_id, is_under_way in zip(ships, type_ids, under_way, strict=True):
        is_cold = sea_level > 80 and rng.random() < 0.3  # steel cools below the sea at night
        canvas.warmth = sea_level + (-rng.uniform(30, 55) if is_cold else rng.uniform(35, 110))
        SHIP_TYPES[type_id].draw(Hull(canvas, ship, SHIP_TYPES[type_id].lines, shapes))
        if is_under_way:
            add_wake(rng, foam, ship)
    if rng.random() < 0.25:
        add_wake(rng, foam, _just_gone(rng, size))

    mottle = noise(rng, size, 7, 3.5, 1.8)
    if foam.any():
        churn = cv2.GaussianBlur(foam.astype(np.float32), (7, 7), 1.3) / 255
        churn *= 1 + rng.uniform(0.2, 0.7) * mottle
        whiten(image, churn.clip(0, 1), sea_level + rng.uniform(-45, 60) if infrared else 235)
    paint, cover, heights = canvas.layers()
    image *= 1 - cover
    paint *= 1 + rng.uniform(0.02, 0.07) * mottle
    image += paint
    cast_shadows(rng, image, heights, rng.uniform(0, 0.2) if infrared else rng.uniform(0.1, 0.65))
    if rng.random() < 0.2:
        add_cloud(rng, image, rng.uniform(20, 120) if infrared else 235)
    return expose(rng, image, infrared), ships.astype(np.float32), type_ids


def _place_ships(
    rng: np.random.Generator, size: int, shapes: Shapes, quays: list[np.ndarray], islets: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Boxes, types, and which are under way. The rest lie at anchor, at a quay, or beside one another."""
    taken = _footprints(size, quays + islets)
    berths, ships, type_ids, under_way = list(quays), [], [], []
    for _ in range(pick(rng, [0, 1, 2, 3, 4, 5, 5, 6, 6, 7, 8, 9])):
        type_id = int(rng.integers(len(SHIP_TYPES)))
        shortest, longest = np.minimum(SHIP_TYPES[type_id].length_px, 0.7 * size)
        length = shortest * (longest / shortest) ** rng.random()
        breadth = length / proportion(rng, shapes, *SHIP_TYPES[type_id].lines.slenderness)
        for _ in range(_TRIES):
            is_moored = bool(berths) and rng.random() < (0.8 if quays else 0.3)
            ship = np.array([*rng.uniform(0, size, 2), length, breadth, rng.uniform(-np.pi, np.pi)])
            if is_moored:
                ship = _alongside(rng, ship, pick(rng, berths))
            if abs(corners(ship[None]) - size / 2).max() > size / 2 + _OVERHANG * length:
                continue
            footprint = _footprints(size, [ship])
            if not (taken & footprint).any():
                taken |= footprint
                ships.append(ship)
                type_ids.append(type_id)
                under_way.append(not is_moored and rng.random() < 0.6)
                if not under_way[-1]:
                    berths.append(ship)
                break
    return np.reshape(ships, (-1, 5)), np.array(type_ids, int), np.array(under_way, bool)


def _just_gone(rng: np.random.Generator, size: int) -> np.ndarray:
    """A ship that has left the picture, so that its wake is no ship's."""
    length, angle = rng.uniform(30, 160), rng.uniform(-np.pi, np.pi)
    ahead = np.array([np.cos(angle), np.sin(angle)])
    centre = size / 2 + ahead * (size / 2 / abs(ahead).max() + 0.6 * length)
    return np.array([*centre, length, length / rng.uniform(3, 7), angle])


def _alongside(rng: np.random.Generator, ship: np.ndarray, berth: np.ndarray) -> np.ndarray:
    """The ship moved against either side of the berth, and facing either way."""
    x, y, length, breadth, angle = berth
    along = rng.uniform(-0.5, 0.5) * max(length - ship[2], 0.3 * length)
    across = pick(rng, [-1, 1]) * ((breadth + ship[3]) / 2 + rng.uniform(1.2, 3.5))
    cos, sin = np.cos(angle), np.sin(angle)
    heading = np.arctan2(sin, cos) if rng.random() < 0.6 else np.arctan2(-sin, -cos)
    return np.array([x + along * cos - across * sin, y + along * sin + across * cos, *ship[2:4], heading])


def _footprints(size: int, boxes: list[np.ndarray]) -> np.ndarray:
    mask = np.zeros((size, size), np.uint8)
    for outline in corners(np.reshape(boxes, (-1, 5))):
        cv2.fillConvexPoly(mask, (outline * 16).astype(np.int32), 1, shift=4)
    return mask
