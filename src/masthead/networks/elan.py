"""YOLOv7's parts."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils import fuse_conv_bn_eval

from masthead.networks.blocks import Chain, Layer, Parallel, conv
from masthead.networks.csp import pooled_pyramid


def elan_block(inputs: int, hidden: int, outputs: int, layer: Layer) -> nn.Module:
    """Stacks what 0, 2 and 4 convolutions make of the input, beside a path that skips them."""
    pairs = Chain(nn.Sequential(layer(hidden, hidden, 3), layer(hidden, hidden, 3)) for _ in range(2))
    paths = Parallel([layer(inputs, hidden, 1), nn.Sequential(layer(inputs, hidden, 1), pairs)])
    return nn.Sequential(paths, layer(4 * hidden, outputs, 1))


def wide_elan_block(inputs: int, outputs: int, layer: Layer) -> nn.Module:
    """The neck's form, which keeps the output of every convolution."""
    half = outputs // 2
    steps = Chain(layer(width, half, 3) for width in (outputs, half, half, half))
    paths = Parallel([layer(inputs, outputs, 1), nn.Sequential(layer(inputs, outputs, 1), steps)])
    return nn.Sequential(paths, layer(4 * outputs, outputs, 1))


def mp_downsampling(inputs: int, outputs: int, layer: Layer) -> nn.Module:
    """Half of the channels by max pooling, and half by a strided convolution."""
    half = outputs // 2
    pooled = nn.Sequential(nn.MaxPool2d(2), layer(inputs, half, 1))
    return Parallel([pooled, nn.Sequential(layer(inputs, half, 1), layer(half, half, 3, 2))])


def sppcspc_block(inputs: int, outputs: int, layer: Layer) -> nn.Module:
    pooled = nn.Sequential(
        layer(inputs, outputs, 1),
        layer(outputs, outputs, 3),
        layer(outputs, outputs, 1),
        pooled_pyramid(),
        layer(4 * outputs, outputs, 1),
        layer(outputs, outputs, 3),
    )
    return nn.Sequential(Parallel([pooled, layer(inputs, outputs, 1)]), layer(2 * outputs, outputs, 1))


class RepConv(nn.Module):
    """Learns as a 3x3 and a 1x1 convolution side by side, and is deployed as their sum: one convolution."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            conv(inputs, outputs, kernel, activation=nn.Identity) for kernel in (3, 1)
        )
        self.activation = nn.SiLU()

    def forward(self, features: Tensor) -> Tensor:
        first, *others = (branch(features) for branch in self.branches)
        return self.activation(sum(others, first))

    @torch.no_grad()
    def fold(self) -> None:
        if len(self.branches) > 1:
            branches: list[Any] = list(self.branches.eval())
            wide, narrow = (fuse_conv_bn_eval(branch[0], branch[1]) for branch in branches)
            wide.weight += pad(narrow.weight, (1, 1, 1, 1))
            wide.bias += narrow.bias
            self.branches = nn.ModuleList([wide])


def fold_branches(network: nn.Module) -> None:
    for module in list(network.modules()):
        if isinstance(module, RepConv):
            module.fold()
