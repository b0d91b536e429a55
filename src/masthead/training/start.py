"""Where training starts: from nothing, or from a model whose classes may differ."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from PIL import Image

from masthead.detection.card import Card
from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.media.pictures import read_picture
from masthead.networks.export import weights_of
from masthead.networks.skeleton import Network
from masthead.scene.labels import UNKNOWN_WATER, WATER, Dataset

_MAX_MASKS = 300
_MASK_SCALE = 4  # pixels of a written mask for each cell of the model's


def load_start(network: Network, classes: tuple[str, ...], path: Path, card: Card) -> None:
    """Copy a model's weights. A class that it knows by name keeps its own; a new one gets their mean."""
    weights = weights_of(onnx.load(path))
    for key, rows in weights.items():
        if key.startswith("head.classes."):
            known = dict(zip(card.classes, rows, strict=True))
            weights[key] = torch.stack([known.get(name, rows.mean(dim=0)) for name in classes])
    needed = {key: value.shape for key, value in network.state_dict().items() if value.is_floating_point()}
    if needed != {key: value.shape for key, value in weights.items()}:
        raise InputError(f"{path}: training can start only from a model.onnx that this recipe left")
    network.load_state_dict(weights, strict=False)


def with_water_from(teacher: Detector, dataset: Dataset, folder: Path) -> Dataset:
    """Give some pictures model-labelled masks, so that fine-tuning on boxes alone does not forget water."""
    folder.mkdir(parents=True, exist_ok=True)
    pictures = list(dataset.pictures)
    for row in range(0, len(pictures), len(pictures) // _MAX_MASKS + 1):
        water = teacher(read_picture(pictures[row].path)).water
        assert water is not None
        water = np.asarray(
            Image.fromarray(water).resize((water.shape[1] * _MASK_SCALE, len(water) * _MASK_SCALE))
        )
        mask = np.select([water > 0.7, water < 0.3], [WATER, 0], UNKNOWN_WATER).astype(np.uint8)
        Image.fromarray(mask).save(folder / f"{row}.png")
        pictures[row] = replace(pictures[row], water=folder / f"{row}.png")
    return replace(dataset, pictures=tuple(pictures))
