"""Makes the built-in weights from the public data. `weights/build` runs it; running it again resumes."""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
from box_teacher import label_pictures
from corpus import CREDITS, write_corpus, write_video_frames
from fit import add_budgets, fit
from water_teacher import label_water

import masthead
from masthead.detection.models import BUILT_IN_FLOAT, BUILT_IN_INT8
from masthead.scene import Dataset
from masthead.training.augment.canvas import Canvases
from masthead.training.augment.store import Store
from masthead.training.model_file import write_model
from masthead.training.quantize import quantize
from masthead.training.recipe import Recipe

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "benchmarks"))
from accuracy import measure  # noqa: E402
from common import DATA  # noqa: E402


def label_with_teachers(work: Path) -> None:
    """Leave corpus.json in `work`."""
    coco = json.loads((DATA / "boxes/train.json").read_text())
    boxes = defaultdict(list)
    for annotation in coco["annotations"]:
        boxes[annotation["image_id"]].append(annotation["bbox"])
    # Every scene gets a mask, and every other portrait.
    images = [
        image for image in coco["images"] if not image["source"].startswith("rf_") or image["id"] % 2 == 0
    ]
    pictures = {DATA / "boxes" / image["file_name"]: boxes[image["id"]] for image in images}
    with_masks, frames = sorted(DATA.glob("water/train/*.webp")), write_video_frames(DATA, work / "frames")
    label_water(with_masks[::6], pictures | {path: [] for path in frames}, work / "masks")
    without_boxes = with_masks + sorted(DATA.glob("unlabelled/*.webp")) + frames
    found = label_pictures(without_boxes, work / "teacher.jsonl")
    write_corpus(DATA, found, work / "masks", work / "corpus.json")


def install(model: Path, corpus: Dataset) -> None:
    """Put the model into the package in float and in INT8, each with its credits and its own scores."""
    card = masthead.Detector(model).card
    card = card.model_copy(update={"provenance": card.provenance | {"credits": CREDITS}})
    canvases, rng = Canvases(corpus, Recipe(), Store(corpus, 0)), np.random.default_rng(0)
    int8 = quantize(model, [canvases.draw(rng).image for _ in range(48)])
    for graph, path in ((onnx.load(model), BUILT_IN_FLOAT), (int8, BUILT_IN_INT8)):
        write_model(graph, card, path)
        scores = {name: round(value, 3) for name, value in measure(path).items()}
        write_model(graph, card.model_copy(update={"scores": scores}), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "runs" / "weights")
    add_budgets(parser)
    options = parser.parse_args()
    work = options.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "corpus.json").exists():
        label_with_teachers(work)
    model = fit(work, options.tutor_minutes, options.minutes)
    install(model, masthead.read_dataset(work / "corpus.json"))


if __name__ == "__main__":
    main()
