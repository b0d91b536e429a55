"""Layers whose sampling points move by learnt offsets (Dai et al., 2017). They export as GridSample."""

import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample

from masthead.networks.heads import cell_grid

REACH = 0.02  # cells for each unit of an offset. At 1, a few steps of training throw the points off the map


class MovingWindow(nn.Module):
    """(B, C, H, W) to (B, C, kernel², H / stride, W / stride): what each point of each window lands on."""

    def __init__(self, channels: int, kernel: int, stride: int) -> None:
        super().__init__()
        self._stride, self._points = stride, kernel**2
        self.offsets = nn.Conv2d(channels, 2 * kernel**2, 3, stride, padding=1)  # x, y for each point
        for parameter in self.offsets.parameters():  # it starts as a rigid window
            nn.init.zeros_(parameter)
        steps = torch.arange(kernel) - (kernel - 1) / 2
        self.window = nn.Buffer(torch.cartesian_prod(steps, steps).flip(1)[:, None, None], persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        offsets = self.offsets(features).float() * REACH
        batch, _, rows, columns = offsets.shape
        moves = offsets.reshape(batch, self._points, 2, rows, columns).permute(0, 1, 3, 4, 2)
        points = cell_grid(moves[:, 0]) * self._stride + self.window + moves
        size = (cell_grid(features.permute(0, 2, 3, 1))[-1, -1] + 0.5).reshape(2)
        grid = (2 * points / size - 1).reshape(batch, self._points * rows, columns, 2)
        samples = grid_sample(features.float(), grid, align_corners=False)
        return samples.reshape(batch, self.offsets.in_channels, self._points, rows, columns)


class DeformableConv(nn.Module):
    """Stands in for a 3x3 convolution of stride 1."""

    def __init__(self, rigid: nn.Conv2d) -> None:
        super().__init__()
        self.window = MovingWindow(rigid.in_channels, kernel=3, stride=1)
        self.weigh = nn.Conv2d(9 * rigid.in_channels, rigid.out_channels, 1, groups=rigid.groups, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        return self.weigh(self.window(features).flatten(1, 2))


class DeformablePool(nn.Module):
    """Stands in for 2x2 max pooling."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.window = MovingWindow(channels, kernel=2, stride=2)

    def forward(self, features: Tensor) -> Tensor:
        return self.window(features).amax(dim=2)
