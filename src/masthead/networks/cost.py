"""How large a network is, and how much work a picture takes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from masthead.networks.skeleton import Network

WIDTH, HEIGHT = 640, 384  # of the picture for which work is counted


class Cost(NamedTuple):
    parameters: int
    operations: int  # multiply-adds in convolutions


def convolutions_of(network: Network) -> dict[str, tuple[nn.Conv2d, int]]:
    """Each convolution by name, with the number of its output cells."""
    names = {layer: name for name, layer in network.named_modules() if isinstance(layer, nn.Conv2d)}
    found = {}

    def note(layer: nn.Conv2d, _: object, output: Tensor) -> None:
        found[names[layer]] = layer, output[0, 0].numel() * (WIDTH // 64) * (HEIGHT // 64)

    hooks = [layer.register_forward_hook(note) for layer in names]
    with torch.no_grad():
        network.eval()(torch.zeros(1, 64, 64, 3, dtype=torch.uint8))
    for hook in hooks:
        hook.remove()
    return found


def cost_of(network: Network, part: str = "") -> Cost:
    """Of the whole, or of "backbone", "neck" or "head"."""
    convolutions = [pair for name, pair in convolutions_of(network).items() if name.startswith(part)]
    return Cost(
        sum(parameter.numel() for parameter in network.get_submodule(part).parameters()),
        sum(layer.weight.numel() * cells for layer, cells in convolutions),
    )
