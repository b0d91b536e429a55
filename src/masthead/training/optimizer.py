"""Muon (Jordan et al., 2024) for convolutions, and AdamW for the rest.

Muon steps along the orthogonalised momentum, so every direction of a layer learns at one pace.
torch.optim.Muon takes only matrices, and works in bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn

from masthead.networks.skeleton import Network
from masthead.training.recipes import Recipe

_MOMENTUM = 0.92
_QUINTIC = (3.4445, -4.7750, 2.0315)  # the published Newton-Schulz coefficients
_ADAM_RMS = 0.2  # the usual size of an AdamW step, matched so that one learning rate serves both


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: Iterable[nn.Parameter], weight_decay: float) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for kernel in (kernel for kernel in group["params"] if kernel.grad is not None):
                gradient = kernel.grad.permute(0, 2, 3, 1).flatten(1)  # a view, when channels are last
                if not self.state[kernel]:
                    self.state[kernel]["momentum"] = torch.zeros_like(gradient)
                momentum = self.state[kernel]["momentum"].lerp_(gradient, 1 - _MOMENTUM)
                direction = gradient.lerp(momentum, _MOMENTUM)
                if kernel.shape[1] == 3:  # it reads pixels: step as if they were whitened
                    whitener = _pixel_whitener(kernel.shape[2]).to(kernel.device)
                    update = orthogonalise(direction @ whitener) @ whitener
                else:
                    update = orthogonalise(direction)
                weights = kernel.permute(0, 2, 3, 1).mul_(1 - group["lr"] * group["weight_decay"])
                weights.sub_(
                    update.reshape(weights.shape), alpha=group["lr"] * _ADAM_RMS * max(update.shape) ** 0.5
                )


def orthogonalise(matrix: Tensor, steps: int = 5) -> Tensor:
    """Bring the singular values near 1. Iterates on the small Gram matrix, so a wide kernel is cheap."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T, steps).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    gram = matrix @ matrix.T
    product = identity = torch.eye(len(gram), device=gram.device)
    for _ in range(steps):
        factor = torch.addmm(a * identity + b * gram, gram, gram, alpha=c)
        product, gram = factor @ product, factor @ gram @ factor
    return product @ matrix


@cache
def _pixel_whitener(side: int) -> Tensor:
    """Decorrelates an RGB patch whose neighbours and colours are nearly alike, as in any photograph.

    Without it, the noise of each step along plain brightness drowns a filter's response to faint edges.
    """
    along = 0.93 ** (torch.arange(side)[:, None] - torch.arange(side)).abs()
    variances, axes = torch.linalg.eigh(torch.kron(torch.kron(along, along), 0.9 + 0.1 * torch.eye(3)))
    gains = (variances + 0.04).rsqrt()
    return (axes * gains / gains.square().mean().sqrt()) @ axes.T


def make_optimizers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon takes the kernels that mix channels, but for the head's and those that move sampling points."""
    kernels: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, parameter in network.named_parameters():
        mixes = parameter.ndim == 4 and min(parameter.shape[:2]) > 2
        is_steering = name.startswith("head.") or ".offsets." in name
        (kernels if mixes and not is_steering else others).append(parameter)
    if recipe.optimizer == "sgd":
        sgd = partial(torch.optim.SGD, momentum=0.937, nesterov=True)
        return [sgd(kernels, weight_decay=recipe.weight_decay), sgd(others)]
    return [
        Muon(kernels, recipe.weight_decay),
        torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True),
    ]
