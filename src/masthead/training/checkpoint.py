"""The whole state of a run, in one safetensors file: nothing is pickled."""

from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save

from masthead.detection.card import Card
from masthead.errors import InputError
from masthead.files import written_aside
from masthead.networks.skeleton import Network


class Record(BaseModel):
    """What a run is, and how far it has come."""

    identity: dict[str, str]  # a run resumes only with the same values
    card: Card | None = None  # of its model
    steps: int = 0
    seconds: float = 0.0
    canvases: int = 0
    history: list[dict[str, float]] = []


@dataclass
class State:
    network: Network
    average: Network  # a running mean of the network's weights, which is what gets exported
    optimizers: list[torch.optim.Optimizer]
    record: Record


def save_checkpoint(state: State, path: Path) -> None:
    tensors = {f"network/{key}": value for key, value in state.network.state_dict().items()}
    tensors |= {f"average/{key}": value for key, value in state.average.state_dict().items()}
    for number, optimizer in enumerate(state.optimizers):
        for parameter, slots in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer{number}/{parameter}/{slot}": value for slot, value in slots.items()}
    tensors = {key: value.cpu().contiguous() for key, value in tensors.items()}
    with written_aside(path) as aside:
        aside.write_bytes(save(tensors, metadata={"record": state.record.model_dump_json()}))


def read_record(path: Path) -> Record:
    try:
        with safe_open(path, "pt") as file:
            return Record.model_validate_json(file.metadata()["record"])
    except SafetensorError, KeyError, TypeError, ValueError:
        raise InputError(f"{path}: not a checkpoint of masthead; choose another --out") from None


def read_average(path: Path) -> dict[str, torch.Tensor]:
    return _tensors_under(path, "average/")


def restore_checkpoint(state: State, path: Path) -> None:
    state.record = read_record(path)
    state.network.load_state_dict(_tensors_under(path, "network/"))
    state.average.load_state_dict(read_average(path))
    for number, optimizer in enumerate(state.optimizers):
        slots: dict[int, dict[str, torch.Tensor]] = {}
        for key, value in _tensors_under(path, f"optimizer{number}/").items():
            parameter, slot = key.split("/")
            # A fused optimiser needs each slot laid out in memory as its parameter is.
            layout = torch.channels_last if value.ndim == 4 else torch.contiguous_format
            slots.setdefault(int(parameter), {})[slot] = value.clone(memory_format=layout)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": slots})


def _tensors_under(path: Path, prefix: str) -> dict[str, torch.Tensor]:
    tensors = load(path.read_bytes())
    return {key.removeprefix(prefix): value for key, value in tensors.items() if key.startswith(prefix)}
