"""How far a prediction is from its targets."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from masthead.networks.skeleton import Prediction
from masthead.training.targets import Example


def losses(prediction: Prediction, batch: Example[Tensor]) -> dict[str, Tensor]:
    """Weighted terms, whose sum is minimised."""
    assigned = batch.box_weights > 0
    weights = batch.box_weights[assigned]
    overlap, box_loss = _box_loss(prediction.boxes[assigned], batch.boxes[assigned])

    # Quality focal loss: a score is taught to say how good its box is, so the best box ranks first.
    quality = torch.zeros_like(batch.box_weights)
    quality[assigned] = (overlap.detach() * 1.15).clamp(0.15, 1)
    wanted = batch.affinities * quality[..., None]
    surprise = binary_cross_entropy_with_logits(prediction.class_logits, wanted, reduction="none")
    class_loss = surprise * (prediction.class_logits.sigmoid() - wanted).square() * batch.known

    water_loss = binary_cross_entropy_with_logits(
        prediction.water_logits, batch.water, batch.water_weights, reduction="sum"
    )
    # The added terms keep a nearly empty batch from taking a huge step.
    return {
        "class": 3 * class_loss.sum() / (batch.affinities.sum() + 10),
        "box": 1.5 * (box_loss * weights).sum() / (weights.sum() + 2),
        "water": 2 * water_loss / (batch.water_weights.sum() + 0.1 * batch.water.numel()),
    }


def _box_loss(boxes: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """IoU of each pair, and generalised IoU loss plus the sides' error, which still pulls on tiny boxes."""
    size, true_size = boxes[:, 2:] - boxes[:, :2], truth[:, 2:] - truth[:, :2]
    shared = (boxes[:, 2:].minimum(truth[:, 2:]) - boxes[:, :2].maximum(truth[:, :2])).clamp(min=0).prod(1)
    hull = (boxes[:, 2:].maximum(truth[:, 2:]) - boxes[:, :2].minimum(truth[:, :2])).prod(1)
    union = size.prod(1) + true_size.prod(1) - shared
    side_error = ((boxes - truth).abs() / (true_size + 4).repeat(1, 2)).log1p().mean(1)
    return shared / union, 2 - shared / union - union / hull + side_error
