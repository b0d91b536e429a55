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


def mostly_real(corpus: Dataset) -> Dataset:
    """To finish on: a faint generated infrared ship looks like a radar's ghost, which is no ship."""

    def share(picture: LabelledPicture) -> float:
        return {"ssdd": 2.2, "optical": 1.5}.get(
            picture.source, 0.2 if "infrared" in picture.path.name else 1
        )

    return replace(corpus, pictures=tuple(replace(p, weight=p.weight * share(p)) for p in corpus.pictures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("runs/aerial"))
    parser.add_argument("--minutes", type=float, default=40)
    options = parser.parse_args()
    corpus, model = gather(), None
    radar = replace(
        corpus, pictures=tuple(picture for picture in corpus.pictures if picture.source == "ssdd")
    )
    stages = [
        ("radar", radar, 0.54, 5e-3),
        ("run", corpus, 0.35, 4e-3),
        ("finish", mostly_real(corpus), 0.11, 2e-3),
    ]
    for name, data, share, rate in stages:
        model = masthead.train(
            data,
            options.work / name,
            minutes=share * options.minutes,
            recipe=Aerial(fine_tuning_rate=rate),
            start=model,
            report=say_progress,
        ).model
    install(model, corpus, measure)
