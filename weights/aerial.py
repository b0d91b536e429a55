"""Makes the built-in `aerial` weights, from radar, aerial and generated ships. Running it again resumes."""

import argparse
from dataclasses import replace
from pathlib import Path

from corpus import DATA
from install import install
from overhead import generated, measure

import masthead
from masthead.cli.train import say_progress
from masthead.scene import Dataset, LabelledPicture
from masthead.training.recipes.lookout import Aerial


def as_ships(dataset: Dataset, source: str, weight: float) -> list[LabelledPicture]:
    ships = dataset.as_one_class("ship", of=set(dataset.classes) - {"harbor"})
    return [replace(picture, source=source, weight=weight) for picture in ships.pictures]


def gather() -> Dataset:
    pictures = [
        *as_ships(masthead.read_dataset(DATA / "rotated/ssdd/train"), "ssdd", 2.4),
        *as_ships(masthead.read_dataset(DATA / "rotated/optical"), "optical", 0.6),
        *as_ships(generated("trained"), "generated", 0.7),
    ]
    return Dataset("overhead ships", ("ship",), tuple(pictures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("runs/aerial"))
    parser.add_argument("--minutes", type=float, default=60)
    options = parser.parse_args()
    corpus = gather()
    recipe = Aerial(fine_tuning_rate=5e-3)  # of `lookout`, little but the first filters is of use from above
    trained = masthead.train(
        corpus,
        options.work / "run",
        minutes=options.minutes,
        recipe=recipe,
        start="lookout",
        report=say_progress,
    )
    install(trained.model, corpus, measure)
