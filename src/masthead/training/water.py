"""What training takes from water masks, and makes where there are none."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from masthead.detection.detector import Detector
from masthead.media.pictures import read_picture
from masthead.scene.labels import UNKNOWN_WATER, WATER, Dataset

_MAX_MASKS = 300  # that are made
_MASK_SCALE = 4  # pixels of a written mask for each cell of the model's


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
