"""Layers that networks are built from."""

from torch import Tensor, nn


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    """Convolution, batch norm and ReLU, which every runtime fuses into one INT8 kernel."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - stride + 1) // 2, bias=False),
        nn.BatchNorm2d(outputs, momentum=0.03),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    """relu(x + norm(conv(x))): the sum and the ReLU fuse into the convolution too."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv, self.norm, self.relu = conv(channels, channels)
        nn.init.constant_(self.norm.get_parameter("weight"), 0.5)

    def forward(self, features: Tensor) -> Tensor:
        return self.relu(self.norm(self.conv(features)) + features)
