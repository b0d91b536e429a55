"""Our own backbone and neck: nothing but dense 3x3 convolutions, which CPUs run near their peak."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn.functional import interpolate

from masthead.networks.blocks import Residual, Stages, conv


class PlainBackbone(Stages):
    """Features at strides 8, 16, 32 and 64. The last costs little and spans a ship that fills the frame."""

    def __init__(self, widths: tuple[int, ...], depths: tuple[int, ...]) -> None:
        # Straight to stride 4: a map at stride 2 would cost a quarter of the training time.
        stem = conv(3, widths[0], kernel=6, stride=4)
        # Most filters start blind to brightness, which otherwise drowns faint edges.
        edge_filters = stem.get_parameter("0.weight").data[widths[0] // 4 :]
        edge_filters -= edge_filters.mean(dim=(2, 3), keepdim=True)
        stages: list[nn.Module] = [
            nn.Sequential(conv(inputs, width, stride=2), *(Residual(width) for _ in range(depth)))
            for (inputs, width), depth in zip(pairwise(widths), depths, strict=True)
        ]
        super().__init__(stem, stages, levels=len(stages))


class TopDownNeck(nn.Module):
    """Adds each coarser level to the next finer one. Gives every level but the coarsest."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        """Each level leaves with the width of the level below, so that sums need no projection."""
        super().__init__()
        self.merges = nn.ModuleList(
            nn.Sequential(conv(inputs, width), Residual(width)) for width, inputs in pairwise(widths)
        )

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        merged = [levels[-1]]
        for level, merge in zip(levels[-2::-1], self.merges[::-1], strict=True):
            merged.append(merge(level + interpolate(merged[-1], scale_factor=2.0)))
        return merged[:0:-1]
