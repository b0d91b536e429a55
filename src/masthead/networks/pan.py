"""The neck of the YOLO recipes."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from masthead.networks.blocks import Layer


class PathAggregation(nn.Module):
    """From coarse to fine and back. Each level passes an inlet first and an outlet last."""

    def __init__(
        self,
        widths: tuple[int, ...],
        layer: Layer,
        merge: Callable[[int, int], nn.Module],
        shrink: Callable[[int], nn.Module],
        growth: int,
        inlets: list[nn.Module],
        outlets: list[nn.Module],
    ) -> None:
        """`shrink` halves the resolution of a level and multiplies its width by `growth`."""
        super().__init__()
        self.inlets, self.outlets = nn.ModuleList(inlets), nn.ModuleList(outlets)
        self.narrowings = nn.ModuleList(layer(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.downward = nn.ModuleList(merge(2 * width, width) for width in widths[:-1])
        self.shrinks = nn.ModuleList(shrink(width) for width in widths[:-1])
        self.upward = nn.ModuleList(
            merge(growth * fine + coarse, coarse) for fine, coarse in pairwise(widths)
        )

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        levels = [inlet(level) for inlet, level in zip(self.inlets, levels, strict=True)]
        for fine in reversed(range(len(levels) - 1)):
            coarse = interpolate(self.narrowings[fine](levels[fine + 1]), scale_factor=2.0)
            levels[fine] = self.downward[fine](torch.cat([levels[fine], coarse], dim=1))
        for fine, (shrink, merge) in enumerate(zip(self.shrinks, self.upward, strict=True)):
            levels[fine + 1] = merge(torch.cat([shrink(levels[fine]), levels[fine + 1]], dim=1))
        return [outlet(level) for outlet, level in zip(self.outlets, levels, strict=True)]
