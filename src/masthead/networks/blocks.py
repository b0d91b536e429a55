"""Layers that networks are built from."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

type Activation = Callable[[], nn.Module]
type Layer = Callable[..., nn.Module]  # called as `conv` is, without the activation
RELU: Activation = partial(nn.ReLU, inplace=True)
NORM_MOMENTUM = 0.03


def conv(
    inputs: int,
    outputs: int,
    kernel: int = 3,
    stride: int = 1,
    activation: Activation = RELU,
    groups: int = 1,
) -> nn.Sequential:
    """Convolution, batch norm and activation. With ReLU, every runtime fuses them into one INT8 kernel."""
    padding = (kernel - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False),
        nn.BatchNorm2d(outputs, momentum=NORM_MOMENTUM),
        activation(),
    )


def separable_conv(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, activation: Activation = RELU
) -> nn.Sequential:
    """A filter for each channel, then a 1x1 convolution to mix them."""
    if kernel == 1:
        return conv(inputs, outputs, 1, stride, activation)
    return nn.Sequential(
        conv(inputs, inputs, kernel, stride, activation, groups=inputs),
        conv(inputs, outputs, 1, 1, activation),
    )


class Residual(nn.Module):
    """relu(x + norm(conv(x))): the sum and the ReLU fuse into the convolution too."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv, self.norm, self.relu = conv(channels, channels)
        nn.init.constant_(self.norm.get_parameter("weight"), 0.5)

    def forward(self, features: Tensor) -> Tensor:
        return self.relu(self.norm(self.conv(features)) + features)


class Parallel(nn.ModuleList):
    """Gives one input to each of its members, and stacks their channels."""

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self], dim=1)


class Chain(nn.ModuleList):
    """Runs its members one after another, and stacks the channels of the input and of every output."""

    def forward(self, features: Tensor) -> Tensor:
        steps = [features]
        for link in self:
            steps.append(link(steps[-1]))
        return torch.cat(steps, dim=1)


class Stages(nn.Module):
    """A backbone: a stem, then stages that each halve the resolution. Gives the last `levels` of them."""

    def __init__(self, stem: nn.Module, stages: list[nn.Module], levels: int) -> None:
        super().__init__()
        self.stem, self.stages, self._levels = stem, nn.ModuleList(stages), levels

    def forward(self, images: Tensor) -> list[Tensor]:
        levels = [self.stem(images)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels[-self._levels :]
