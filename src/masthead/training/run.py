"""From labelled pictures to model.onnx."""

import hashlib
import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from masthead.detection.card import Card
from masthead.detection.detector import Detector
from masthead.detection.evaluation import Evaluation, evaluate, named_as
from masthead.detection.models import BUILT_IN, MODEL, built_in, locate_model
from masthead.errors import InputError
from masthead.files import clear_asides
from masthead.networks.skeleton import Network
from masthead.networks.tucker import decompose
from masthead.scene import Dataset
from masthead.training.checkpoint import Record, read_average, read_record
from masthead.training.choice import choose_recipe
from masthead.training.curves import write_curves
from masthead.training.loop import Job, make_fabric, run_job
from masthead.training.model_file import write_network
from masthead.training.recipes import RECIPES, Recipe, recipe_of
from masthead.training.start import Start, read_start
from masthead.training.water import has_water, with_water_from

CHECKPOINT = "checkpoint.safetensors"


class Trained(NamedTuple):
    model: Path
    evaluation: Evaluation | None  # on the validation data, if there was any


def train(
    dataset: Dataset,
    out: str | Path,
    *,
    minutes: float = 20,
    recipe: Recipe | str | None = None,
    start: str | Path | None = "built-in",
    teacher: Network | None = None,
    validation: Dataset | None = None,
    devices: int | None = None,
    seed: int = 0,
    report: Callable[[Record], None] | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> Trained:
    """Train until the run in `out` has had `minutes` in all.

    `recipe` is by default that of `start`, or else "lookout", or "aerial" for rotated boxes. `start` is
    the model to fine-tune, or None to start from scratch; by default the recipe's built-in model, if it
    has one. `teacher` is a trained `lookout` network to distil from. The scores on `validation` go into
    the model's card; nothing is chosen by them. With several devices, `report` must be picklable.
    With `time.process_time` as the `clock`, runs on one thread get equal budgets on a busy machine.
    """
    out = Path(out)
    if not 0 < minutes < math.inf:
        raise InputError(f"the minutes to train for must be above 0, not {minutes}")
    if not any((~picture.crowd).any() for picture in dataset.pictures):
        raise InputError(f"{dataset.name}: it holds no boxes to learn from")
    if validation:
        validation = named_as(validation, dataset.classes)
    if not isinstance(recipe, Recipe):
        recipe = choose_recipe(dataset, recipe, None if start == "built-in" else start)
    elder = _elder(start, recipe)
    identity = {"data": _fingerprint(dataset), "start": _start_name(elder)} | _recipe_identity(recipe)
    _refuse_to_overwrite(out / CHECKPOINT, out / MODEL, identity)

    torch.manual_seed(seed)
    recipe = (elder.shaped(recipe) if elder else recipe).fitted_to(dataset)
    network = _starting_network(recipe, dataset.classes, elder)
    card = recipe.card(dataset.classes)
    provenance: dict[str, object] = {"data": Path(dataset.name).name, "pictures": len(dataset.pictures)}
    provenance["sources"] = Counter(picture.source for picture in dataset.pictures if picture.source)
    if elder:
        provenance["started_from"] = elder.card.provenance
        if card.sees_water and elder.card.sees_water and not has_water(dataset):
            water_teacher = Detector(elder.path, fast=True, min_score=1)
            dataset = with_water_from(water_teacher, dataset, out / "model-labelled-water")
    card = card.model_copy(
        update={"provenance": provenance, "sees_water": card.sees_water and has_water(dataset)}
    )

    out.mkdir(parents=True, exist_ok=True)
    clear_asides(out)
    record = Record(identity=identity, card=card)
    job = Job(dataset, recipe, network, bool(elder), 60 * minutes, out / CHECKPOINT, record, seed, report)
    make_fabric(devices).launch(partial(run_job, job=replace(job, teacher=teacher, clock=clock)))

    network, card = read_run(out / CHECKPOINT, card)
    write_network(network, card, out / MODEL)
    write_curves(read_record(out / CHECKPOINT).history, out)
    evaluation = evaluate(validation, Detector(out / MODEL)) if validation else None
    if evaluation:
        scores = {"ap50": evaluation.overall.ap50, "ap": evaluation.overall.ap}
        write_network(network, card.model_copy(update={"scores": scores}), out / MODEL)
    return Trained(out / MODEL, evaluation)


def read_run(checkpoint: Path, card: Card | None = None) -> tuple[Network, Card]:
    """The running mean of a run, finished or not, and its card."""
    record = read_record(checkpoint)
    if not (card := card or record.card):
        raise InputError(f"{checkpoint}: it holds no card; run its `masthead train` command again")
    network = recipe_of(card).network(len(card.classes))
    network.load_state_dict(read_average(checkpoint))
    spent = {"minutes": round(record.seconds / 60, 1), "canvases": record.canvases}
    return network, card.model_copy(update={"provenance": card.provenance | spent})


def _elder(start: str | Path | None, recipe: Recipe) -> Start | None:
    if start == "built-in":
        return read_start(built_in(recipe.name, int8=False)) if recipe.name in BUILT_IN else None
    return None if start is None else read_start(locate_model(start, int8=False))


def _starting_network(recipe: Recipe, classes: tuple[str, ...], elder: Start | None) -> Network:
    if elder is None:
        return recipe.network(len(classes))
    # Layers that are decomposed for the first time get their factors from the elder's whole kernels.
    fresh = {name: ranks for name, ranks in recipe.tucker_ranks.items() if f"{name}.weight" in elder.weights}
    network = (replace(recipe, tucker_ranks={}) if fresh else recipe).network(len(classes))
    elder.copy_into(network, classes)
    decompose(network, fresh)
    return network


def _recipe_identity(recipe: Recipe) -> dict[str, str]:
    """Only what was changed, so that a run still resumes when a later release has more settings."""
    usual = RECIPES[recipe.name].settings()
    changed = {key: value for key, value in recipe.settings().items() if usual[key] != value}
    return {"recipe": recipe.name, "settings": repr(changed) if changed else ""}


def _start_name(start: Start | None) -> str:
    """By content, since every run's file is called model.onnx. A built-in one may change in an upgrade."""
    if start is None or start.path == built_in(start.recipe.name, int8=False):
        return "built-in" if start else "scratch"
    return hashlib.sha256(start.path.read_bytes()).hexdigest()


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
        if differing := [key for key in identity if earlier.get(key, "") != identity[key]]:
            what = " and ".join(differing)
            raise InputError(
                f"{checkpoint.parent} holds a run that differs in its {what}; choose another --out"
            )
    elif model.exists():
        raise InputError(f"{model} exists, with no checkpoint to go on from; choose another --out")
