"""More views of people in the water than the one source has, which looks down from one side."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from teachers import DEVICE, SAM
from transformers import Sam2Model, Sam2Processor

import masthead
from masthead.geometry import boxes as box_ops
from masthead.imaging.resample import warp
from masthead.scene import LabelledPicture

type View = tuple[np.ndarray, np.ndarray]  # a picture, and the (N, 4) boxes of its people

_SLOT, _SLOTS_A_SIDE = 256, 4  # people are outlined sixteen at a time, on one sheet
_BUST_WIDTH = 44  # pixels
_BACKDROP = (105, 135, 150)
_LIFE_JACKETS = np.array([[245, 95, 20], [215, 35, 30], [235, 215, 40], [30, 35, 45]])


def write_swimmers(pictures: list[LabelledPicture], masks: Path, out: Path) -> dict[Path, np.ndarray]:
    """New pictures and their boxes. `masks` holds the water of `pictures`, named after them."""
    out.mkdir(exist_ok=True)
    waters = [np.asarray(Image.open(masks / f"{picture.path.stem}.png")) for picture in pictures]
    sources = {
        "reservoir-turned": chain.from_iterable(map(_turned_views, pictures, waters, strict=True)),
        "reservoir-busts": _low_views(pictures, waters),
    }
    written = {}
    for source, views in sources.items():
        for number, (image, boxes) in enumerate(views):
            path = out / f"{source}_{number}.jpg"
            Image.fromarray(image).save(path, quality=92, subsampling=0)
            written[path] = boxes
    return written


def _turned_views(picture: LabelledPicture, water: np.ndarray) -> Iterator[View]:
    """Open water from above has no upright: a swimmer may head any way."""
    if (water == 0).mean() < 0.03 and len(picture.boxes):
        image, boxes = masthead.read_picture(picture.path), picture.boxes
        for _ in range(3):
            boxes = box_ops.transform(boxes, np.array([[0, 1, 0], [-1, 0, image.shape[1]]]))
            image = np.rot90(image)
            yield image, boxes


def _low_views(pictures: list[LabelledPicture], waters: list[np.ndarray]) -> Iterator[View]:
    """The heads and shoulders of people on the bank, on a plain backdrop for training to cut out."""
    slots = [
        _slot(picture.path, box)
        for picture, water in zip(pictures, waters, strict=True)
        for box in picture.boxes
        if _stands_ashore(box, water)
    ]
    model, processor = Sam2Model.from_pretrained(SAM).to(DEVICE).eval(), Sam2Processor.from_pretrained(SAM)
    rng = np.random.default_rng(0)
    for first in range(0, len(slots), _SLOTS_A_SIDE**2):
        some = slots[first : first + _SLOTS_A_SIDE**2]
        for (image, _), outline in zip(some, _outlines(model, processor, some), strict=True):
            if _has_shoulders(outline):
                yield from (_bust(image, outline, is_dressed, rng) for is_dressed in (False, True) * 2)


def _stands_ashore(box: np.ndarray, water: np.ndarray) -> bool:
    x1, y1, x2, y2 = box.astype(int)
    around = water[max(0, y1 - 10) : y2 + 10, max(0, x1 - 20) : x2 + 20]
    return bool(y2 - y1 >= max(36, 1.7 * (x2 - x1)) and (around == 0).mean() > 0.5)


def _slot(path: Path, box: np.ndarray) -> View:
    scale = 0.85 * _SLOT / (box[3] - box[1])
    affine = np.column_stack([scale * np.eye(2), _SLOT / 2 - scale * (box[:2] + box[2:]) / 2])
    return warp(masthead.read_picture(path), affine, _SLOT, _SLOT), box_ops.transform(box[None], affine)


@torch.inference_mode()
def _outlines(model: Sam2Model, processor: Sam2Processor, slots: list[View]) -> list[np.ndarray]:
    sheet = Image.new("RGB", (_SLOT * _SLOTS_A_SIDE,) * 2)
    corners = [_SLOT * np.array(divmod(number, _SLOTS_A_SIDE)) for number in range(len(slots))]
    for (image, _), corner in zip(slots, corners, strict=True):
        sheet.paste(Image.fromarray(image), corner.tolist())
    boxes = [(box[0] + np.tile(corner, 2)).tolist() for (_, box), corner in zip(slots, corners, strict=True)]
    inputs = processor(images=sheet, input_boxes=[boxes], return_tensors="pt").to(DEVICE)
    logits = model(**inputs, multimask_output=False).pred_masks.cpu()
    masks = processor.post_process_masks(logits, inputs["original_sizes"])[0][:, 0].numpy()
    return [mask[y : y + _SLOT, x : x + _SLOT] for mask, (x, y) in zip(masks, corners, strict=True)]


def _has_shoulders(outline: np.ndarray) -> bool:
    """Whether its top third is one piece that widens as a person does, and not a pole or a patch of shade."""
    _, top, _, height = cv2.boundingRect(outline.astype(np.uint8))
    bust = outline[top : top + height // 3]
    widths, edges = bust.sum(axis=1), np.diff(bust, axis=1).sum(axis=1)
    return height > 0.65 * _SLOT and widths[height // 12] > 0.07 * height and edges.mean() < 2.3


def _bust(image: np.ndarray, outline: np.ndarray, is_dressed: bool, rng: np.random.Generator) -> View:
    _, top, _, height = cv2.boundingRect(outline.astype(np.uint8))
    pixels, shown = image.astype(np.float32), outline.copy()
    shown[top + int(height * rng.uniform(0.23, 0.38)) :] = False
    if is_dressed:
        chest = pixels[top + int(0.17 * height) :]
        chest[:] = rng.choice(_LIFE_JACKETS) * (0.7 + chest.mean(axis=2, keepdims=True) / 600)
    pixels[~shown] = _BACKDROP
    x, y, width, height = cv2.boundingRect(shown.astype(np.uint8))
    scale = _BUST_WIDTH / max(width, height)
    affine = np.array([[scale, 0, 16 - scale * x], [0, scale, 8 - scale * y]])
    small = warp(pixels.clip(0, 255).astype(np.uint8), affine, _BUST_WIDTH + 32, _BUST_WIDTH + 16)
    return small, box_ops.transform(np.array([[x, y, x + width, y + height]]), affine)
