"""A network with the weights of a model file: to train further, to compress or to explain."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import onnx
import torch

from masthead.detection.card import Card
from masthead.detection.models import load_model
from masthead.errors import InputError
from masthead.networks.skeleton import Network
from masthead.training.model_file import read_weights
from masthead.training.recipes import Recipe, recipe_of

_LEAST_SHARED = 0.5  # of a network's parameters, for a model to be a start for it
_ANY = ("",)  # the classes of a head that leaves them to a close-up
_STRANGER = 2.0  # logits by which a new class starts behind, lest it take the objects of a known one


class Start(NamedTuple):
    """A float model that `train` left."""

    path: Path
    card: Card
    recipe: Recipe
    weights: dict[str, torch.Tensor]

    def shaped(self, recipe: Recipe) -> Recipe:
        """`recipe`, with its layers folded and decomposed as this model's are."""
        if recipe.name != self.recipe.name:
            return recipe
        return replace(recipe, folded=True, tucker_ranks=recipe.tucker_ranks or self.recipe.tucker_ranks)

    def network(self) -> Network:
        """The very network of the file."""
        network = self.shaped(self.recipe).network(len(self.card.classes))
        self.copy_into(network, self.card.classes)
        return network.eval()

    def copy_into(self, network: Network, classes: tuple[str, ...]) -> None:
        """Every weight that fits."""
        state, weights = network.state_dict(), dict(self.weights)
        in_old_head = _ANY if self.card.close_up else self.card.classes
        for key, rows in weights.items():
            if key.startswith("head.classes."):
                weights[key] = _rows_by_class(key, rows, in_old_head, _ANY if network.close_up else classes)
            elif key.startswith("close_up.classes."):
                weights[key] = _rows_by_class(key, rows, self.card.classes, classes)
        fitting = {
            key: value for key, value in weights.items() if key in state and state[key].shape == value.shape
        }
        if _count(fitting) < _LEAST_SHARED * _count(state):
            raise InputError(
                f"{self.path}: a {self.recipe.name} model, which is too unlike this recipe and size"
            )
        network.load_state_dict(fitting, strict=False)


def read_start(path: Path) -> Start:
    card = load_model(path, "onnxruntime").card
    model = onnx.load(path)
    if card.recipe is None or any(node.op_type == "DequantizeLinear" for node in model.graph.node):
        raise InputError(
            f"{path}: this needs a float model that `masthead train` left, not INT8 or a YOLO export"
        )
    return Start(path, card, recipe_of(card), read_weights(model))


def _rows_by_class(key: str, rows: torch.Tensor, old: tuple[str, ...], new: tuple[str, ...]) -> torch.Tensor:
    """A class known by name keeps its own rows, and a new one gets their mean."""
    by_class = rows.unflatten(0, (-1, len(old))).unbind(1)  # each by anchor
    known, mean = dict(zip(old, by_class, strict=True)), torch.stack(by_class).mean(0)
    if key.endswith(".bias") and known.keys() & set(new):
        mean = mean - _STRANGER
    return torch.stack([known.get(name, mean) for name in new], dim=1).flatten(0, 1)


def _count(tensors: dict[str, torch.Tensor]) -> int:
    return sum(tensor.numel() for tensor in tensors.values())
