"""Writing a model with its card."""

import copy
from pathlib import Path

import onnx

from masthead.detection.card import METADATA_KEY, Card
from masthead.errors import InputError
from masthead.files import written_aside
from masthead.networks.cost import cost_of
from masthead.networks.elan import fold_branches
from masthead.networks.export import OPSET, to_onnx
from masthead.networks.skeleton import Network


def refuse_to_replace(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists; give --out the name of a new .onnx file")


def write_network(
    network: Network, card: Card, path: Path, opset: int = OPSET, size: tuple[int, int] | None = None
) -> Card:
    """Gives the card as it is written, with the network's cost."""
    network = copy.deepcopy(network)
    fold_branches(network)
    card = card.model_copy(update=cost_of(network)._asdict())
    write_model(to_onnx(network, opset, size), card, path)
    return card


def write_model(model: onnx.ModelProto, card: Card, path: Path) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: card.model_dump_json()})
    with written_aside(path) as aside:
        aside.write_bytes(model.SerializeToString())
