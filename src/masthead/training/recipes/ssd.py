"""The rotated SSD, for ship type and heading from above."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from torch import Tensor

from masthead.detection.card import Card
from masthead.networks.blocks import conv, separable_conv
from masthead.networks.heads import Anchors, SsdHead
from masthead.networks.skeleton import Network, Prediction
from masthead.networks.vgg import Separately, vgg19
from masthead.scene import Dataset
from masthead.training.augment.mosaic import Mosaics, Variety
from masthead.training.augment.store import Store
from masthead.training.augment.tile import Tile
from masthead.training.augment.weather import INVERSION, SENSOR
from masthead.training.objectives.matches import Matches, matches_of
from masthead.training.objectives.ssd import match_rotated, ssd_losses
from masthead.training.recipes.recipe import Canvases, Recipe

STRIDES = (8, 16, 32, 64)
_LENGTHS = (3.0, 4.5)  # of the anchors, in cells
_BEAM = 0.3  # of an anchor's length


@dataclass(frozen=True)
class RotatedSsd(Recipe):
    widths: tuple[int, ...] = (8, 16, 48, 96, 128, 128, 128)
    bows_known: bool = False  # whether any label that it learnt from told bow from stern

    separable: bool = False
    deformable_conv: bool = False
    deformable_pool: bool = False
    rotated_anchors: bool = False  # one every 30°; else level and upright
    r_iou: bool = False  # else polygon IoU, which cannot tell bow from stern
    angle_loss: bool = False  # else a box keeps its anchor's angle
    mixed_spectra: bool = False  # it sees grey, and also learns from inverted pictures

    def published(self) -> Self:
        return replace(self, widths=(64, 128, 256, 512, 512, 512, 256), canvas_width=512, canvas_height=512)

    def fitted_to(self, dataset: Dataset) -> Self:
        has_bows = any(picture.bows_known for picture in dataset.pictures)
        return replace(self, bows_known=has_bows and self.rotated_anchors and self.r_iou)

    def _anchors(self) -> Anchors:
        turns = range(0, 360 if self.bows_known else 180, 30 if self.rotated_anchors else 90)
        return tuple(
            tuple(
                (stride * size, stride * size * _BEAM, math.radians(turn))
                for size in _LENGTHS
                for turn in turns
            )
            for stride in STRIDES
        )

    def _network(self, class_count: int) -> Network:
        backbone = vgg19(
            self.widths, self.separable, self.deformable_conv, self.deformable_pool, self.mixed_spectra
        )
        widths = self.widths[-len(STRIDES) :]
        neck = Separately((separable_conv if self.separable else conv)(width, width) for width in widths)
        return Network(
            backbone, neck, SsdHead(widths, STRIDES, self._anchors(), class_count, self.angle_loss)
        )

    def _card(self, classes: tuple[str, ...]) -> Card:
        return Card.overhead(classes, "r-iou" if self.r_iou else "polygon", self.bows_known)

    def canvases(self, dataset: Dataset, store: Store) -> Canvases:
        effects = SENSOR + INVERSION if self.mixed_spectra else SENSOR
        variety = Variety(0.7, zoom=(0.6, 1.4), turn=math.pi, flips=True, effects=effects)
        size = self.canvas_width, self.canvas_height
        return Mosaics(dataset, store, self._card(dataset.classes), size, variety)

    def targets(self, canvas: Tile) -> Matches[np.ndarray]:
        return matches_of(
            canvas, match_rotated(canvas, self._anchors(), STRIDES, self.r_iou, self.bows_known), STRIDES
        )

    def losses(self, prediction: Prediction, batch: Matches[Tensor]) -> dict[str, Tensor]:
        return ssd_losses(prediction, batch, self.angle_loss)
