"""masthead train"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from masthead.cli import options
from masthead.cli.evaluate import print_evaluation
from masthead.cli.terminal import say, say_notes
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.training.checkpoint import Record

_FEW_STEPS = 100


def train(
    data: options.Data,
    out: Annotated[Path, typer.Option(help="The run's folder. The same command resumes it.")],
    minutes: Annotated[float, typer.Option(help="How long the run trains for in all.")] = 20,
    recipe: Annotated[
        str | None,
        typer.Option(
            help="lookout, aerial, hull-yolo, se-yolo, ds-yolo, ultraws, rotated-ssd or lettering."
            " By default lookout, or aerial for rotated boxes."
        ),
    ] = None,
    size: Annotated[
        Literal["narrow", "published"] | None,
        typer.Option(help="Of a published recipe. By default narrow on a CPU, and published on a GPU."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="IDEA", help="Switch off one of the recipe's ideas. Repeat it for more."),
    ] = None,
    baseline: Annotated[bool, typer.Option("--baseline", help="Switch off all of its ideas.")] = False,
    start: Annotated[
        Path | None,
        typer.Option(
            "--from", help="A model.onnx to fine-tune. By default the built-in one, for lookout and aerial."
        ),
    ] = None,
    scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    val: Annotated[
        Path | None,
        typer.Option(help="Labelled pictures to score the result on. By default DATA's own split."),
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
    options.require_train_extra()
    if scratch and start:
        raise InputError("give --from or --from-scratch, not both")
    from masthead.datasets import read_dataset, read_validation, read_water

    dataset = read_dataset(data, "train", encoding)
    validation = read_dataset(val, "val", encoding) if val else read_validation(data, encoding)
    say_notes(dataset)
    if water:
        dataset = replace(dataset, pictures=dataset.pictures + read_water(water))

    from masthead.training import run
    from masthead.training.checkpoint import read_record
    from masthead.training.choice import choose_recipe

    chosen = choose_recipe(dataset, recipe, start, size)
    chosen = chosen.without(chosen.ideas if baseline else without or ())
    say(f"Training {chosen.name} on {len(dataset.pictures)} pictures for {minutes:g} minutes")
    result = run.train(
        dataset,
        out,
        minutes=minutes,
        recipe=chosen,
        start=None if scratch else start or "built-in",
        validation=validation,
        devices=devices,
        seed=seed,
        report=say_progress,
    )
    if result.evaluation:
        print_evaluation(result.evaluation)
    if (steps := read_record(out / run.CHECKPOINT).steps) < _FEW_STEPS:
        say(f"It stopped at step {steps}, too early to learn much; run it again with more --minutes")
    say(f"The model is {result.model}, and its curves are beside it")


def say_progress(record: Record) -> None:
    now = record.history[-1]
    losses = ", ".join(f"{name} {now[name]:.3f}" for name in now if name not in ("minutes", "learning_rate"))
    say(f"{now['minutes']:6.1f} min, step {record.steps}, losses: {losses}")
