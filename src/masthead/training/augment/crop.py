"""Cutting a tile from a labelled picture, at a random scale, place and roll."""

import math

import cv2
import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated as rotated_ops
from masthead.imaging.resample import warp
from masthead.scene.labels import UNKNOWN_WATER, WATER, LabelledPicture
from masthead.training.augment.store import Store
from masthead.training.augment.tile import CELL, Tile, log_uniform

_MIN_SIDE, _MIN_LENGTH = 2.2, 5.5  # pixels: a smaller object is ignored rather than taught
_MIN_VISIBLE = 0.35  # likewise for one that the tile's edge cuts to less than this
_MAX_ZOOM = 1.45


def crop(
    store: Store,
    picture: LabelledPicture,
    max_width: int,
    height: int,
    classes: int,
    rng: np.random.Generator,
) -> Tile:
    """A tile of this height, narrower than `max_width` where the scaled picture is."""
    mask = store.water(picture)
    affine, width = _choose_view(picture, _rows_in_use(store, picture), mask, max_width, height, rng)
    return cut_tile(store, picture, affine, width, height, classes)


def cut_tile(
    store: Store,
    picture: LabelledPicture,
    affine: np.ndarray,
    width: int,
    height: int,
    classes: int,
    rotated: bool = False,
    fill: int | None = None,
) -> Tile:
    """The picture and its labels under a 2x3 map. Beyond its edge lies `fill`, or the edge repeats."""
    mask = store.water(picture)
    halvings = max(0, math.floor(-math.log2(np.hypot(*affine[1, :2]) * 0.85)))
    halvings = min(halvings, min(picture.width, picture.height).bit_length() - 1)
    image = warp(
        store.image(picture, halvings), affine * [2**halvings, 2**halvings, 1], width, height, fill=fill
    )

    known = np.zeros((height // CELL, width // CELL, classes), bool)
    known[..., list(picture.labelled)] = picture.exhaustive
    if mask is None:
        water = np.full((height, width), UNKNOWN_WATER, np.uint8)
    else:
        from_mask = affine * [picture.width / mask.shape[1], picture.height / mask.shape[0], 1]
        water = warp(mask, from_mask, width, height, cv2.INTER_NEAREST)
        if not picture.labelled:  # a mask alone still says that open water holds nothing
            known[cv2.erode(water, np.ones((17, 17), np.uint8))[4::CELL, 4::CELL] == WATER] = True

    turned = (
        rotated_ops.from_upright(picture.boxes) if rotated and picture.rotated is None else picture.rotated
    )
    turned = None if turned is None else rotated_ops.transform(turned, affine)
    whole = box_ops.transform(picture.boxes, affine) if turned is None else rotated_ops.bounds(turned)
    boxes = box_ops.clip(whole, width, height)
    size, visible = box_ops.sizes(boxes), box_ops.areas(boxes) / box_ops.areas(whole)
    if rotated and turned is not None:
        turned, lengths = rotated_ops.shortened_to(turned, width, height), turned[:, 2]
        visible = np.where(visible > 0, np.maximum(turned[:, 2] / lengths, 1e-3), 0)
    taught = ~picture.crowd & (visible >= _MIN_VISIBLE)
    taught &= (size.min(axis=1) >= _MIN_SIDE) & (size.max(axis=1) >= _MIN_LENGTH)
    tile = Tile(image, water, known, boxes[taught], picture.class_ids[taught])
    if rotated and turned is not None:
        tile.rotated = np.column_stack([turned, np.full(len(turned), picture.bows_known), visible])[
            taught
        ].astype(np.float32)
    for row in np.flatnonzero((visible > 0) & ~taught):
        tile.mark(boxes[row], picture.class_ids[row], known=False)
    return tile


def _rows_in_use(store: Store, picture: LabelledPicture) -> tuple[int, int]:
    """The first and last row that are not the black bars of a picture padded square."""
    if picture.width == picture.height:
        lit = np.flatnonzero(store.image(picture)[:, :: picture.width // 8 + 1, 1].max(axis=1) > 24)
        if len(lit) > picture.height / 4 and abs(lit[0] + lit[-1] - picture.height) < 8:
            return int(lit[0]), int(lit[-1]) + 1
    return 0, picture.height


def _choose_view(
    picture: LabelledPicture,
    rows: tuple[int, int],
    mask: np.ndarray | None,
    max_width: int,
    height: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, int]:
    """The map from picture to tile, and the tile's width."""
    usable_height = rows[1] - rows[0]
    is_square = picture.width == usable_height  # nearly always stretched so by an exporter
    widening = log_uniform(rng, 0.95, 1.7) if is_square else log_uniform(rng, 0.85, 1.2)
    subject = _choose_subject(picture, mask, rng)
    subject_width, subject_height = np.maximum(subject[2:] - subject[:2], 1e-3)

    # From a little under the whole-frame view up to the subject filling the tile.
    smallest = max(height / usable_height, 420 / picture.width * min(1, 40 / subject_width))
    largest = min(_MAX_ZOOM, 1.05 * height / subject_height, 1.1 * max_width / subject_width / widening)
    if subject_width < 1:  # a mere point, with nothing to magnify
        largest = min(largest, 1.0)
    elif rng.random() < 0.7:  # real far objects are scarce, so they are seldom shrunk out of sight
        smallest = max(smallest, min(0.9, 10 / max(subject_width, subject_height)))
    scale = log_uniform(rng, smallest, max(smallest, largest))
    width = int(np.clip(picture.width * scale * widening // CELL * CELL, 4 * CELL, max_width))
    if max_width - width < 4 * CELL:
        width = max_width

    half_view = np.array([width / widening, height]) / scale / 2
    slack = np.maximum(half_view - [subject_width / 2, subject_height / 2], 0.15 * half_view)
    centre = (subject[:2] + subject[2:]) / 2 + rng.uniform(-0.95, 0.95, 2) * slack
    centre = centre.clip(np.add([0, rows[0]], half_view), [picture.width, rows[1]] - half_view)

    roll = math.radians(rng.normal(0, 4)) if rng.random() < 0.4 else 0.0
    rotation = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    linear = rotation * [scale * widening * rng.choice([-1, 1]), scale]
    return np.column_stack([linear, [width / 2, height / 2] - linear @ centre]), width


def _choose_subject(
    picture: LabelledPicture, mask: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """A box to keep in view: mostly an object, else a point on the water's far edge, else any point."""
    objects = picture.boxes[~picture.crowd]
    if len(objects) and rng.random() < 0.8:
        # By class first, or a crowded beach would hide the boats off it.
        class_ids = picture.class_ids[~picture.crowd]
        return rng.choice(objects[class_ids == rng.choice(np.unique(class_ids))])
    x, y = rng.random(2)
    if mask is not None and rng.random() < 0.6:
        wet = np.flatnonzero(mask[:, int(x * mask.shape[1])] == WATER)
        y = wet[0] / mask.shape[0] if len(wet) else y
    return np.tile([x * picture.width, y * picture.height], 2)
