"""Hull numbers painted on pictures of ships, with a box for each character."""

import math
from pathlib import Path

import cv2
import numpy as np

from masthead.datasets.coco_writer import write_coco
from masthead.datasets.writing import refuse_used
from masthead.errors import InputError
from masthead.geometry import boxes as box_ops
from masthead.imaging.resample import resize, warp
from masthead.media.pictures import read_picture, write_picture
from masthead.scene import Dataset, LabelledPicture

DIGITS, LETTERS = "0123456789", "ABCDEFGHJKLMNPRSTUVWXYZ"  # navies avoid I, O and Q
CLASSES = (*DIGITS, *LETTERS, "ship")
_PIXELS = 640 * 384  # of a picture
_DRAWN = 72  # the font's size, from which characters are shrunk
_HULL = (0.72, 0.88)  # of a vessel's box from its top, where a number's middle lies


def random_number(rng: np.random.Generator) -> str:
    letters, digits = rng.choice(list(LETTERS), rng.integers(3)), rng.choice(list(DIGITS), rng.integers(2, 5))
    return "".join([*letters, *digits])


def paint_number(
    image: np.ndarray, text: str, centre: np.ndarray, height: float, rng: np.random.Generator
) -> np.ndarray:
    """In place, with characters `height` pixels tall. Gives their boxes."""
    ink, boxes = _lettering(text, rng)
    affine = placing(ink, centre, height, rng.normal(0, 0.07), rng)
    paint(image, ink, affine, rng.uniform(0.6, 1), rng)
    return box_ops.transform(boxes, affine)


def placing(
    ink: np.ndarray, centre: np.ndarray, height: float, slope: float, rng: np.random.Generator
) -> np.ndarray:
    """The 2x3 map that lays lettering on a hull seen at a slant."""
    left, top, width, tall = cv2.boundingRect(ink)
    squeeze, lean = rng.uniform(0.6 if rng.random() < 0.8 else 0.3, 1.15), rng.normal(0, 0.1)
    linear = height / tall * np.array([[squeeze, lean], [slope * squeeze, 1]])
    return np.column_stack([linear, centre - linear @ [left + width / 2, top + tall / 2]])


def paint(
    image: np.ndarray, ink: np.ndarray, affine: np.ndarray, opacity: float, rng: np.random.Generator
) -> None:
    """In place: light on a dark hull and dark on a light one, and now and then shadowed as navies do."""
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * ink.shape[::-1] @ affine[:, :2].T + affine[:, 2]
    (x1, y1), (x2, y2) = corners.min(axis=0).astype(int).clip(0), corners.max(axis=0).astype(int).clip(0)
    if not (patch := image[y1:y2, x1:x2]).size:
        return
    softened = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.7) / affine[1, 1])
    is_light = patch[..., 1].mean() < rng.uniform(100, 170)
    light, dark = (level + rng.uniform(-15, 15, 3) for level in (rng.uniform(190, 240), rng.uniform(15, 55)))
    coats = [(dark, 0.07 * _DRAWN * affine[1, 1])] if is_light and rng.random() < 0.25 else []
    for colour, drop in [*coats, (light if is_light else dark, 0)]:
        moved = affine + np.array([[0, 0, drop - x1], [0, 0, drop - y1]])
        cover = warp(softened, moved, patch.shape[1], patch.shape[0], fill=0) * np.float32(opacity / 255)
        cv2.blendLinear(np.full_like(patch, colour), patch, cover, 1 - cover, patch)


def _lettering(text: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """White on black, in one of OpenCV's own fonts."""
    font, weight = cv2.FontFace(str(rng.choice(["sans", "uni"]))), int(rng.uniform(300, 800))
    gap, bolder = int(_DRAWN * rng.uniform(0.06, 0.3)), np.ones((rng.integers(1, 5),) * 2, np.uint8)
    ink, boxes, x = np.zeros((2 * _DRAWN, 2 * _DRAWN * (len(text) + 1)), np.uint8), [], _DRAWN // 2
    for letter in text:
        own = np.zeros((2 * _DRAWN, 2 * _DRAWN), np.uint8)
        cv2.putText(own, letter, (20, 100), (255, 255, 255), font, _DRAWN, weight)
        left, top, width, height = cv2.boundingRect(cv2.dilate(own, bolder, own))
        ink[:, x : x + width] = own[:, left : left + width]
        boxes.append([x, top, x + width, top + height])
        x += width + gap
    return ink[:, : x + _DRAWN // 2], np.array(boxes, np.float32)


def portraits_of(dataset: Dataset) -> list[tuple[Path, np.ndarray]]:
    """The pictures that one ship spans half of, each with its box as shares of the picture."""
    found = []
    for picture in dataset.pictures:
        shares = picture.boxes[~picture.crowd] / np.tile([picture.width, picture.height], 2)
        if len(shares) == 1 and box_ops.sizes(shares)[0, 0] > 0.5:
            found.append((picture.path, shares[0]))
    if not found:
        raise InputError(f"{dataset.name}: it holds no picture that one ship spans half of")
    return found


def blank_hull(portrait: tuple[Path, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The picture at the size that a model sees, and its ship's box."""
    image = read_picture(portrait[0])
    size = (np.array(image.shape[1::-1]) * math.sqrt(_PIXELS * 3 / image.size)).astype(int)
    return resize(image, *size).copy(), portrait[1] * np.tile(size, 2)


def on_hull(ship: np.ndarray, along: float, rng: np.random.Generator) -> np.ndarray:
    return ship[:2] + (ship[2:] - ship[:2]) * [along, rng.uniform(*_HULL)]


def write_hull_numbers(ships: Dataset, folder: str | Path, count: int, seed: int = 0) -> Path:
    """`count` of the dataset's ship portraits, with three numbers each. Gives the new folder's COCO file."""
    folder, portraits, pictures = Path(folder), portraits_of(ships), []
    refuse_used(folder)
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        image, ship = blank_hull(portraits[rng.integers(len(portraits))])
        texts, tallest = [random_number(rng) for _ in range(3)], (ship[2] - ship[0]) / 3 / 1.05
        boxes = [
            paint_number(
                image, text, on_hull(ship, along, rng), min(9 * 4.5 ** rng.random(), tallest / len(text)), rng
            )
            for text, along in zip(texts, (0.18, 0.5, 0.82), strict=True)
        ]
        write_picture(path := folder / f"{number:06}.jpg", image, quality=int(rng.uniform(60, 95)))
        class_ids = np.array([CLASSES.index(name) for name in (*"".join(texts), "ship")])
        labels = np.vstack([*boxes, ship], dtype=np.float32), class_ids, np.zeros(len(class_ids), bool)
        height, width = image.shape[:2]
        pictures.append(LabelledPicture(path, width, height, *labels, frozenset(range(len(CLASSES)))))
    write_coco(folder / "numbers.json", Dataset("painted numbers", CLASSES, tuple(pictures)))
    return folder / "numbers.json"
