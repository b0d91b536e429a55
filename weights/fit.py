"""Labels the corpus and trains the built-in network, with a tutor if asked. Running it again resumes."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from box_teacher import label_pictures
from corpus import DATA, write_corpus, write_video_frames
from learning import learn
from safetensors.torch import load_file, save_file
from tutor import TutorRecipe
from water_teacher import label_water

import masthead
from masthead.cli.train import say_progress
from masthead.networks.skeleton import Network
from masthead.scene import Dataset

WORK = Path("runs/weights")


def parse_options(description: str) -> argparse.Namespace:
    """By default, as long as the built-in weights need on two cores. A tutor is too slow without a GPU."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--tutor-minutes", type=float, default=0)
    parser.add_argument("--minutes", type=float, default=115)
    return parser.parse_args()


def label_with_teachers(data: Path, work: Path) -> None:
    """Leave corpus.json in `work`."""
    coco = json.loads((data / "boxes/train.json").read_text())
    boxes = defaultdict(list)
    for annotation in coco["annotations"]:
        boxes[annotation["image_id"]].append(annotation["bbox"])
    # Every scene gets a mask, and every other portrait.
    images = [
        image for image in coco["images"] if not image["source"].startswith("rf_") or image["id"] % 2 == 0
    ]
    pictures = {data / "boxes" / image["file_name"]: boxes[image["id"]] for image in images}
    with_masks, frames = sorted(data.glob("water/train/*.webp")), sorted(work.glob("frames/*.webp"))
    label_water(with_masks[::6], pictures | {path: [] for path in frames}, work / "masks")
    without_boxes = with_masks + sorted(data.glob("unlabelled/*.webp")) + frames
    found = label_pictures(without_boxes, work / "teacher.jsonl")
    write_corpus(data, found, work / "masks", work / "corpus.json")


def labelled_corpus(data: Path, work: Path) -> Path:
    if not (work / "corpus.json").exists():
        write_video_frames(data, work / "frames")
        label_with_teachers(data.absolute(), work.absolute())
    return work / "corpus.json"


def fit_tutor(corpus: Dataset, work: Path, minutes: float) -> Network:
    recipe, weights = TutorRecipe(), work / "tutor.safetensors"
    tutor = recipe.network(len(corpus.classes))
    if not weights.exists():
        learn(tutor, recipe, corpus, minutes, work / "tutor-checkpoint.safetensors", seed=1)
        average = tutor.state_dict()
        save_file(
            {key: value.half() if value.ndim == 4 else value for key, value in average.items()}, weights
        )
    tutor.load_state_dict(load_file(weights))
    return tutor


def fit(data: Path, work: Path, tutor_minutes: float, minutes: float) -> Path:
    corpus = masthead.read_dataset(labelled_corpus(data, work))
    tutor = fit_tutor(corpus, work, tutor_minutes) if tutor_minutes else None
    return masthead.train(
        corpus, work / "run", minutes=minutes, start=None, teacher=tutor, report=say_progress
    ).model


if __name__ == "__main__":
    print(fit(**vars(parse_options(__doc__))))
