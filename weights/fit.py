"""Trains the tutor on a labelled corpus, then the built-in network on both. Running it again resumes.

    python weights/fit.py WORK [--tutor-minutes N] [--minutes N]
"""

import argparse
from functools import partial
from pathlib import Path

from safetensors.torch import load_file, save_file
from tutor import TutorRecipe

import masthead
from masthead.cli.train import say_progress
from masthead.networks.skeleton import Network
from masthead.scene import Dataset
from masthead.training.checkpoint import read_average
from masthead.training.loop import Job, make_fabric, run_job
from masthead.training.recipe import Recipe

LONG_RUN = Recipe(whole_canvases=0.3, learning_rate=4e-3)


def add_budgets(parser: argparse.ArgumentParser) -> None:
    """The defaults made the built-in weights on one H100. Two CPU cores are about 100 times slower."""
    parser.add_argument("--tutor-minutes", type=float, default=3)
    parser.add_argument("--minutes", type=float, default=18)


def fit_tutor(corpus: Dataset, work: Path, minutes: float) -> Network:
    recipe, weights = TutorRecipe(), work / "tutor.safetensors"
    tutor = recipe.network(len(corpus.classes))
    if not weights.exists():
        checkpoint = work / "tutor-checkpoint.safetensors"
        job = Job(corpus, recipe, tutor, recipe.learning_rate, 60 * minutes, checkpoint, {}, 1, say_progress)
        make_fabric(None).launch(partial(run_job, job=job))
        average = read_average(checkpoint)
        save_file({key: value.half() if value.ndim == 4 else value for key, value in average.items()}, weights)
    tutor.load_state_dict(load_file(weights))
    return tutor


def fit(work: Path, tutor_minutes: float, minutes: float) -> Path:
    corpus = masthead.read_dataset(work / "corpus.json")
    tutor = fit_tutor(corpus, work, tutor_minutes)
    return masthead.train(
        corpus, work / "run", minutes=minutes, recipe=LONG_RUN, start=None, teacher=tutor, report=say_progress
    ).model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    add_budgets(parser)
    print(fit(**vars(parser.parse_args())))
