"""How the rotated SSD matches objects to anchors, and its loss."""

import math
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, pad, smooth_l1_loss, softplus

from masthead.geometry import rotated as rotated_ops
from masthead.networks.heads import Anchors
from masthead.networks.skeleton import Prediction
from masthead.training.augment.tile import Tile
from masthead.training.objectives.grid import cells_of
from masthead.training.objectives.matches import NOBODY, Matches
from masthead.training.objectives.overlap import in_frame_of

_MATCH = 0.4  # SSD's 0.5 is seldom reached by a hull narrower than the step between anchors
_NEGATIVES = 3  # the hardest so many for each positive
_LEAST_NEGATIVES = 32  # for each canvas, so that empty water teaches too


def match_rotated(
    canvas: Tile, anchors: Anchors, strides: tuple[int, ...], by_r_iou: bool, directed: bool
) -> np.ndarray:
    """(rows,) owners: each anchor's best object if it fits, and each object's best anchor in any case."""
    priors = _priors(*canvas.water.shape[::-1], anchors, strides)
    owners, best_fit = np.full(len(priors), NOBODY), np.full(len(priors), _MATCH)
    for row, (shape, has_bow) in enumerate(zip(canvas.shapes[:, None], canvas.bows_known, strict=True)):
        reach = np.maximum(priors[:, 2], shape[0, 2]) / 2
        near = np.flatnonzero(
            (abs(priors[:, 0] - shape[0, 0]) < reach) & (abs(priors[:, 1] - shape[0, 1]) < reach)
        )
        if by_r_iou:
            fit = rotated_ops.r_iou(shape, priors[near], directed and bool(has_bow))[0]
        else:
            fit = rotated_ops.iou(shape, priors[near])[0]
        fit[fit >= fit.max(initial=1e-3) * 0.999] += 1
        wins = fit > best_fit[near]
        owners[near[wins]], best_fit[near[wins]] = row, fit[wins]
    return owners


@cache
def _priors(width: int, height: int, anchors: Anchors, strides: tuple[int, ...]) -> np.ndarray:
    """(rows, 5): every anchor of every cell."""
    centres, steps = cells_of(width, height, strides)
    shapes = np.array(anchors, np.float32)[np.searchsorted(strides, steps)]
    return np.asfortranarray(np.hstack([centres.repeat(shapes.shape[1], axis=0), shapes.reshape(-1, 3)]))


def ssd_losses(prediction: Prediction, batch: Matches[Tensor], angle_term: bool) -> dict[str, Tensor]:
    """Softmax over the matched anchors and the hardest of the others, and smooth L1 on the boxes."""
    matched = batch.owners != NOBODY
    objects = matched.nonzero()[:, 0], batch.owners[matched]
    logits = pad(prediction.class_logits[matched], (1, 0))
    positive = cross_entropy(logits, batch.class_ids[objects] + 1, reduction="sum")
    with torch.no_grad():
        claims = prediction.class_logits.where(batch.known & ~matched[..., None], -1e4)
        wanted = _NEGATIVES * len(logits) + _LEAST_NEGATIVES * len(matched)
        hardest = claims.amax(dim=2).flatten().topk(min(wanted, matched.numel())).indices
    counted = claims.flatten(0, 1)[hardest] > -1e4
    negative = softplus(prediction.class_logits.flatten(0, 1)[hardest].where(counted, -1e4).logsumexp(dim=1))

    boxes, truth = prediction.boxes[matched], batch.boxes[objects]
    upright, _ = in_frame_of(truth, boxes)
    offsets = (upright[:, :2] + upright[:, 2:]) / 2 / truth[:, 2:4]
    errors = torch.cat([10 * offsets, 5 * (boxes[:, 2:4] / truth[:, 2:4]).log()], dim=1)  # SSD's variances
    count = len(logits) + 10
    terms = {"class": (positive + negative.sum()) / count, "box": _smooth_sum(errors) / 2 / count}
    if angle_term:
        # The anchor has chosen the bow. This term only turns the keel, by the shorter way.
        turn = (boxes[:, 4] - truth[:, 4] + math.pi / 2) % math.pi - math.pi / 2
        terms["angle"] = _smooth_sum(10 * turn) / 2 / count
    return terms


def _smooth_sum(errors: Tensor) -> Tensor:
    return smooth_l1_loss(errors, torch.zeros_like(errors), reduction="sum")
