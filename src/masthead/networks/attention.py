"""Blocks that reweigh a feature map and keep its shape."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

_REDUCTION, _LEAST_WIDTH = 16, 4


def _narrowing(channels: int) -> nn.Sequential:
    hidden = max(channels // _REDUCTION, _LEAST_WIDTH)
    return nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))


class SqueezeExcitation(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = _narrowing(channels)

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gate(features.mean(dim=(2, 3))).sigmoid()[..., None, None]


class Cbam(nn.Module):
    """Weighs channels and then places, each by both mean and maximum (Woo et al., 2018)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel_gate, self.place_gate = _narrowing(channels), nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, features: Tensor) -> Tensor:
        votes = self.channel_gate(features.mean(dim=(2, 3))) + self.channel_gate(features.amax(dim=(2, 3)))
        features = features * votes.sigmoid()[..., None, None]
        summary = torch.cat([features.mean(dim=1, keepdim=True), features.amax(dim=1, keepdim=True)], dim=1)
        return features * self.place_gate(summary).sigmoid()


def shift_quarters(features: Tensor, moves: tuple[tuple[int, int], ...]) -> Tensor:
    """Move each quarter of the channels by its (right, down) step. Zeros come in at the edge."""
    quarters = features.chunk(4, dim=1)
    return torch.cat([pad(part, (x, -x, y, -y)) for part, (x, y) in zip(quarters, moves, strict=True)], dim=1)


class SpatialShift(nn.Module):
    """Three branches, two of them shifted, fused by split attention and added to the input."""

    MOVES = ((1, 0), (-1, 0), (0, 1), (0, -1))

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.widen = nn.Conv2d(channels, 3 * channels, 1)
        self.attention = nn.Sequential(
            nn.Linear(channels, channels, bias=False),
            nn.GELU(),
            nn.Linear(channels, 3 * channels, bias=False),
        )

    def forward(self, features: Tensor) -> Tensor:
        first, second, third = self.widen(features).chunk(3, dim=1)
        first = shift_quarters(first, self.MOVES)
        second = shift_quarters(second, tuple((y, x) for x, y in self.MOVES))
        votes = self.attention((first + second + third).mean(dim=(2, 3)))
        shares = votes.reshape(-1, 3, self.widen.in_channels, 1, 1).softmax(dim=1)
        return features + first * shares[:, 0] + second * shares[:, 1] + third * shares[:, 2]
