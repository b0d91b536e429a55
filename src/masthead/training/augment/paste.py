"""Floating cutouts on a tile's water: small, far and hazed, as a lookout sees them."""

from typing import NamedTuple

import cv2
import numpy as np

from masthead.geometry.boxes import clip, share_inside
from masthead.scene.labels import UNKNOWN_WATER, WATER
from masthead.training.augment.cutouts import Cutout
from masthead.training.augment.tile import Tile, log_uniform


class Visibility(NamedTuple):
    """How hard to see a pasted object may be."""

    haze: float  # the chance that it is hazed
    min_contrast: float  # grey levels by which it stands out from the texture that it covers
    min_length: float  # pixels


def paste(
    tile: Tile, cutout: Cutout, class_id: int, visibility: Visibility, rng: np.random.Generator
) -> None:
    """Float one object, unless the place drawn has no room, or it would not show there."""
    haze, min_contrast, min_length = visibility
    box = _choose_place(tile, cutout, min_length, rng)
    if box is None or tile.hides_an_object(box, share=0.25):
        return
    is_overlapped = share_inside(box[None], tile.boxes)[0] > 0.3
    if is_overlapped.any() and (rng.random() < 0.6 or tile.boxes[is_overlapped, 3].max() > box[3] - 2):
        return  # it may lie in front of another object, and does so seldom
    x1, y1, x2, y2 = box
    behind = tile.image[y1:y2, x1:x2].astype(np.float32)
    colour, alpha = _relit(cutout, behind, rng)
    # Haze draws a far object towards the colour of the air, for which the row above it stands in.
    air = behind[0].mean(axis=0)
    transmission = log_uniform(rng, 0.15, 0.65) if rng.random() < haze else rng.uniform(0.75, 1)
    change = transmission * colour + ((1 - transmission) * air - behind) * alpha
    # The smaller an object, the more it must stand out, or it would teach that any ripple is a boat.
    needed = (min_contrast + behind[..., 1].std(axis=1).mean()) * (0.7 + 10 / np.sqrt(alpha.sum() + 1))
    if np.abs(change).max(axis=2).sum() < needed * alpha.sum():
        return
    tile.image[y1:y2, x1:x2] = (behind + change).clip(0, 255)
    if rng.random() < 0.4:
        _reflect(tile, box, change, rng)
    if rng.random() < 0.15:
        _trail_wake(tile, box, transmission, rng)
    water = tile.water[y1:y2, x1:x2]
    water[(alpha[..., 0] > 0.5) & (water != UNKNOWN_WATER)] = 0
    tile.add(_as_labelled(box, tile, rng), class_id)


def _as_labelled(box: np.ndarray, tile: Tile, rng: np.random.Generator) -> np.ndarray:
    """With the slack that people leave around a small object, which shrinking a portrait's box takes away."""
    slack = rng.uniform(0.4, 1.2) + 0.02 * (box[2:] - box[:2]).max()
    return clip(box + np.array([-1, -1, 1, 1]) * min(slack, 2.5), *tile.water.shape[::-1])


def _choose_place(
    tile: Tile, cutout: Cutout, min_length: float, rng: np.random.Generator
) -> np.ndarray | None:
    """A whole-pixel box whose foot is on water, most often at the water's far edge."""
    tile_height, tile_width = tile.water.shape
    x = rng.integers(tile_width)
    wet = np.flatnonzero(tile.water[:, x] == WATER)
    if len(wet) < 4:
        return None
    nearness = rng.random() ** 6
    foot = wet[int(nearness * (len(wet) - 3)) + rng.integers(3)] + 1
    if foot < wet[0] + 5:  # the true edge lies somewhere in the unknown rows above
        foot -= int(rng.random() * (tile.water[max(0, wet[0] - 10) : wet[0], x] == UNKNOWN_WATER).sum())

    source_height, source_width = cutout.rgba.shape[:2]
    source_length = max(source_height, source_width)
    length = log_uniform(rng, min_length, 52) if rng.random() < 0.5 else log_uniform(rng, 36, 190)
    scale = min(
        length / source_length, 1.3, (1 if source_width > source_height else 0.6) * length / source_length
    )
    width = max(3, round(source_width * scale * log_uniform(rng, 0.85, 1.25)))
    height = max(3, round(source_height * scale * log_uniform(rng, 0.65, 1.1)))
    x1 = x - width // 2
    if x1 < 0 or x1 + width > tile_width or foot < height or max(width, height) < 6:
        return None
    if (tile.water[min(foot + 1, tile_height - 1), x1 : x1 + width] > 0).mean() < 0.8:
        return None
    return np.array([x1, foot - height, x1 + width, foot])


def _relit(cutout: Cutout, behind: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Premultiplied colour and alpha at the size of `behind`, in its light and as soft as a lens."""
    small = cv2.resize(cutout.rgba, behind.shape[1::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
    rgba: np.ndarray = cv2.GaussianBlur(small, (3, 3), rng.uniform(0.3, 0.75), borderType=cv2.BORDER_CONSTANT)
    if rng.random() < 0.5:
        rgba = rgba[:, ::-1]
    colour, alpha = rgba[..., :3], rgba[..., 3:] / 255
    light = (behind.mean(axis=(0, 1)) + 20) / (cutout.backdrop + 20)
    style = rng.random()
    if style < 0.12:  # against the light
        colour = colour * rng.uniform(0.2, 0.55)
    elif style < 0.27:  # white, in the sun
        colour = colour + (255 * alpha - colour) * rng.uniform(0.3, 0.7)
    return colour * (light**0.25 * light.mean() ** rng.uniform(0, 0.5) * rng.uniform(0.8, 1.2)), alpha


def _reflect(tile: Tile, box: np.ndarray, change: np.ndarray, rng: np.random.Generator) -> None:
    x1, _, x2, foot = box
    below = tile.image[foot : foot + max(1, int(len(change) * rng.uniform(0.3, 1))), x1:x2]
    ripples = rng.uniform(0.5, 1, len(below)) * np.linspace(rng.uniform(0.15, 0.6), 0, len(below))
    below[:] = (below + cv2.blur(change[::-1], (3, 1))[: len(below)] * ripples[:, None, None]).clip(0, 255)


def _trail_wake(tile: Tile, box: np.ndarray, transmission: float, rng: np.random.Generator) -> None:
    x1, top, x2, foot = box
    length, side = int((x2 - x1) * rng.uniform(0.5, 3)), rng.choice([-1, 1])
    rows = tile.image[foot - max(1, (foot - top) // 7) : foot]
    wake = rows[:, x2 - 1 :] if side > 0 else rows[:, x1::-1]
    wake = wake[:, :length]
    foam = rng.uniform(0.3, 1, wake.shape[:2]) * np.linspace(0.8 * transmission, 0, wake.shape[1])
    wake[:] = wake + (255 - wake) * foam[..., None]
