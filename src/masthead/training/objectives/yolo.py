"""How the YOLO recipes match objects to anchors, and their loss."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy, binary_cross_entropy_with_logits, one_hot, softplus

from masthead.geometry import boxes as box_ops
from masthead.networks.skeleton import Prediction
from masthead.training.augment.tile import Tile
from masthead.training.objectives.anchors import MAX_RATIO, side_ratios
from masthead.training.objectives.grid import cells_of
from masthead.training.objectives.matches import NOBODY, Matches
from masthead.training.objectives.overlap import Pair, compare

_BOX_WEIGHT = 5.0
_OTA_BOX_WEIGHT, _OTA_BEST_IOUS = 3.0, 10
_OTA_REACH = 1.0  # cells from an object's centre, which is as far as the head can move a box


def match_anchors(canvas: Tile, anchors: np.ndarray, strides: tuple[int, ...], by_ratio: bool) -> np.ndarray:
    """(rows,) owners. The smaller object wins an anchor, and `anchors` is (levels, anchors, 2).

    By ratio, every anchor near enough in both sides answers, in the centre's cell and its two nearest
    neighbours. Otherwise only the anchor of the best IoU does, in the centre's cell.
    """
    height, width = canvas.water.shape
    levels = [np.full((height // stride, width // stride, anchors.shape[1]), NOBODY) for stride in strides]
    sizes, flat = box_ops.sizes(canvas.boxes), anchors.reshape(-1, 2)
    if by_ratio:
        misfit = side_ratios(sizes, flat)
    else:
        misfit = -box_ops.iou(*(box_ops.from_centres(0 * sides, sides) for sides in (sizes, flat)))
    answers = (misfit == misfit.min(axis=1, keepdims=True)) | (by_ratio & (misfit < MAX_RATIO))
    centres = box_ops.centres(canvas.boxes)
    for row in np.argsort(-sizes.prod(axis=1)):
        for owners, stride, chosen in zip(
            levels, strides, answers[row].reshape(len(strides), -1), strict=True
        ):
            x, y = centres[row] / stride
            for across, down in [(0, 0), (-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5)][: 5 if by_ratio else 1]:
                if 0 <= x + across < owners.shape[1] and 0 <= y + down < owners.shape[0]:
                    owners[int(y + down), int(x + across), chosen] = row
    return np.concatenate([owners.ravel() for owners in levels])


@torch.no_grad()
def match_by_cost(prediction: Prediction, batch: Matches[Tensor], strides: tuple[int, ...]) -> Tensor:
    """(B, rows) owners by SimOTA: an object takes its k cheapest predictions, k the sum of its best IoUs."""
    assert prediction.object_logits is not None
    owners = torch.full_like(batch.owners, NOBODY)
    centres, steps = (
        torch.from_numpy(table).to(owners.device).repeat_interleave(owners.shape[1] // len(table), dim=0)
        for table in cells_of(batch.image.shape[2], batch.image.shape[1], strides)
    )
    for number, class_ids in enumerate(batch.class_ids):
        truth, class_ids = batch.boxes[number][class_ids != NOBODY, None], class_ids[class_ids != NOBODY]
        if not len(truth):
            continue
        is_near = ((truth[..., :2] + truth[..., 2:]) / 2 - centres).abs().amax(dim=2) <= _OTA_REACH * steps
        rows = is_near.any(dim=0).nonzero()[:, 0]
        is_near, iou = is_near[:, rows], compare(prediction.boxes[number, rows], truth).iou
        presence = prediction.object_logits[number, rows, None].sigmoid()
        scores = (presence * prediction.class_logits[number, rows].sigmoid()).sqrt().clamp(1e-6, 1 - 1e-6)
        class_cost = -(-scores).log1p().sum(dim=1) - scores.logit().T[class_ids]  # the cross entropy
        cost = (class_cost - _OTA_BOX_WEIGHT * (iou + 1e-8).log()).where(is_near, torch.inf)
        shares = (iou * is_near).topk(min(_OTA_BEST_IOUS, len(rows))).values.sum(dim=1, keepdim=True)
        cost[cost.argsort(dim=1).argsort(dim=1) >= shares.int().clamp(min=1)] = torch.inf
        cheapest = cost.min(dim=0)
        owners[number, rows] = cheapest.indices.where(cheapest.values.isfinite(), NOBODY)
    return owners


def yolo_losses(
    prediction: Prediction, batch: Matches[Tensor], box_loss: Callable[[Pair], Tensor]
) -> dict[str, Tensor]:
    """Objectness is taught the IoU of its box. Terms are sums over the batch, for each matched anchor."""
    assert prediction.object_logits is not None
    matched = batch.owners != NOBODY
    objects = matched.nonzero()[:, 0], batch.owners[matched]
    pair = compare(prediction.boxes[matched], batch.boxes[objects])
    logits = prediction.class_logits[matched]
    wanted = one_hot(batch.class_ids[objects], logits.shape[1]).float()
    found = binary_cross_entropy_with_logits(
        prediction.object_logits[matched], pair.iou.detach().clamp(min=0.1), reduction="sum"
    )

    is_empty = ~matched & batch.known.all(dim=2)
    # Where only some classes were labelled, an object may be there, but it is not one of those.
    is_open = ~matched & ~is_empty & batch.known.any(dim=2)
    claims = prediction.object_logits[is_open][:, None].sigmoid() * prediction.class_logits[is_open].sigmoid()
    imagined = softplus(prediction.object_logits[is_empty]).sum() + binary_cross_entropy(
        claims, torch.zeros_like(claims), batch.known[is_open].float(), reduction="sum"
    )
    count = matched.sum() + 10
    return {
        "object": (found + imagined) / count,
        "class": binary_cross_entropy_with_logits(logits, wanted, reduction="sum") / count,
        "box": _BOX_WEIGHT * box_loss(pair).sum() / count,
    }
