"""Makes the built-in weights from the public data. `weights/build` runs it; running it again resumes."""

import sys
from pathlib import Path

import numpy as np
import onnx
from corpus import CREDITS, write_video_frames
from fit import fit, parse_options

import masthead
from masthead.detection.models import BUILT_IN_FLOAT, BUILT_IN_INT8
from masthead.scene import Dataset
from masthead.training.augment.store import Store
from masthead.training.model_file import write_model
from masthead.training.quantize import quantize
from masthead.training.recipes import RECIPES

sys.path.append(str(Path(__file__).resolve().parents[1] / "benchmarks"))
from accuracy import measure


def install(model: Path, corpus: Dataset) -> None:
    """Put the model into the package in float and in INT8, each with its credits and its own scores."""
    card = masthead.Detector(model).card
    card = card.model_copy(update={"provenance": card.provenance | {"credits": CREDITS}})
    canvases, rng = RECIPES["lookout"].canvases(corpus, Store(corpus, 0)), np.random.default_rng(0)
    int8 = quantize(model, [canvases.draw(rng).image for _ in range(48)])
    for graph, path in ((onnx.load(model), BUILT_IN_FLOAT), (int8, BUILT_IN_INT8)):
        write_model(graph, card, path)
        scores = {name: round(value, 3) for name, value in measure(path).items()}
        write_model(graph, card.model_copy(update={"scores": scores}), path)


def main() -> None:
    options = parse_options(__doc__)
    write_video_frames(options.data, options.work / "frames")
    install(fit(**vars(options)), masthead.read_dataset(options.work / "corpus.json"))


if __name__ == "__main__":
    main()
