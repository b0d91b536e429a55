"""Hard negatives that few training pictures hold: the own bow with its rails, and captions."""

import cv2
import numpy as np

from masthead.scene.labels import UNKNOWN_WATER
from masthead.training.augment.tile import Tile


def add_clutter(tile: Tile, rng: np.random.Generator) -> None:
    """Draw one or the other, unless it would cover an object."""
    image, covered = tile.image.copy(), np.zeros_like(tile.water)
    draw = _draw_bow if len(image) >= 128 and rng.random() < 0.65 else _draw_caption
    draw(image, covered, rng)
    x, y, width, height = cv2.boundingRect(covered)
    if not tile.hides_an_object(np.array([x, y, x + width, y + height]), share=0.3):
        tile.image = image
        tile.water[(covered > 0) & (tile.water != UNKNOWN_WATER)] = 0


def _draw_bow(image: np.ndarray, covered: np.ndarray, rng: np.random.Generator) -> None:
    height, width = covered.shape
    centre, half_beam = width * rng.uniform(0.2, 0.8), width * rng.uniform(0.15, 0.6)
    across = np.linspace(-1, 1, 21)
    rise = height * rng.uniform(0.08, 0.3) * (1 - np.abs(across) ** rng.uniform(1.1, 3))
    gunwale = np.column_stack([centre + across * half_beam, height - rise])

    def stroke(points: np.ndarray, grey: float, thickness: int) -> None:
        cv2.polylines(image, [points.astype(np.int32)], False, [grey] * 3, thickness, cv2.LINE_AA)
        cv2.polylines(covered, [points.astype(np.int32)], False, 255, thickness)

    paint = rng.uniform(190, 250) if rng.random() < 0.6 else rng.uniform(20, 190)
    for inset in (0, rng.uniform(3, 14)):
        deck = (gunwale + np.array([0, inset])).astype(np.int32)
        cv2.fillPoly(image, [deck], (paint * rng.uniform(0.8, 1) + rng.normal(0, 6, 3)).tolist(), cv2.LINE_AA)
        cv2.fillPoly(covered, [deck], 255)
    for _ in range(rng.integers(8)):  # cleats, anchor, hatches
        start = gunwale[rng.integers(6, 15)] + [0, rng.uniform(-6, 25)]
        stroke(start + rng.normal(0, 9, (3, 2)), rng.uniform(10, 220), int(rng.integers(1, 8)))
    if rng.random() < 0.7:
        rail = gunwale + np.outer(across, [half_beam * rng.uniform(0, 0.6), 0])
        rail[:, 1] -= height * rng.uniform(0.08, 0.25) + rise * rng.uniform(-1, 0.3)
        gap, thickness = rng.integers(4), int(rng.integers(2, 7))
        posts = [np.array([rail[k], gunwale[k]]) for k in (2, 10 - gap, 10 + gap, 18)]
        for tube in (rail[: 11 - gap], rail[10 + gap :], *posts):
            stroke(tube, rng.uniform(30, 130), thickness)
            stroke(tube - 1, rng.uniform(160, 255), max(1, thickness // 3))


def _draw_caption(image: np.ndarray, covered: np.ndarray, rng: np.random.Generator) -> None:
    text = "".join(rng.choice(list("0123456789012 :-/ABCEHMNPRSTWacemnrs"), rng.integers(4, 20)))
    origin = (int(rng.integers(covered.shape[1])), int(rng.integers(covered.shape[0])))
    colour = [[255] * 3, [255] * 3, [0] * 3, rng.integers(256, size=3).tolist()][rng.integers(4)]
    font, size, thickness = int(rng.integers(5)), rng.uniform(0.25, 0.9), int(rng.integers(1, 3))
    cv2.putText(image, text, origin, font, size, colour, thickness, cv2.LINE_AA)
    cv2.putText(covered, text, origin, font, size, 255, thickness)
