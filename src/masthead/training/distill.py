"""Learning from a larger network as well as from the labels."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from masthead.networks.skeleton import Prediction
from masthead.training.objectives.cell_loss import cell_losses
from masthead.training.objectives.cell_targets import Example

_LEAST_SCORE = 0.05  # from which a teacher's box is copied
_BACKBONE_WEIGHT, _NECK_WEIGHT = 2.0, 3.0
_RIDGE = 1e-3


def distillation_losses(pupil: Prediction, teacher: Prediction, images: Tensor) -> dict[str, Tensor]:
    """Weighted terms for two networks with the same cells. The teacher also answers where labels do not."""
    assert teacher.water_logits is not None
    scores, water = teacher.class_logits.sigmoid(), teacher.water_logits.sigmoid()
    best = scores.amax(dim=2)
    box_weights = best.square() * (best > _LEAST_SCORE)
    answers = Example(
        images,
        teacher.boxes,
        0 * teacher.boxes[..., :2],
        box_weights,
        scores,
        torch.ones_like(scores),
        water,
        torch.ones_like(water),
    )
    backbone = [unexplained(pupil.backbone_levels[1:], level) for level in teacher.backbone_levels]
    neck = [unexplained([a], b) for a, b in zip(pupil.neck_levels, teacher.neck_levels, strict=True)]
    return {
        "answers": torch.stack(list(cell_losses(pupil, answers).values())).sum(),
        "backbone": _BACKBONE_WEIGHT * torch.stack(backbone).mean(),
        "neck": _NECK_WEIGHT * torch.stack(neck).mean(),
    }


def unexplained(levels: Sequence[Tensor], target: Tensor) -> Tensor:
    """The share of the variance of (B, C, H, W) `target` that no linear map from `levels` explains.

    The best map is solved for in each batch, so there is no adapter to train or to store.
    """
    inputs = _standardised(torch.cat([interpolate(level, target.shape[2:]) for level in levels], dim=1))
    wanted = _standardised(target)
    with torch.no_grad():
        ridge = _RIDGE * len(inputs) * torch.eye(inputs.shape[1], device=inputs.device)
        best_map, _ = torch.linalg.solve_ex(inputs.T @ inputs + ridge, inputs.T @ wanted)
    return (inputs @ best_map - wanted).square().mean()


def _standardised(features: Tensor) -> Tensor:
    """(cells, C), each channel with mean 0 and variance about 1."""
    table = features.permute(0, 2, 3, 1).flatten(0, 2).float()
    variance, mean = torch.var_mean(table, dim=0)
    return (table - mean) * (variance + 1e-3).rsqrt()
