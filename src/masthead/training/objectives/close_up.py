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
_ERRORS = (0.02, 0.02, 0.04, 0.1, 0.025)  # of a found box: its place in lengths, its log sides, its angle


class CloseExample[Array](NamedTuple):
    image: Array
    cells: Example[Array]  # with every object as one class
    crops: Array  # (crops, H, W, 3) uint8
    class_ids: Array  # (crops,) -1 on an empty canvas
    bows: Array  # (crops,) 1 where the bow is on the right, -1 on the left, and 0 where it is not known


def make_close_example(canvas: Tile, strides: tuple[int, ...]) -> CloseExample[np.ndarray]:
    alike = replace(canvas, class_ids=0 * canvas.class_ids, known=canvas.known.all(axis=2, keepdims=True))
    cells = make_example(alike, strides)
    if not len(canvas.boxes):
        blank = np.zeros((_CROPS, HEIGHT, WIDTH, 3), np.uint8)
        return CloseExample(canvas.image, cells, blank, np.full(_CROPS, -1), np.zeros(_CROPS, int))
    rng = np.random.default_rng(list(canvas.boxes[0].tobytes()))
    rows = np.resize(rng.permutation(len(canvas.boxes)), _CROPS)
    ships, errors, ends = (
        canvas.shapes[rows],
        rng.normal(0, _ERRORS, (_CROPS, 5)),
        rng.choice([-1, 1], _CROPS),
    )
    ships[:, :2] += errors[:, :2] * ships[:, 2:3]
    ships[:, 2:4] *= np.exp(errors[:, 2:4])
    ships[:, 4] += errors[:, 4] + np.pi * (ends < 0)
    crops, class_ids = crops_of(canvas.image, ships), canvas.class_ids[rows].astype(int)
    return CloseExample(canvas.image, cells, crops, class_ids, ends * canvas.bows_known[rows])


def close_up_losses(logits: tuple[Tensor, Tensor], batch: CloseExample[Tensor]) -> dict[str, Tensor]:
    class_ids, bows = batch.class_ids.flatten(), batch.bows.flatten().float()
    types = cross_entropy(logits[0], class_ids, ignore_index=-1, reduction="none", label_smoothing=0.05)
    ends = binary_cross_entropy_with_logits(logits[1], bows.clamp(min=0), bows.abs())
    return {"type": types.mean(), "end": ends}
