"""The backbone of the rotated SSD."""

import torch
from torch import Tensor, nn

from masthead.networks.blocks import Stages, conv, separable_conv
from masthead.networks.deformable import DeformableConv, DeformablePool

_DEPTHS = (2, 2, 4, 4, 4, 2, 2)  # VGG19's five blocks, then two more for SSD's coarser scales
_DEFORMED = (4, 5)  # the blocks at strides 16 and 32


class _Grey(nn.Module):
    def forward(self, images: Tensor) -> Tensor:
        return images.mean(dim=1, keepdim=True)


def vgg19(
    widths: tuple[int, ...], separable: bool, deformable_conv: bool, deformable_pool: bool, grey: bool
) -> nn.Module:
    """Features at strides 8, 16, 32 and 64."""
    layer = separable_conv if separable else conv
    # Filtering the few channels of a picture one by one would save nothing.
    first = conv(1 if grey else 3, widths[0])
    stem = nn.Sequential(_Grey() if grey else nn.Identity(), first, layer(widths[0], widths[0]))
    stages: list[nn.Module] = []
    for block in range(1, len(_DEPTHS)):
        inputs, width = widths[block - 1 : block + 1]
        pool = DeformablePool(inputs) if deformable_pool and block in _DEFORMED else nn.MaxPool2d(2)
        layers = [layer(inputs, width), *(layer(width, width) for _ in range(_DEPTHS[block] - 1))]
        if deformable_conv and block in _DEFORMED:
            name = "0.0" if separable else "0"
            layers[-1].set_submodule(name, DeformableConv(layers[-1].get_submodule(name)))  # type: ignore[arg-type]
        stages.append(nn.Sequential(pool, *layers))
    return _start_shallow(Stages(stem, stages, levels=4))


@torch.no_grad()
def _start_shallow(network: nn.Module) -> nn.Module:
    """Begin with each layer nearly passing its input on. Forty random ones with no shortcut give noise."""
    for name, layer in network.named_modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.bias.fill_(1)  # most values then pass the ReLU
        elif isinstance(layer, nn.Conv2d) and layer.bias is None and layer.in_channels > 3:
            kernels = layer.weight.mul_(0.5).view(layer.out_channels, -1)
            taps = 9 if name.endswith(".weigh") else layer.kernel_size[0] ** 2  # a DeformableConv is 3x3
            channels = torch.arange(layer.out_channels)
            kernels[channels, channels % (kernels.shape[1] // taps) * taps + taps // 2] += 0.7
    return network


class Separately(nn.ModuleList):
    """A neck that mixes no levels: each has a layer of its own."""

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        return [layer(level) for layer, level in zip(self, levels, strict=True)]
