"""From labelled pictures to model.onnx."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from masthead.detection.card import Card
from masthead.detection.detector import Detector
from masthead.detection.evaluation import Evaluation, evaluate, refuse_strangers
from masthead.detection.models import BUILT_IN_FLOAT
from masthead.errors import InputError
from masthead.networks.export import to_onnx
from masthead.networks.skeleton import Network
from masthead.scene import Dataset
from masthead.training.checkpoint import Record, read_average, read_record
from masthead.training.curves import write_curves
from masthead.training.loop import Job, make_fabric, run_job
from masthead.training.model_file import write_model
from masthead.training.recipe import Recipe
from masthead.training.start import load_start
from masthead.training.water import has_water, with_water_from


class Trained(NamedTuple):
    model: Path
    evaluation: Evaluation | None  # on the validation data, if there was any


def train(
    dataset: Dataset,
    out: str | Path,
    *,
    minutes: float = 20,
    recipe: Recipe | None = None,
    start: str | Path | None = BUILT_IN_FLOAT,
    teacher: Network | None = None,
    validation: Dataset | None = None,
    devices: int | None = None,
    seed: int = 0,
    report: Callable[[Record], None] | None = None,
) -> Trained:
    """Train until the run in `out` has had `minutes` in all.

    `start` is the model to fine-tune, or None to start from scratch. `teacher` is a trained network
    with the same classes and strides to distil from. The scores on `validation` go into the model's
    card; nothing is chosen by them. With several devices, `report` must be picklable.
    """
    out, recipe = Path(out), recipe or Recipe()
    if not 0 < minutes < math.inf:
        raise InputError(f"the minutes to train for must be above 0, not {minutes}")
    if not any((~picture.crowd).any() for picture in dataset.pictures):
        raise InputError(f"{dataset.name}: it holds no boxes to learn from")
    if validation:
        refuse_strangers(validation, dataset.classes)
    elder = None if start is None else Detector(start, fast=True, min_score=1)
    identity = {"data": _fingerprint(dataset), "recipe": recipe.name, "start": _start_name(start)}
    checkpoint, model_path = out / "checkpoint.safetensors", out / "model.onnx"
    _refuse_to_overwrite(checkpoint, model_path, identity)

    torch.manual_seed(seed)
    network = recipe.network(len(dataset.classes))
    provenance: dict[str, object] = {"data": Path(dataset.name).name, "pictures": len(dataset.pictures)}
    provenance["sources"] = Counter(picture.source for picture in dataset.pictures if picture.source)
    if start is not None and elder:
        load_start(network, dataset.classes, Path(start), elder.card)
        provenance["started_from"] = elder.card.provenance
        if elder.card.sees_water and not has_water(dataset):
            dataset = with_water_from(elder, dataset, out / "model-labelled-water")

    rate = recipe.learning_rate if start is None else recipe.fine_tuning_rate
    out.mkdir(parents=True, exist_ok=True)
    job = Job(dataset, recipe, network, rate, 60 * minutes, checkpoint, identity, seed, report, teacher)
    make_fabric(devices).launch(partial(run_job, job=job))

    record = read_record(checkpoint)
    network.load_state_dict(read_average(checkpoint))
    card = Card(
        classes=dataset.classes,
        side_multiple=recipe.side_multiple,
        max_gain=recipe.max_gain,
        sees_water=has_water(dataset),
        recipe=recipe.name,
        provenance=provenance | {"minutes": round(record.seconds / 60, 1), "canvases": record.canvases},
    )
    model = to_onnx(network, recipe.side_multiple)
    write_model(model, card, model_path)
    write_curves(record.history, out)
    evaluation = evaluate(validation, Detector(model_path)) if validation else None
    if evaluation:
        scores = {"ap50": evaluation.overall.ap50, "ap": evaluation.overall.ap}
        write_model(model, card.model_copy(update={"scores": scores}), model_path)
    return Trained(model_path, evaluation)


def _start_name(start: str | Path | None) -> str:
    """By content, since every run's file is called model.onnx. The built-in one may change in an upgrade."""
    if start is None or start == BUILT_IN_FLOAT:
        return "built-in" if start else "scratch"
    return hashlib.sha256(Path(start).read_bytes()).hexdigest()


def _fingerprint(dataset: Dataset) -> str:
    """Of the classes and labels, and not of where the files lie: a run may move to another machine."""
    digest = hashlib.sha256(repr(dataset.classes).encode())
    for picture in dataset.pictures:
        digest.update(
            ascii(picture.path.name).encode() + picture.boxes.tobytes() + picture.class_ids.tobytes()
        )
    return digest.hexdigest()


def _refuse_to_overwrite(checkpoint: Path, model: Path, identity: dict[str, str]) -> None:
    if checkpoint.exists():
        earlier = read_record(checkpoint).identity
        if differing := [key for key in identity if earlier.get(key) != identity[key]]:
            what = " and ".join(differing)
            raise InputError(
                f"{checkpoint.parent} holds a run that differs in its {what}; choose another --out"
            )
    elif model.exists():
        raise InputError(f"{model} exists, with no checkpoint to go on from; choose another --out")
