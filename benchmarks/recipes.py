"""Trains each recipe beside its baseline and our own network, and writes docs/results.md.

Every run starts from random weights and has one core for the same minutes. Running it again resumes.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from accuracy import CLOSE_UPS, FIELD, scores_on
from common import DATA, ROOT, WORK
from overhead import generated, scores_on_generated

import masthead
from masthead.overlap import usable_cores
from masthead.training.recipes import RECIPES

NOISE = 3  # points of AP50 that sets of this size, and one seed, cannot tell from chance
PAPERS = {
    "hull-yolo": "mAP 55.1 to 69.3, on hull numbers",
    "se-yolo": "F1 up 5.8 on YOLOv5",
    "ds-yolo": "mAP50 95.7, up 1 on YOLOv5s",
    "ultraws": "mAP 84.5 on WSODD, up 7.5 by three ideas",
    "rotated-ssd": "92.4% found; centre error 4.5 px",
}


class Run(NamedTuple):
    data: str
    recipe: str
    variant: str = ""  # "baseline", or "visible only"


TABLES = {
    "boxes": """From the water

Trained on `boxes/train.json`. The mean is over eight validation sets: the five of field AP50, and the three
named. A narrow YOLO's 320 px canvas never shows it the whole of a ship that fills a portrait.""",
    "ssdd": "Radar: SSDD\n\nTrained on half of its training set. Boxes are rotated.",
    "generated": """Generated ships (simulated)

Trained on eight types, and scored on shapes not trained on: as ships of any type, and by type. The ideas'
column is for mixed against visible-only training.""",
}
RUNS = [
    Run("boxes", "lookout"),
    *(Run("boxes", name, variant) for name in list(PAPERS)[:4] for variant in ("", "baseline")),
    Run("ssdd", "aerial"),
    *(Run("ssdd", "rotated-ssd", variant) for variant in ("", "baseline")),
    Run("generated", "aerial"),
    *(Run("generated", "rotated-ssd", variant) for variant in ("", "visible only")),
]


def train(run: Run, minutes: float) -> Path:
    torch.set_num_threads(1)
    recipe, out = RECIPES[run.recipe], WORK / f"recipes-{minutes:g}" / " ".join(run).strip()
    paths = {"boxes": DATA / "boxes/train.json", "ssdd": DATA / "rotated/ssdd"}
    dataset = masthead.read_dataset(paths[run.data]) if run.data in paths else generated("trained")
    if run.variant == "baseline":
        recipe = recipe.without(recipe.ideas)
    if run.variant == "visible only":
        recipe = recipe.without(["mixed_spectra"])
        dataset = replace(dataset, pictures=tuple(p for p in dataset.pictures if "visible" in p.path.name))
    return masthead.train(
        dataset, out, minutes=minutes, recipe=recipe, start=None, clock=time.process_time
    ).model


def score(data: str, detector: masthead.Detector) -> dict[str, float]:
    """In percent. The first is the one that is judged."""
    if data == "boxes":
        labels = dict.fromkeys(FIELD, "vessel") | CLOSE_UPS
        sets = {name: 100 * scores_on(name, label, detector).ap50 for name, label in labels.items()}
        field = np.mean([sets[name] for name in FIELD])
        return {
            "mean": np.mean(list(sets.values())),
            "field": field,
            **{name: sets[name] for name in CLOSE_UPS},
        }
    if data == "ssdd":
        test = masthead.read_dataset(DATA / "rotated/ssdd", "test")
        return {"test set": 100 * masthead.evaluate(test, detector).overall.ap50}
    return {
        f"{light}{', by type' * by_type}": 100 * scores_on_generated(detector, light, by_type).ap50
        for by_type in (False, True)
        for light in ("infrared", "visible")
    }


def milliseconds(detector: masthead.Detector) -> float:
    side = round(640 / detector.card.max_scale), round(384 / detector.card.max_scale)
    image, times = np.full((*side[::-1], 3), 90, np.uint8), []
    for _ in range(40):
        began = time.perf_counter()
        detector(image)
        times.append(1000 * (time.perf_counter() - began))
    return float(np.median(times[10:]))


def table(data: str, models: dict[Run, Path]) -> str:
    detectors = {
        run: masthead.Detector(model, fast=True) for run, model in models.items() if run.data == data
    }
    scores = {run: score(data, detector) for run, detector in detectors.items()}
    columns = list(next(iter(scores.values())))
    rows = [["recipe", *columns, "parameters", "ms", "canvases", "its ideas", "the paper"]]
    rows.append(["---"] * len(rows[0]))
    for run, detector in detectors.items():
        rivals = [
            other for other in scores if other.recipe == run.recipe and other.variant and not run.variant
        ]
        gains = [scores[run][columns[0]] - scores[other][columns[0]] for other in rivals]
        verdicts = [
            f"{gain:+.1f}: {'within noise' if abs(gain) < NOISE else 'help' if gain > 0 else 'hurt'}"
            for gain in gains
        ]
        rows.append(
            [
                f"`{run.recipe}` {run.variant}".strip(),
                *(f"{value:.1f}" for value in scores[run].values()),
                f"{detector.card.parameters / 1e6:.2f} M",
                f"{milliseconds(detector):.1f}",
                f"{detector.card.provenance['canvases']:,}",
                "".join(verdicts),
                "" if run.variant else PAPERS.get(run.recipe, ""),
            ]
        )
    return f"## {TABLES[data]}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of each run")
    parser.add_argument("--out", type=Path, default=ROOT / "docs/results.md")
    options = parser.parse_args()
    generated("trained")  # before several processes want it
    with ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn")) as pool:
        models = dict(zip(RUNS, pool.map(partial(train, minutes=options.minutes), RUNS), strict=True))
    method = f"""# Results

From `python benchmarks/recipes.py --minutes {options.minutes:g}`. Each recipe is narrow, starts from random
weights, and gets that much time of one core ({torch.cpu.get_capabilities()["cpu_name"]}). Each makes one
pass, in float; `ms` is for a 640x384 input on {usable_cores()} cores. Scores are AP50 in percent, and the
first is judged. A slower idea sees fewer canvases in the same time. Each ran once, and a gain under {NOISE}
points counts as noise. The papers trained far longer, on other data: their figures are context.
[Recipes](recipes.md#comparing-them) says what follows from this.
"""
    options.out.write_text("\n".join([method, *(table(data, models) for data in TABLES)]))


if __name__ == "__main__":
    main()
