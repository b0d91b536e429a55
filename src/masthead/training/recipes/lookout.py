"""Our own network: for a camera on the water, for views from above, and for painted names."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

from torch import Tensor

from masthead.detection.card import Card
from masthead.networks.close_up import CloseUp
from masthead.networks.heads import CellHead, RotatedCellHead
from masthead.networks.lookout import PlainBackbone, TopDownNeck
from masthead.networks.skeleton import Head, Network, Prediction
from masthead.scene import Dataset
from masthead.training.augment.bands import Bands, Scenery
from masthead.training.augment.mosaic import Mosaics, Variety
from masthead.training.augment.store import Store
from masthead.training.augment.tile import Tile
from masthead.training.augment.weather import OVERHEAD
from masthead.training.objectives.cell_loss import cell_losses
from masthead.training.objectives.cell_targets import make_example
from masthead.training.objectives.close_up import (
    CloseExample,
    close_up_losses,
    make_close_example,
    taught_crops,
)
from masthead.training.recipes.recipe import Canvases, Recipe

STRIDES = (8, 16, 32)


@dataclass(frozen=True)
class _Plain(Recipe):
    widths: tuple[int, ...] = (32, 64, 96, 128, 128)  # the stem, then strides 8 to 64
    depths: tuple[int, ...] = (2, 3, 2, 2)
    finest_width: int = 48

    def _with_head(self, head: type[Head], class_count: int) -> Network:
        neck_widths = (self.finest_width, *self.widths[1:-1])
        backbone, neck = PlainBackbone(self.widths, self.depths), TopDownNeck(neck_widths)
        return Network(backbone, neck, head(neck_widths[:-1], STRIDES, class_count))

    def targets(self, canvas: Tile) -> tuple[Any, ...]:
        return make_example(canvas, STRIDES)

    def losses(self, prediction: Prediction, batch: Any) -> dict[str, Tensor]:
        return cell_losses(prediction, batch)


@dataclass(frozen=True)
class Lookout(_Plain):
    name: str = "lookout"
    canvas_width: int = 512
    canvas_height: int = 384
    cpu_batch: int = 6
    scenery: Scenery = field(default_factory=Scenery)

    def _network(self, class_count: int) -> Network:
        return self._with_head(CellHead, class_count)

    def _card(self, classes: tuple[str, ...]) -> Card:
        return Card(classes=classes, max_gain=4.0, sees_water=True)

    def canvases(self, dataset: Dataset, store: Store) -> Canvases:
        size = self.canvas_width, self.canvas_height
        return Bands(dataset, store, self._card(dataset.classes), size, self.scenery)


@dataclass(frozen=True)
class Aerial(_Plain):
    name: str = "aerial"
    ideas: tuple[str, ...] = ("close_up",)
    close_up: bool = True  # a second network tells classes apart, and bow from stern
    bows_known: bool = False  # whether any label that it learnt from told bow from stern

    def fitted_to(self, dataset: Dataset) -> Self:
        return replace(self, bows_known=any(picture.bows_known for picture in dataset.pictures))

    def _network(self, class_count: int) -> Network:
        if not self._looks_close_up(class_count):
            return self._with_head(RotatedCellHead, class_count)
        network = self._with_head(RotatedCellHead, 1)
        network.close_up = CloseUp(class_count)
        return network

    def _looks_close_up(self, class_count: int) -> bool:
        return self.close_up and (class_count > 1 or self.bows_known)

    def _card(self, classes: tuple[str, ...]) -> Card:
        card = Card.overhead(classes, "polygon-mean", self.bows_known)
        return card.model_copy(update={"close_up": self._looks_close_up(len(classes))})

    def targets(self, canvas: Tile) -> tuple[Any, ...]:
        make = make_close_example if self._looks_close_up(canvas.known.shape[2]) else make_example
        return make(canvas, STRIDES)

    def inputs(self, batch: Any) -> tuple[Tensor, ...]:
        return (batch.image, taught_crops(batch)) if isinstance(batch, CloseExample) else (batch.image,)

    def losses(self, prediction: Prediction, batch: Any) -> dict[str, Tensor]:
        if prediction.close_up_logits is None:
            return cell_losses(prediction, batch)
        return cell_losses(prediction, batch.cells) | close_up_losses(prediction.close_up_logits, batch)

    def canvases(self, dataset: Dataset, store: Store) -> Canvases:
        variety = Variety(0.7, zoom=(0.65, 1.3), turn=math.pi, flips=True, effects=OVERHEAD, harbours=True)
        size = self.canvas_width, self.canvas_height
        return Mosaics(dataset, store, self._card(dataset.classes), size, variety)


@dataclass(frozen=True)
class Lettering(_Plain):
    """Finds lines of text as rotated boxes. They are never mirrored, nor far from level."""

    name: str = "lettering"
    canvas_width: int = 320
    canvas_height: int = 192
    cpu_batch: int = 12
    fine_tuning_rate: float = 4e-3

    def _network(self, class_count: int) -> Network:
        return self._with_head(RotatedCellHead, class_count)

    def _card(self, classes: tuple[str, ...]) -> Card:
        return Card(
            classes=classes,
            overview_pixels=1280 * 720,
            max_gain=4.0,
            closer_look=False,
            suppression="polygon-mean",
        )

    def canvases(self, dataset: Dataset, store: Store) -> Canvases:
        variety = Variety(0.2, zoom=(0.75, 1.35), turn=0.06, flips=False, effects=OVERHEAD)
        return Mosaics(
            dataset, store, self._card(dataset.classes), (self.canvas_width, self.canvas_height), variety
        )
