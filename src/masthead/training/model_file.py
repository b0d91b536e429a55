"""Writing a model with its card, and reading its weights back."""

import copy
from base64 import b64decode, b64encode
from pathlib import Path

import onnx
from torch import Tensor

from masthead.detection import close_up
from masthead.detection.card import METADATA_KEY, Card
from masthead.errors import InputError
from masthead.files import written_aside
from masthead.networks.cost import cost_of
from masthead.networks.elan import fold_branches
from masthead.networks.export import OPSET, close_up_to_onnx, to_onnx, weights_of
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
    model = to_onnx(network, opset, size)
    if network.close_up:
        second = close_up_to_onnx(
            network.close_up, (close_up.BATCH, close_up.HEIGHT, close_up.WIDTH, 3), opset
        )
        model.metadata_props.add(key=close_up.METADATA_KEY, value=b64encode(second.SerializeToString()))
    write_model(model, card, path)
    return card


def write_model(model: onnx.ModelProto, card: Card, path: Path) -> None:
    onnx.helper.set_model_props(model, _second_graph(model) | {METADATA_KEY: card.model_dump_json()})
    with written_aside(path) as aside:
        aside.write_bytes(model.SerializeToString())


def read_weights(model: onnx.ModelProto) -> dict[str, Tensor]:
    """The state of the network that `write_network` wrote."""
    weights = weights_of(model)
    for text in _second_graph(model).values():
        second = weights_of(onnx.load_from_string(b64decode(text)))
        weights |= {f"close_up.{name}": value for name, value in second.items()}
    return weights


def _second_graph(model: onnx.ModelProto) -> dict[str, str]:
    return {entry.key: entry.value for entry in model.metadata_props if entry.key == close_up.METADATA_KEY}
