"""What the close-up network should say about the objects of a canvas, and how far it is from that."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from masthead.detection.close_up import HEIGHT, WIDTH, crops_of
from masthead.training.augment.tile import Tile
from masthead.training.objectives.cell_targets import Example, make_example

_CROPS = 8  # of each canvas
_ERRORS = (0.015, 0.015, 0.03, 0.07, 0.018)  # of a found box: its place in lengths, its log sides, its angle
_WHOLE = 0.85  # of an object's length: with less, its type is anyone's guess


class CloseExample[Array](NamedTuple):
    image: Array
    cells: Example[Array]  # with every object as one class, and no bows
    crops: Array  # (crops, H, W, 3) uint8
    class_ids: Array  # (crops,) -1 where there is nothing to learn
    bows: Array  # (crops,) 1 where the bow is on the right, -1 on the left, and 0 where it is not known


def make_close_example(canvas: Tile, strides: tuple[int, ...]) -> CloseExample[np.ndarray]:
    assert canvas.rotated is not None
    known, no_bows = canvas.known.all(axis=2, keepdims=True), canvas.rotated * (np.arange(7) != 5)
    cells = make_example(
        replace(canvas, class_ids=0 * canvas.class_ids, known=known, rotated=no_bows), strides
    )
    never_fits = canvas.rotated[:, 2] > min(canvas.water.shape) / 2
    teaches = ((canvas.rotated[:, 6] > _WHOLE) | never_fits) & (
        canvas.bows_known | (canvas.known.shape[2] > 1)
    )
    if not teaches.any():
        blank = np.zeros((_CROPS, HEIGHT, WIDTH, 3), np.uint8)
        return CloseExample(canvas.image, cells, blank, np.full(_CROPS, -1), np.zeros(_CROPS, int))
    rng = np.random.default_rng(list(canvas.boxes[0].tobytes()))
    rows = np.resize(rng.permutation(np.flatnonzero(teaches)), _CROPS)
    ships, errors, ends = (
        canvas.shapes[rows],
        rng.normal(0, _ERRORS, (_CROPS, 5)),
        rng.choice([-1, 1], _CROPS),
    )
    ships[:, :2] += errors[:, :2] * ships[:, 2:3]
    ships[:, 2:4] *= np.exp(errors[:, 2:4])
    ships[:, 4] += errors[:, 4] + np.pi * (ends < 0)
    class_ids = np.where(
        np.arange(_CROPS) < 2 * teaches.sum(), canvas.class_ids[rows], -1
    )  # each at most twice
    return CloseExample(
        canvas.image, cells, crops_of(canvas.image, ships), class_ids, ends * canvas.bows_known[rows]
    )


def taught_crops(batch: CloseExample[Tensor]) -> Tensor:
    return batch.crops[batch.class_ids >= 0]


def close_up_losses(logits: tuple[Tensor, Tensor], batch: CloseExample[Tensor]) -> dict[str, Tensor]:
    """From the logits of `taught_crops`."""
    class_ids, bows = (each[batch.class_ids >= 0] for each in (batch.class_ids, batch.bows.float()))
    types = cross_entropy(logits[0], class_ids, reduction="sum", label_smoothing=0.05)
    ends = binary_cross_entropy_with_logits(logits[1], bows.clamp(min=0), bows.abs(), reduction="sum")
    return {"type": types / (len(bows) + 4), "end": ends / (len(bows) + 4)}
