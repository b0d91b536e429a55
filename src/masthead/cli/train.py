"""masthead train"""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from masthead.cli import options
from masthead.cli.evaluate import print_evaluation
from masthead.cli.terminal import say, say_notes
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.training.checkpoint import Record


def train(
    data: options.Data,
    out: Annotated[Path, typer.Option(help="The run's folder. The same command resumes it.")],
    minutes: Annotated[float, typer.Option(help="How long the run trains for in all.")] = 20,
    recipe: Annotated[str, typer.Option(help="The network, and how it is trained.")] = "lookout",
    start: Annotated[
        Path | None, typer.Option("--from", help="A model.onnx to fine-tune. By default the built-in model.")
    ] = None,
    scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    val: Annotated[
        Path | None,
        typer.Option(help="Labelled pictures to score the result on. By default a data.yaml's val."),
    ] = None,
    water: Annotated[
        Path | None, typer.Option(help="A folder of further pictures, each with a water mask.")
    ] = None,
    devices: Annotated[
        int | None, typer.Option(min=1, help="How many GPUs, or CPU processes, to use.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the starting weights and the augmentation.")] = 0,
    encoding: options.Encoding = None,
) -> None:
    """Train a detector on labelled pictures, and leave model.onnx."""
    if not (find_spec("torch") and find_spec("lightning_fabric")):
        raise InputError(
            "training needs the train extra: in the masthead folder, run `pip install '.[train]'`"
        )
    if scratch and start:
        raise InputError("give --from or --from-scratch, not both")
    from masthead.datasets import read_dataset, read_validation, read_water

    dataset = read_dataset(data, "train", encoding)
    validation = read_dataset(val, "val", encoding) if val else read_validation(data, encoding)
    say_notes(dataset)
    if water:
        dataset = replace(dataset, pictures=dataset.pictures + read_water(water))

    from masthead.detection.models import BUILT_IN_FLOAT
    from masthead.training import run
    from masthead.training.recipe import RECIPES

    if recipe not in RECIPES:
        raise InputError(f"no recipe is called {recipe!r}; choose from {', '.join(RECIPES)}")
    say(f"Training on {len(dataset.pictures)} pictures for {minutes:g} minutes")
    result = run.train(
        dataset,
        out,
        minutes=minutes,
        recipe=RECIPES[recipe],
        start=None if scratch else start or BUILT_IN_FLOAT,
        validation=validation,
        devices=devices,
        seed=seed,
        report=say_progress,
    )
    if result.evaluation:
        print_evaluation(result.evaluation)
    say(f"The model is {result.model}, and its curves are beside it")


def say_progress(record: Record) -> None:
    now = record.history[-1]
    losses = ", ".join(f"{name} {now[name]:.3f}" for name in ("class", "box", "water"))
    say(f"{now['minutes']:6.1f} min, step {record.steps}, losses: {losses}")
