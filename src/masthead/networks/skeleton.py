"""The one detector skeleton: backbone, neck, head."""

from typing import NamedTuple

from torch import Tensor, nn

from masthead.networks.close_up import CloseUp


class Prediction(NamedTuple):
    """One row for each anchor of each cell, level after level from fine to coarse, row by row."""

    boxes: Tensor  # (B, rows, 4) corners in input pixels, or (B, rows, 5) rotated boxes
    class_logits: Tensor  # (B, rows, classes)
    object_logits: Tensor | None = None  # (B, rows)
    directions: Tensor | None = None  # (B, rows, 4) cosine and sine of twice the angle, and of the angle
    water_logits: Tensor | None = None  # (B, H / stride, W / stride) at the finest stride
    neck_levels: tuple[Tensor, ...] = ()  # (B, C, H / stride, W / stride) features
    backbone_levels: tuple[Tensor, ...] = ()
    close_up_logits: tuple[Tensor, Tensor] | None = None  # of the crops that came with the images


class Head(nn.Module):
    """Turns the neck's levels into a Prediction. Layers under `classes` end in a row for each class."""

    def scores(self, prediction: Prediction) -> Tensor:
        """(B, rows, classes) from 0 to 1."""
        return prediction.class_logits.sigmoid()


class Network(nn.Module):
    def __init__(self, backbone: nn.Module, neck: nn.Module, head: Head) -> None:
        super().__init__()
        self.backbone, self.neck, self.head = backbone, neck, head
        self.close_up: CloseUp | None = None  # tells classes and bows, for a head that does not

    def forward(self, images: Tensor, crops: Tensor | None = None) -> Prediction:
        """`images` is (B, H, W, 3) RGB uint8."""
        levels = self.backbone(self.pixels(images))
        merged = self.neck(levels)
        return self.head(merged)._replace(
            neck_levels=tuple(merged),
            backbone_levels=tuple(levels),
            close_up_logits=self.close_up(crops) if self.close_up and crops is not None else None,
        )

    @staticmethod
    def pixels(images: Tensor) -> Tensor:
        """(B, 3, H, W) from 0 to 1, and channels last in memory as they came."""
        return images.permute(0, 3, 1, 2).float() * (1 / 255)
