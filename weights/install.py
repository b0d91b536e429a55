"""Puts a trained network into the package."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from corpus import CREDITS

from masthead.detection.card import Card
from masthead.detection.models import built_in
from masthead.networks.export import OPSET
from masthead.scene import Dataset
from masthead.training.model_file import write_model, write_network
from masthead.training.quantize import calibration_canvases, quantize
from masthead.training.recipes import RECIPES
from masthead.training.start import read_start


def install(model: Path, corpus: Dataset, measure: Callable[[Path], dict[str, float]]) -> None:
    """In float and in INT8, each with its credits and its own scores, and the recipe's usual settings."""
    start = read_start(model)
    recipe = RECIPES[start.recipe.name].fitted_to(corpus)
    card = recipe.card(start.card.classes)
    card = card.model_copy(update={"provenance": start.card.provenance | {"credits": CREDITS}})
    exact, small = built_in(recipe.name, int8=False), built_in(recipe.name, int8=True)
    card = write_network(start.network(), card, exact)
    graphs = {exact: onnx.load(exact), small: quantize(exact, calibration_canvases(recipe, corpus))}
    for path, graph in graphs.items():
        write_model(graph, card, path)
        scores = {name: round(value, 3) for name, value in measure(path).items()}
        write_model(graph, card.model_copy(update={"scores": scores}), path)


def install_helper(name: str, network: torch.nn.Module, example: torch.Tensor, card: Card) -> Path:
    """A network that is no detector, in float, for inputs like `example`."""
    file, path = io.BytesIO(), built_in(name, int8=False)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(), (example,), file, dynamo=False, opset_version=OPSET, input_names=["image"]
        )
    write_model(onnx.load_from_string(file.getvalue()), card, path)
    return path
