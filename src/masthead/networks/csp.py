"""YOLOv5's parts."""

from torch import Tensor, nn
from torch.nn.functional import pixel_unshuffle

from masthead.networks.blocks import Chain, Layer, Parallel


class Focus(nn.Module):
    """Halves the resolution with no loss, by moving each 2x2 block into channels, and then convolves."""

    def __init__(self, outputs: int, layer: Layer) -> None:
        super().__init__()
        self.conv = layer(12, outputs, 3)

    def forward(self, images: Tensor) -> Tensor:
        return self.conv(pixel_unshuffle(images, 2))


class Bottleneck(nn.Module):
    def __init__(self, channels: int, hidden: int, shortcut: bool, layer: Layer) -> None:
        super().__init__()
        self.body, self._shortcut = (
            nn.Sequential(layer(channels, hidden, 1), layer(hidden, channels, 3)),
            shortcut,
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features) if self._shortcut else self.body(features)


def csp_block(inputs: int, outputs: int, depth: int, shortcut: bool, layer: Layer) -> nn.Module:
    """Cross-stage partial: only half of the channels go through the bottlenecks."""
    half = outputs // 2
    deep = nn.Sequential(
        layer(inputs, half, 1), *(Bottleneck(half, half, shortcut, layer) for _ in range(depth))
    )
    return nn.Sequential(Parallel([deep, layer(inputs, half, 1)]), layer(outputs, outputs, 1))


def darknet_block(inputs: int, outputs: int, depth: int, shortcut: bool, layer: Layer) -> nn.Module:
    """What a CSP block replaces: every channel goes through the bottlenecks."""
    bottlenecks = (Bottleneck(outputs, outputs // 2, shortcut, layer) for _ in range(depth))
    return nn.Sequential(nn.Identity() if inputs == outputs else layer(inputs, outputs, 1), *bottlenecks)


def pooled_pyramid() -> nn.Module:
    """The input beside its maxima over 5, 9 and 13 cells: four times the channels."""
    return Chain(nn.MaxPool2d(5, 1, padding=2) for _ in range(3))


def spp_block(inputs: int, outputs: int, layer: Layer) -> nn.Module:
    return nn.Sequential(layer(inputs, inputs // 2, 1), pooled_pyramid(), layer(2 * inputs, outputs, 1))
