"""Making a trained model smaller and faster, but only while it stays as good."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import onnx

from masthead.detection.card import Card
from masthead.detection.detector import Detector
from masthead.detection.evaluation import evaluate
from masthead.detection.models import locate_model
from masthead.errors import InputError
from masthead.networks.cost import Cost, convolutions_of, cost_of
from masthead.networks.tucker import Ranks, choose_ranks
from masthead.scene import Dataset
from masthead.training.checkpoint import Record
from masthead.training.model_file import refuse_to_replace, write_model
from masthead.training.quantize import calibration_canvases, quantize
from masthead.training.run import train
from masthead.training.start import Start, read_start

_HELD_OUT = 5  # one picture in so many judges the result, where the data has no split for that
_LEAST_CHANNELS = 16  # of a convolution that is worth decomposing


@dataclass(frozen=True)
class Tucker:
    keep: float = 0.5  # the share of the backbone's parameters, and of its operations, that may remain
    ranks: Ranks | None = None  # given, in place of those that `keep` would choose
    minutes: float = 10  # of fine-tuning


@dataclass(frozen=True)
class Summary:
    ap50: float
    backbone: Cost
    file_bytes: int
    objects: dict[str, int]  # of each of its classes, by which it was judged


def compress(
    model: str | Path,
    dataset: Dataset,
    out: str | Path,
    *,
    tucker: Tucker | None = None,
    int8: bool = True,
    validation: Dataset | None = None,
    max_loss: float = 2.0,
    report: Callable[[Record], None] | None = None,
) -> tuple[Summary, Summary]:
    """Write the smaller model to `out`, unless it loses more than `max_loss` points of AP50.

    Gives the model before and after. Fine-tuning runs in a folder beside `out`, from which it resumes.
    """
    out, original = Path(out), read_start(locate_model(model, int8=False))
    refuse_to_replace(out)
    if not max_loss >= 0:
        raise InputError(f"the loss to allow must be 0 or more points, not {max_loss}")
    if validation is None:
        dataset, validation = _hold_out(dataset) if tucker else (dataset, dataset)
    recipe = replace(original.recipe, tucker_ranks=_ranks(original, tucker)) if tucker else None
    before = _summary(original, original.path, validation)

    result, steps = original, []
    if tucker:
        _refuse_other_classes(original.card, dataset)
        run = out.with_name(f"{out.stem}-fine-tuning")
        trained = train(
            dataset, run, minutes=tucker.minutes, recipe=recipe, start=original.path, report=report
        )
        result, steps = read_start(trained.model), ["tucker"]
    graph = (
        quantize(result.path, calibration_canvases(result.recipe, dataset))
        if int8
        else onnx.load(result.path)
    )
    provenance = result.card.provenance | {"compressed": steps + ["int8"] * int8}
    with tempfile.TemporaryDirectory() as folder:
        write_model(graph, result.card, trial := Path(folder, "model.onnx"))
        after = _summary(result, trial, validation)
    if (loss := 100 * (before.ap50 - after.ap50)) > max_loss:
        remedy = "fine-tune for more --minutes, --keep more, or " if tucker else ""
        raise InputError(
            f"{out} was not written: AP50 would fall by {loss:.1f} points, from {100 * before.ap50:.1f},"
            f" and the limit is {max_loss:g}; {remedy}raise --max-loss"
        )
    card = result.card.model_copy(update={"provenance": provenance, "scores": {"ap50": after.ap50}})
    write_model(graph, card, out)
    return before, after


def _summary(model: Start, file: Path, validation: Dataset) -> Summary:
    evaluation = evaluate(validation, Detector(file))
    if (ap50 := evaluation.overall.ap50) is None:
        raise InputError(f"{validation.name}: it holds no boxes by which to judge the result")
    objects = dict.fromkeys(model.card.classes, 0) | {
        name: s.objects for name, s in evaluation.classes.items()
    }
    return Summary(ap50, cost_of(model.network(), "backbone"), file.stat().st_size, objects)


def _ranks(model: Start, tucker: Tucker) -> Ranks:
    if model.recipe.tucker_ranks:
        raise InputError(f"{model.path}: it is decomposed already; start from the whole model")
    network = model.network()
    layers = {
        name: (layer, cells)
        for name, (layer, cells) in convolutions_of(network).items()
        if name.startswith("backbone.") and layer.groups == 1 and layer.bias is None
        if min(layer.in_channels, layer.out_channels) >= _LEAST_CHANNELS
    }
    for name, (inner, outer) in (tucker.ranks or {}).items():
        if name not in layers:
            raise InputError(f"no layer {name!r} can be decomposed; choose from {', '.join(layers)}")
        outputs, inputs = layers[name][0].weight.shape[:2]
        if not (0 < inner <= inputs and 0 < outer <= outputs):
            raise InputError(f"the ranks of {name} must be from 1,1 to {inputs},{outputs}")
    if tucker.ranks:
        return tucker.ranks
    if not 0 < tucker.keep < 1:
        raise InputError(f"the share to keep must lie between 0 and 1, not {tucker.keep}")
    try:
        return choose_ranks(layers, *((1 - tucker.keep) * whole for whole in cost_of(network, "backbone")))
    except ValueError:
        raise InputError(
            f"{model.path}: no ranks shrink its backbone to {tucker.keep:g}; --keep more"
        ) from None


def _hold_out(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """Pictures to fine-tune on and pictures to judge by, with each group on one side."""
    keys = [picture.group or str(picture.path) for picture in dataset.pictures]
    held = set(list(dict.fromkeys(keys))[1::_HELD_OUT])
    for class_id in range(len(dataset.classes)):  # a class that is not judged could be lost unseen
        own = list(
            dict.fromkeys(k for k, p in zip(keys, dataset.pictures, strict=True) if class_id in p.class_ids)
        )
        if (
            len(spare := [key for key in own if key not in held]) == len(own) > 1
            and len(held) < len(set(keys)) // 2
        ):
            held.add(spare[-1])
    if not held:
        raise InputError(f"{dataset.name}: too few pictures to judge the result by; give --val")
    sides = [
        [p for p, key in zip(dataset.pictures, keys, strict=True) if (key in held) == side]
        for side in (False, True)
    ]
    return replace(dataset, pictures=tuple(sides[0])), replace(dataset, pictures=tuple(sides[1]))


def _refuse_other_classes(card: Card, dataset: Dataset) -> None:
    """Fine-tuning on fewer classes would drop the rest, and no score on this data would show it."""
    if set(dataset.classes) != set(card.classes):
        odd = min(set(dataset.classes) ^ set(card.classes))
        raise InputError(
            f"{dataset.name}: fine-tuning needs the model's own classes, and only one has {odd!r}"
        )
