"""What training takes from water masks, and makes where there are none."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from masthead.detection.detector import Detector
from masthead.imaging.waterline import water_near
from masthead.media.pictures import read_mask, read_picture
from masthead.scene.labels import UNKNOWN_WATER, WATER, Dataset

_MAX_MASKS = 300  # that are made, or consulted
_MASK_SCALE = 4  # pixels of a written mask for each cell of the model's
_GRID = (80, 48)  # about that of an overview
_AFLOAT_SHARE = 0.85


def has_water(dataset: Dataset) -> bool:
    return any(picture.water for picture in dataset.pictures)


def with_water_from(teacher: Detector, dataset: Dataset, folder: Path) -> Dataset:
    """Give some pictures model-labelled masks, so that fine-tuning on boxes alone does not forget water."""
    folder.mkdir(parents=True, exist_ok=True)
    pictures = list(dataset.pictures)
    for row in range(0, len(pictures), len(pictures) // _MAX_MASKS + 1):
        water = teacher(read_picture(pictures[row].path)).water
        assert water is not None
        water = cv2.resize(water, None, fx=_MASK_SCALE, fy=_MASK_SCALE)
        mask = np.select([water > 0.7, water < 0.3], [WATER, 0], UNKNOWN_WATER).astype(np.uint8)
        Image.fromarray(mask).save(folder / f"{row}.png")
        pictures[row] = replace(pictures[row], water=folder / f"{row}.png")
    return replace(dataset, pictures=tuple(pictures))


def afloat_classes(dataset: Dataset) -> tuple[str, ...]:
    """Those whose objects nearly all stand in water, as boats do and people on a beach do not."""
    masked = [
        (picture, picture.water) for picture in dataset.pictures if picture.water and len(picture.boxes)
    ]
    wet, total = np.zeros((2, len(dataset.classes)))
    for picture, mask in masked[:: len(masked) // _MAX_MASKS + 1]:
        may_be_water = cv2.resize(read_mask(mask), _GRID, interpolation=cv2.INTER_NEAREST) > 0
        boxes = picture.boxes[~picture.crowd] / ([picture.width, picture.height] * 2)
        np.add.at(wet, picture.class_ids[~picture.crowd], water_near(may_be_water.astype(np.float32), boxes))
        np.add.at(total, picture.class_ids[~picture.crowd], 1)
    return tuple(
        name for name, w, n in zip(dataset.classes, wet, total, strict=True) if w > _AFLOAT_SHARE * n
    )
