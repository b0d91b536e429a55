"""Where training starts: from nothing, or from a model whose classes may differ."""

from pathlib import Path

import onnx
import torch

from masthead.detection.card import Card
from masthead.errors import InputError
from masthead.networks.export import weights_of
from masthead.networks.skeleton import Network


def load_start(network: Network, classes: tuple[str, ...], path: Path, card: Card) -> None:
    """Copy a model's weights. A class that it knows by name keeps its own; a new one gets their mean."""
    weights = weights_of(onnx.load(path))
    for key, rows in weights.items():
        if key.startswith("head.classes."):
            known = dict(zip(card.classes, rows, strict=True))
            weights[key] = torch.stack([known.get(name, rows.mean(dim=0)) for name in classes])
    needed = {key: value.shape for key, value in network.state_dict().items() if value.is_floating_point()}
    if needed != {key: value.shape for key, value in weights.items()}:
        raise InputError(f"{path}: training can start only from a model.onnx that this recipe left")
    network.load_state_dict(weights, strict=False)
