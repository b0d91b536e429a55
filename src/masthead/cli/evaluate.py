"""masthead eval"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from masthead.cli import options
from masthead.cli.terminal import Progress, print_table, say, say_notes
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.detection.evaluation import Evaluation

_HEADINGS = ["class", "objects", "AP50", "AP", "small", "medium", "large", "P", "R", "F1", "false"]


def evaluate(
    data: options.Data,
    model: options.Model = None,
    fast: options.Fast = False,
    min_score: options.MinScore = None,
    split: Annotated[Literal["train", "val", "test"], typer.Option(help="Where DATA has splits.")] = "val",
    rename: Annotated[
        list[str] | None,
        typer.Option(
            metavar="THEIRS=OURS", help="Score a class of DATA as one of the model's. Repeat it for more."
        ),
    ] = None,
    encoding: options.Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as one JSON object.")] = False,
    runtime: options.Runtime = "auto",
) -> None:
    """Score a model on labelled pictures."""
    from masthead.datasets import read_dataset
    from masthead.detection import evaluation
    from masthead.detection.detector import Detector

    dataset = read_dataset(data, split, encoding)
    say_notes(dataset)
    names = dict(pair.rpartition("=")[::2] for pair in rename or ())
    if names.keys() - set(dataset.classes) or "" in names.values():
        raise InputError(f"--rename: expected THEIRS=OURS, with THEIRS among {', '.join(dataset.classes)}")
    detector = Detector(model, fast=fast, min_score=min_score, runtime=runtime)
    dataset = evaluation.named_as(dataset.renamed(names), detector.card.classes)
    with Progress(len(dataset.pictures), "pictures") as progress:
        result = evaluation.evaluate(dataset, detector, progress.advance)
    if unknown := [name for name in dataset.classes if name not in detector.card.classes]:
        say(f"The model has no class of these names, so they score 0: {', '.join(unknown)}")
    if as_json:
        fields = asdict(result)
        print(json.dumps(fields.pop("overall") | fields))
    else:
        print_evaluation(result)


def print_evaluation(result: Evaluation) -> None:
    def shown(value: float | None, scale: int = 100) -> str:
        return "-" if value is None else f"{scale * value:.1f}" if scale > 1 else f"{value:.2f}"

    rows = [
        [
            name,
            s.objects,
            *map(shown, [s.ap50, s.ap, *s.ap50_by_size.values(), s.precision, s.recall, s.f1]),
            shown(s.false_alarms_per_picture, scale=1),
        ]
        for name, s in [*result.classes.items(), ("all", result.overall)]
    ]
    print_table(_HEADINGS, rows)
    print(f"\n{result.pictures} pictures. Sizes are AP50. Precision, recall, F1 and false alarms")
    print(f"a picture are of boxes that score {result.min_score:g} or more.")
    overall = result.overall
    if overall.centre_error_px is not None:
        print(f"Centre error: {overall.centre_error_px:.1f} px, the mean over hits")
    if overall.heading_error_deg is not None:
        print(
            f"Heading error{' of the keel, either end' if overall.bows_right is None else ''}:"
            f" {overall.heading_error_deg:.1f} degrees, the median over hits;"
            f" {shown(overall.heading_within_15_deg)}% are within 15"
        )
    if overall.bows_right is not None:
        print(f"Bow told from stern: {shown(overall.bows_right)}% of hits")
    if result.water_iou is not None:
        print(f"Water IoU: {result.water_iou:.3f}")
