"""A model file for another runtime, or from a run that has not finished."""

from pathlib import Path

from masthead.detection.card import Card
from masthead.detection.models import locate_model
from masthead.errors import InputError
from masthead.networks.export import OPSET
from masthead.training.model_file import refuse_to_replace, write_network
from masthead.training.run import CHECKPOINT, read_run
from masthead.training.start import read_start

OPSETS = range(16, 20)  # GridSample came in 16, and its modes were renamed in 20
_MAX_SIDE = 8192


def export(
    model: str | Path, out: str | Path, opset: int = OPSET, size: tuple[int, int] | None = None
) -> Card:
    """`model` is a float model or a run's folder. With a width and height, the graph takes only that size."""
    source, out = (
        Path(model) if Path(model, CHECKPOINT).exists() else locate_model(model, int8=False),
        Path(out),
    )
    refuse_to_replace(out)
    if opset not in OPSETS:
        raise InputError(f"the opset must be from {OPSETS[0]} to {OPSETS[-1]}, not {opset}")
    if source.is_dir() or source.suffix == ".safetensors":
        checkpoint = source / CHECKPOINT if source.is_dir() else source
        if not checkpoint.is_file():
            raise InputError(f"{checkpoint}: no such file")
        network, card = read_run(checkpoint)
    else:
        start = read_start(source)
        network, card = start.network(), start.card
    if size:
        if any(side % card.side_multiple or not 0 < side <= _MAX_SIDE for side in size):
            raise InputError(
                f"each side of the size must be a multiple of {card.side_multiple}, up to {_MAX_SIDE}"
            )
        card = card.model_copy(update={"closer_look": False, "scores": {}})  # they were of other passes
    return write_network(network, card, out, opset, size)
