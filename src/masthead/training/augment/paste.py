"""Floating cutouts on a tile's water: small, far and hazed, as a lookout sees them."""

from typing import NamedTuple

import cv2
import numpy as np

from masthead.geometry.boxes import clip, share_inside
from masthead.scene.labels import UNKNOWN_WATER, WATER
from masthead.training.augment.cutouts import Cutout
from masthead.training.augment.tile import Tile, log_uniform

_COMPANY = 0.3  # the chance that an object is put before one of its class, as at moorings
_MOST_HIDDEN = 0.55  # of the box of the one behind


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
    fellows = tile.boxes[tile.class_ids == class_id]
    box = (
        _place_before(rng.choice(fellows), cutout, min_length, rng)
        if len(fellows) and rng.random() < _COMPANY
        else _place_on_water(tile, cutout, min_length, rng)
    )
    if box is None or not _has_room(tile, box):
        return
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


def _place_on_water(
    tile: Tile, cutout: Cutout, min_length: float, rng: np.random.Generator
) -> np.ndarray | None:
    """Most often at the water's far edge."""
    x = int(rng.integers(tile.water.shape[1]))
    wet = np.flatnonzero(tile.water[:, x] == WATER)
    if len(wet) < 4:
        return None
    nearness = rng.random() ** 6
    foot = wet[int(nearness * (len(wet) - 3)) + rng.integers(3)] + 1
    if foot < wet[0] + 5:  # the true edge lies somewhere in the unknown rows above
        foot -= int(rng.random() * (tile.water[max(0, wet[0] - 10) : wet[0], x] == UNKNOWN_WATER).sum())
    length = log_uniform(rng, min_length, 52) if rng.random() < 0.5 else log_uniform(rng, 36, 260)
    return _standing_at(x, foot, length, cutout, rng)


def _place_before(
    other: np.ndarray, cutout: Cutout, min_length: float, rng: np.random.Generator
) -> np.ndarray:
    """A little nearer than another box, and across one of its ends."""
    width, height = other[2:] - other[:2]
    length = max(min_length, max(width, height) * log_uniform(rng, 0.4, 1.4))
    x = (other[0] + other[2]) / 2 + rng.choice([-1, 1]) * rng.uniform(0.2, 0.5) * (width + length)
    return _standing_at(int(x), int(other[3] + 2 + height * rng.uniform(0, 0.15)), length, cutout, rng)


def _standing_at(x: int, foot: int, length: float, cutout: Cutout, rng: np.random.Generator) -> np.ndarray:
    """A whole-pixel box. Some long hulls are flattened to the line that a laden barge makes."""
    source_height, source_width = cutout.rgba.shape[:2]
    share = 1 if source_width > source_height else 0.6
    scale = min(share * length / max(source_height, source_width), 1.6)
    is_barge = source_width > 3 * source_height and length > 30 and rng.random() < 0.25
    flattening = log_uniform(rng, 0.3, 0.65) if is_barge else log_uniform(rng, 0.65, 1.1)
    width = max(3, round(source_width * scale * log_uniform(rng, 0.85, 1.25)))
    height = max(3, round(source_height * scale * flattening))
    return np.array([x - width // 2, foot - height, x - width // 2 + width, foot])


def _has_room(tile: Tile, box: np.ndarray) -> bool:
    """Whether it is in the tile and on water, and nearer than any object of which it hides a part."""
    (x1, y1, x2, foot), (height, width) = box, tile.water.shape
    if min(x1, y1) < 0 or x2 > width or foot > height or max(x2 - x1, foot - y1) < 6:
        return False
    hidden, covered = share_inside(tile.boxes, box[None])[:, 0], share_inside(box[None], tile.boxes)[0]
    overlapped = tile.boxes[(hidden > 0.25) | (covered > 0.3)]
    if (hidden > _MOST_HIDDEN).any() or (overlapped[:, 3] > foot - 1).any():
        return False
    return bool((tile.water[min(foot + 1, height - 1), x1:x2] > 0).mean() >= 0.8)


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
