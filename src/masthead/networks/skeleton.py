"""The one detector skeleton: backbone, neck, head."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_RARE = -4.6  # the logit of 1%, from which every class starts


class Prediction(NamedTuple):
    """One row for each cell, level after level from fine to coarse, row by row."""

    boxes: Tensor  # (B, cells, 4) x1, y1, x2, y2 in input pixels
    class_logits: Tensor  # (B, cells, classes)
    water_logits: Tensor  # (B, H / stride, W / stride) at the finest stride
    neck_levels: list[Tensor]  # (B, C, H / stride, W / stride) features, for distillation
    backbone_levels: list[Tensor]


class CellHead(nn.Module):
    """A box and class scores from every cell of every level, and water from the finest."""

    def __init__(self, widths: tuple[int, ...], strides: tuple[int, ...], class_count: int) -> None:
        super().__init__()
        self.strides = strides
        self.boxes = nn.ModuleList(_predictor(width, 4, bias=0) for width in widths)
        self.classes = nn.ModuleList(_predictor(width, class_count, bias=_RARE) for width in widths)
        self.water = _predictor(widths[0], 1, bias=0)

    def forward(self, levels: list[Tensor]) -> Prediction:
        boxes, logits = [], []
        for level, stride, box, classes in zip(levels, self.strides, self.boxes, self.classes, strict=True):
            boxes.append(_decode(box(level).float().permute(0, 2, 3, 1), stride).flatten(1, 2))
            logits.append(classes(level).float().permute(0, 2, 3, 1).flatten(1, 2))
        water = self.water(levels[0]).float()[:, 0]
        return Prediction(torch.cat(boxes, 1), torch.cat(logits, 1), water, levels, backbone_levels=[])


class Network(nn.Module):
    def __init__(self, backbone: nn.Module, neck: nn.Module, head: CellHead) -> None:
        super().__init__()
        self.backbone, self.neck, self.head = backbone, neck, head

    def forward(self, images: Tensor) -> Prediction:
        """`images` is (B, H, W, 3) RGB uint8."""
        levels = self.backbone(self.pixels(images))
        return self.head(self.neck(levels))._replace(backbone_levels=levels)

    @staticmethod
    def pixels(images: Tensor) -> Tensor:
        """(B, 3, H, W) from 0 to 1, and channels last in memory as they came."""
        return images.permute(0, 3, 1, 2).float() * (1 / 255)


def _predictor(inputs: int, outputs: int, bias: float) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 1)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.constant_(layer.get_parameter("bias"), bias)
    return layer


def _decode(raw: Tensor, stride: int) -> Tensor:
    """(B, H, W, 4) offsets and log sizes to corners. A cell need not lie inside its box."""
    rows, columns = torch.meshgrid(
        torch.arange(raw.shape[1], device=raw.device),
        torch.arange(raw.shape[2], device=raw.device),
        indexing="ij",
    )
    centre = (raw[..., :2] + (torch.stack([columns, rows], dim=-1).float() + 0.5)) * stride
    half_size = raw[..., 2:].clamp(max=4).exp() * (1.5 * stride)
    return torch.cat([centre - half_size, centre + half_size], dim=-1)
