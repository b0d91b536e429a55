"""Heads: from features to boxes and class logits."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from masthead.networks.skeleton import Head, Prediction

type Anchors = tuple[tuple[tuple[float, ...], ...], ...]  # for each level, each anchor's sides and any angle
_RARE = -4.6  # the logit of 1%, from which every object starts


def cell_grid(raw: Tensor) -> Tensor:
    """(H, W, 2): x and y of the centre of each cell of (B, H, W, ...), in cells.

    Give it a head's output and not its input: where a graph of free size reads the shape of an INT8
    tensor, OpenVINO 2026.5 computes wrong values.
    """
    rows, columns = torch.meshgrid(
        torch.arange(raw.shape[1], device=raw.device),
        torch.arange(raw.shape[2], device=raw.device),
        indexing="ij",
    )
    return torch.stack([columns, rows], dim=-1).float() + 0.5


class CellHead(Head):
    """A box and class scores from every cell of every level, and water from the finest."""

    def __init__(self, widths: tuple[int, ...], strides: tuple[int, ...], class_count: int) -> None:
        super().__init__()
        self.strides = strides
        self.boxes, self.classes = _Predictors(widths, 4), _Predictors(widths, class_count, bias=_RARE)
        self.water = _predictor(widths[0], 1, bias=0)

    def forward(self, levels: list[Tensor]) -> Prediction:
        boxes = [_corners(*place) for place in map(_place, self.boxes(levels), self.strides, strict=True)]
        water = self.water(levels[0]).float()[:, 0]
        return Prediction(_rows(boxes), _rows(self.classes(levels)), water_logits=water)


class RotatedCellHead(Head):
    """The keel is the direction of twice the angle, which has no seam. The bow only picks an end of it."""

    def __init__(self, widths: tuple[int, ...], strides: tuple[int, ...], class_count: int) -> None:
        super().__init__()
        self.strides = strides
        self.boxes, self.directions = _Predictors(widths, 4), _Predictors(widths, 4)
        self.classes = _Predictors(widths, class_count, bias=_RARE)

    def forward(self, levels: list[Tensor]) -> Prediction:
        places = map(_place, self.boxes(levels), self.strides, strict=True)
        directions = _rows(self.directions(levels))
        keel_x, keel_y, bow_x, bow_y = directions.detach().split(1, dim=-1)
        keel = (
            keel_y / ((keel_x.square() + keel_y.square()).sqrt() + keel_x + 1e-9)
        ).atan()  # half the angle
        angle = keel + math.pi * (keel.cos() * bow_x + keel.sin() * bow_y < 0).float()
        boxes = torch.cat([_rows([torch.cat(place, dim=-1) for place in places]), angle], dim=-1)
        return Prediction(boxes, _rows(self.classes(levels)), directions=directions)


class _Anchored(Head):
    def __init__(self, strides: tuple[int, ...], anchors: Anchors) -> None:
        super().__init__()
        self.strides, self.anchors = strides, nn.Buffer(torch.tensor(anchors).float(), persistent=False)


class AnchorHead(_Anchored):
    """YOLOv5's. A `slope` above 1 is UltraLU, which magnifies the positive evidence for a class."""

    def __init__(
        self, widths: tuple[int, ...], strides: tuple[int, ...], anchors: Anchors, classes: int, slope: float
    ) -> None:
        super().__init__(strides, anchors)
        self.slope, count = slope, len(anchors[0])
        self.boxes, self.objects = _Predictors(widths, 4, count), _Predictors(widths, 1, count, bias=_RARE)
        self.classes = _Predictors(widths, classes, count)

    def forward(self, levels: list[Tensor]) -> Prediction:
        boxes = []
        for number, (raw, stride) in enumerate(zip(self.boxes(levels), self.strides, strict=True)):
            doubled = 2 * raw.sigmoid()
            centre = (cell_grid(raw)[:, :, None] + doubled[..., :2] - 1) * stride
            boxes.append(_corners(centre, doubled[..., 2:].square() * self.anchors[number]))
        logits = _rows(self.classes(levels))
        if self.slope != 1:
            logits = logits.maximum(self.slope * logits)
        return Prediction(_rows(boxes), logits, object_logits=_rows(self.objects(levels))[..., 0])

    def scores(self, prediction: Prediction) -> Tensor:
        assert prediction.object_logits is not None
        return prediction.object_logits.sigmoid()[..., None] * prediction.class_logits.sigmoid()


class SsdHead(_Anchored):
    """Rotated anchors, and a softmax in which the background's logit is 0. Unless it `turns`, angles stay."""

    def __init__(
        self, widths: tuple[int, ...], strides: tuple[int, ...], anchors: Anchors, classes: int, turns: bool
    ) -> None:
        super().__init__(strides, anchors)
        self.turns, count = turns, len(anchors[0])
        self.boxes = _Predictors(widths, 5, count)
        self.classes = _Predictors(widths, classes, count, bias=_RARE - math.log(count))

    def forward(self, levels: list[Tensor]) -> Prediction:
        boxes = []
        for number, (raw, stride) in enumerate(zip(self.boxes(levels), self.strides, strict=True)):
            centre = (cell_grid(raw)[:, :, None] + 0.4 * raw[..., :2]) * stride
            size = (0.2 * raw[..., 2:4]).clamp(max=3).exp() * self.anchors[number, :, :2]
            angle = self.anchors[number, :, 2:] + raw[..., 4:] * (0.2 if self.turns else 0.0)
            boxes.append(torch.cat([centre, size, angle], dim=-1))
        return Prediction(_rows(boxes), _rows(self.classes(levels)))

    def scores(self, prediction: Prediction) -> Tensor:
        return pad(prediction.class_logits, (1, 0)).softmax(dim=-1)[..., 1:]


class _Predictors(nn.ModuleList):
    """A 1x1 convolution for each level. Gives (B, H, W, outputs), or (B, H, W, anchors, outputs)."""

    def __init__(self, widths: tuple[int, ...], outputs: int, anchors: int = 0, bias: float = 0) -> None:
        super().__init__(_predictor(width, max(anchors, 1) * outputs, bias) for width in widths)
        self._last_sides = (anchors, outputs) if anchors else None

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        raws = [layer(level).float().permute(0, 2, 3, 1) for layer, level in zip(self, levels, strict=True)]
        return [raw.reshape(*raw.shape[:3], *self._last_sides) for raw in raws] if self._last_sides else raws


def _predictor(inputs: int, outputs: int, bias: float) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 1)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.constant_(layer.get_parameter("bias"), bias)
    return layer


def _place(raw: Tensor, stride: int) -> tuple[Tensor, Tensor]:
    """Centres and sizes from offsets and log sizes. A cell need not lie inside its box."""
    return (raw[..., :2] + cell_grid(raw)) * stride, raw[..., 2:].clamp(max=4).exp() * (3.0 * stride)


def _corners(centre: Tensor, size: Tensor) -> Tensor:
    half = size * 0.5
    return torch.cat([centre - half, centre + half], dim=-1)


def _rows(levels: list[Tensor]) -> Tensor:
    return torch.cat([level.flatten(1, level.ndim - 2) for level in levels], dim=1)
