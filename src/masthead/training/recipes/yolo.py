"""The YOLO that four of the published detectors start from. Each switches on its own ideas."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from torch import Tensor, nn

from masthead.detection.card import Card
from masthead.geometry import boxes as box_ops
from masthead.networks.attention import SpatialShift, SqueezeExcitation
from masthead.networks.blocks import Layer, Stages, conv, separable_conv
from masthead.networks.csp import Focus, csp_block, darknet_block, spp_block
from masthead.networks.heads import AnchorHead, Anchors
from masthead.networks.pan import PathAggregation
from masthead.networks.skeleton import Network, Prediction
from masthead.scene import Dataset
from masthead.training.augment.mosaic import Mosaics, Variety
from masthead.training.augment.store import Store
from masthead.training.augment.tile import Tile
from masthead.training.augment.weather import COLOUR
from masthead.training.objectives.anchors import learn_anchors
from masthead.training.objectives.matches import Matches, matches_of
from masthead.training.objectives.overlap import ciou_loss, giou_loss, siou_loss
from masthead.training.objectives.yolo import match_anchors, match_by_cost, yolo_losses
from masthead.training.recipes.recipe import Canvases, Recipe

# For strides 4 to 32. The last three rows are the sizes that YOLOv3 clustered on COCO.
_USUAL_ANCHORS = (
    ((5, 6), (8, 15), (16, 11)),
    ((10, 13), (16, 30), (33, 23)),
    ((30, 61), (62, 45), (59, 119)),
    ((116, 90), (156, 198), (373, 326)),
)
_DEPTHS = (1, 2, 3, 1)
_FROZEN_UNTIL, _MOSAICS_UNTIL = 0.15, 0.8  # shares of the time, when training is staged


@dataclass(frozen=True)
class Yolo(Recipe):
    """As it stands, YOLOv5."""

    width: int = 16  # of the stem; each stage doubles it
    overview_pixels: int = 384 * 640
    anchors: Anchors = ()  # as learnt; none for the usual ones
    mosaic: float = 0.6
    turn_deg: float = 0

    focus: bool = False
    csp: bool = True
    mish: bool = False  # else SiLU
    separable: bool = False
    squeeze_excitation: bool = False
    spatial_shift: bool = False
    learnt_anchors: bool = False
    ratio_assignment: bool = True  # else by IoU
    simota: bool = False
    ciou: bool = True  # else generalised IoU
    siou: bool = False
    soft_suppression: bool = False
    no_flips: bool = False
    staged: bool = False

    @property
    def strides(self) -> tuple[int, ...]:
        return (8, 16, 32)

    def published(self) -> Self:
        """YOLOv5s."""
        return replace(self, width=32, canvas_width=640, canvas_height=640, gpu_batch=16)

    def fitted_to(self, dataset: Dataset) -> Self:
        if self.anchors or not self.learnt_anchors:
            return self
        scale_for = self._card(dataset.classes).scale_for
        sizes = [box_ops.sizes(p.boxes[~p.crowd]) * scale_for(p.width, p.height) for p in dataset.pictures]
        levels = (
            learn_anchors(np.vstack(sizes), 3 * len(self.strides)).astype(float).round(1).reshape(-1, 3, 2)
        )
        return replace(self, anchors=tuple(tuple(map(tuple, level)) for level in levels.tolist()))

    def at(self, progress: float, is_fine_tuning: bool) -> Self:
        """Stages: the head alone, if the backbone has learnt before; then all; then on single pictures."""
        if not self.staged:
            return self
        mosaic = self.mosaic if progress < _MOSAICS_UNTIL else 0
        return replace(self, frozen_backbone=is_fine_tuning and progress < _FROZEN_UNTIL, mosaic=mosaic)

    def _network(self, class_count: int) -> Network:
        activation = nn.Mish if self.mish else nn.SiLU
        layer = partial(conv, activation=activation)
        block = csp_block if self.csp else darknet_block
        widths = tuple(self.width * factor for factor in (4, 8, 16))
        neck = PathAggregation(
            widths,
            layer,
            merge=partial(block, depth=1, shortcut=False, layer=layer),
            shrink=lambda width: layer(width, width, 3, 2),
            growth=1,
            inlets=[SpatialShift(width) if self.spatial_shift else nn.Identity() for width in widths],
            outlets=[nn.Identity() for _ in widths],
        )
        stem = Focus(self.width, layer) if self.focus else layer(3, self.width, 6, 2)
        stages = self._stages(
            block, partial(separable_conv, activation=activation) if self.separable else layer
        )
        return Network(Stages(stem, stages, levels=3), neck, self._head(widths, class_count))

    def _stages(self, block: Layer, layer: Layer) -> list[nn.Module]:
        stages: list[nn.Module] = []
        for number, depth in enumerate(_DEPTHS, 1):
            width = self.width << number
            parts = [layer(width // 2, width, 3, 2), block(width, width, depth, True, layer)]
            parts += [SqueezeExcitation(width)] if self.squeeze_excitation else []
            parts += [spp_block(width, width, layer)] if number == len(_DEPTHS) else []
            stages.append(nn.Sequential(*parts))
        return stages

    def _head(self, widths: tuple[int, ...], class_count: int, slope: float = 1) -> AnchorHead:
        return AnchorHead(widths, self.strides, self._anchors(), class_count, slope)

    def _anchors(self) -> Anchors:
        return self.anchors if self.anchors and self.learnt_anchors else _USUAL_ANCHORS[-len(self.strides) :]

    def _card(self, classes: tuple[str, ...]) -> Card:
        return Card(
            classes=classes,
            overview_pixels=self.overview_pixels,
            side_multiple=32,
            closer_look=False,
            suppression="soft" if self.soft_suppression else "greedy",
            min_score=0.25,
        )

    def canvases(self, dataset: Dataset, store: Store) -> Canvases:
        variety = Variety(self.mosaic, (0.5, 1.4), math.radians(self.turn_deg), not self.no_flips, COLOUR)
        size = self.canvas_width, self.canvas_height
        return Mosaics(dataset, store, self._card(dataset.classes), size, variety)

    def targets(self, canvas: Tile) -> Matches[np.ndarray]:
        owners = match_anchors(canvas, np.array(self._anchors()), self.strides, self.ratio_assignment)
        return matches_of(canvas, owners, self.strides)

    def losses(self, prediction: Prediction, batch: Matches[Tensor]) -> dict[str, Tensor]:
        if self.simota:
            batch = batch._replace(owners=match_by_cost(prediction, batch, self.strides))
        return yolo_losses(
            prediction, batch, siou_loss if self.siou else ciou_loss if self.ciou else giou_loss
        )


@dataclass(frozen=True)
class HullYolo(Yolo):
    def published(self) -> Self:
        return replace(
            super().published(),
            canvas_width=416,
            canvas_height=416,
            overview_pixels=416 * 416,
            cpu_batch=16,
            optimizer="sgd",
            learning_rate=0.01,
            weight_decay=5e-4,
        )
