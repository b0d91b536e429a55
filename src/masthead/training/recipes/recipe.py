"""A recipe picks the parts of the skeleton and how they are trained."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol, Self

import numpy as np
from pydantic import TypeAdapter
from torch import Tensor

from masthead.detection.card import Card
from masthead.errors import InputError
from masthead.networks.elan import fold_branches
from masthead.networks.skeleton import Network, Prediction
from masthead.networks.tucker import Ranks, decompose
from masthead.scene import Dataset
from masthead.training.augment.store import Store
from masthead.training.augment.tile import Tile


class Canvases(Protocol):
    def draw(self, rng: np.random.Generator) -> Tile: ...


@dataclass(frozen=True)
class Recipe(ABC):
    name: str
    ideas: tuple[str, ...] = ()  # the fields that `without` switches off

    canvas_width: int = 320
    canvas_height: int = 320
    cpu_batch: int = 8  # canvases a step
    gpu_batch: int = 32
    optimizer: Literal["muon", "sgd"] = "muon"  # with a linear decay, or with a cosine
    learning_rate: float = 5e-3
    fine_tuning_rate: float = 1.5e-3
    weight_decay: float = 0.05
    frozen_backbone: bool = False

    # What a model that it starts from has had done to it
    folded: bool = False
    tucker_ranks: Ranks = field(default_factory=dict)

    @abstractmethod
    def _network(self, class_count: int) -> Network: ...

    @abstractmethod
    def _card(self, classes: tuple[str, ...]) -> Card:
        """How its model is to be run."""

    @abstractmethod
    def canvases(self, dataset: Dataset, store: Store) -> Canvases: ...

    @abstractmethod
    def targets(self, canvas: Tile) -> tuple[np.ndarray, ...]:
        """A named tuple that begins with `image`."""

    @abstractmethod
    def losses(self, prediction: Prediction, batch: Any) -> dict[str, Tensor]:
        """Weighted terms, for a batch of `targets`."""

    def inputs(self, batch: Any) -> tuple[Tensor, ...]:
        """What the network is given of a batch."""
        return (batch.image,)

    def published(self) -> Self:
        """At the size of its paper, rather than the narrow one."""
        return self

    def fitted_to(self, dataset: Dataset) -> Self:
        """With what it takes from the labels before training, such as anchors."""
        return self

    def at(self, progress: float, is_fine_tuning: bool) -> Self:
        """How it trains once this share of the time has passed."""
        return self

    def without(self, ideas: Iterable[str]) -> Self:
        """`recipe.without(recipe.ideas)` is its baseline."""
        changes: dict[str, Any] = {idea.replace("-", "_"): False for idea in ideas}
        if unknown := changes.keys() - set(self.ideas):
            offered = ", ".join(self.ideas).replace("_", "-") or "none to switch off"
            raise InputError(f"{self.name} has no idea called {min(unknown)!r}; it has {offered}")
        return replace(self, **changes)

    def network(self, class_count: int) -> Network:
        network = self._network(class_count)
        if self.folded:
            fold_branches(network)
        decompose(network, self.tucker_ranks)
        return network.train()

    def card(self, classes: tuple[str, ...]) -> Card:
        return self._card(classes).model_copy(update={"recipe": self.name, "settings": self.settings()})

    def settings(self) -> dict[str, Any]:
        """Every field, ready for JSON."""
        return TypeAdapter(type(self)).dump_python(self, mode="json")
