"""How far the prediction of a cell head is from its targets."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from masthead.networks.skeleton import Prediction
from masthead.training.objectives.cell_targets import Example
from masthead.training.objectives.overlap import compare, giou_loss, in_frame_of


def cell_losses(prediction: Prediction, batch: Example[Tensor]) -> dict[str, Tensor]:
    """Weighted terms, whose sum is minimised."""
    assigned = batch.box_weights > 0
    weights, boxes, truth = batch.box_weights[assigned], prediction.boxes[assigned], batch.boxes[assigned]
    if prediction.directions is None:
        overlap, errors = _box_errors(boxes, truth)
    else:
        overlap, errors = _rotated_errors(boxes, prediction.directions[assigned], truth)

    # Quality focal loss: a score is taught to say how good its box is, so the best box ranks first.
    quality = torch.zeros_like(batch.box_weights)
    quality[assigned] = (overlap.detach() * 1.15).clamp(0.15, 1)
    wanted = batch.affinities * quality[..., None]
    surprise = binary_cross_entropy_with_logits(prediction.class_logits, wanted, reduction="none")
    class_loss = surprise * (prediction.class_logits.sigmoid() - wanted).square() * batch.known

    # The added terms keep a nearly empty batch from taking a huge step.
    terms = {"class": 3 * class_loss.sum() / (batch.affinities.sum() + 10)}
    terms |= {name: (error * weights).sum() / (weights.sum() + 2) for name, error in errors.items()}
    if prediction.directions is not None:
        on_hull = batch.bows.any(dim=2)
        stress = 1 + 20 * batch.box_weights[on_hull]  # most on the cells that will be asked
        misses = (prediction.directions[on_hull][:, 2:] - batch.bows[on_hull]).square().sum(dim=1)
        terms["bow"] = 3 * (misses * stress).sum() / (stress.sum() + 100)
    if prediction.water_logits is not None:
        water_loss = binary_cross_entropy_with_logits(
            prediction.water_logits, batch.water, batch.water_weights, reduction="sum"
        )
        terms["water"] = 2 * water_loss / (batch.water_weights.sum() + 0.1 * batch.water.numel())
    return terms


def _box_errors(boxes: Tensor, truth: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    """IoU of each pair, and generalised IoU loss plus the sides' error, which still pulls on tiny boxes."""
    pair = compare(boxes, truth)
    side_error = ((boxes - truth).abs() / (pair.true_size + 4).repeat(1, 2)).log1p().mean(1)
    return pair.iou, {"box": 1.5 * (giou_loss(pair) + side_error)}


def _rotated_errors(boxes: Tensor, directions: Tensor, truth: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    """About the IoU of each pair, and the errors of box and keel. A square's keel does not matter."""
    overlap, errors = _box_errors(*in_frame_of(truth, boxes))
    length, breadth, angle = truth[:, 2:].T
    elongation = (length / breadth - breadth / length).abs()
    keel = torch.stack([(2 * angle).cos(), (2 * angle).sin()], dim=1)
    errors["keel"] = (directions[:, :2] - keel).norm(dim=1) * (elongation / 3).clamp(max=1.5)
    return overlap * torch.exp(-0.4 * elongation * (boxes[:, 4] - angle).sin().abs()), errors
