"""masthead model info | export | compress | explain"""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from masthead.cli import options
from masthead.cli.terminal import complain, print_table, say, say_notes
from masthead.cli.train import say_progress
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.networks.tucker import Ranks

app = typer.Typer(
    no_args_is_help=True, help="Describe, export, compress or explain a model.", rich_markup_mode=None
)
_TELLING = 20
Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A model.onnx, or `lookout` or `aerial`.")]
OutFile = Annotated[Path, typer.Option(help="The .onnx file to write. It must not exist.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@app.command()
def info(model: Model = Path("lookout"), as_json: Json = False) -> None:
    """What a model finds, how it was made and how it scored."""
    from masthead.detection.facts import facts_of, outline

    facts = facts_of(model)
    if as_json:
        print(json.dumps(facts))
    else:
        print_table(["model", str(model)], outline(facts).items(), text_columns=2)


@app.command()
def export(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model, or a run's folder, finished or not.")
    ],
    out: OutFile,
    opset: Annotated[int, typer.Option(help="Of ONNX, from 16 to 19.")] = 17,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Fix the input's size, such as 640x384.")
    ] = None,
) -> None:
    """Write a model at another opset or for one input size."""
    options.require_train_extra()
    from masthead.training import exporting

    sides = re.fullmatch(r"(\d{1,6})\s*[xX\u00d7,]\s*(\d{1,6})", size.strip()) if size else None
    if size and not sides:
        raise InputError(f"--size: expected a width and a height, such as 640x384, not {size!r}")
    exporting.export(model, out, opset, (int(sides[1]), int(sides[2])) if sides else None)
    say(f"The model is {out}")


@app.command()
def compress(
    model: Model,
    data: options.Data,
    out: OutFile,
    tucker: Annotated[bool, typer.Option("--tucker", help="Decompose the backbone, and fine-tune.")] = False,
    int8: Annotated[bool, typer.Option("--int8", help="Quantise. The default, without --tucker.")] = False,
    keep: Annotated[
        float | None, typer.Option(help="The share of the backbone that --tucker leaves: 0.5 by default.")
    ] = None,
    rank: Annotated[
        list[str] | None,
        typer.Option(metavar="LAYER=IN,OUT", help="Choose the ranks yourself. Repeat it for more."),
    ] = None,
    minutes: Annotated[float, typer.Option(help="Of fine-tuning after --tucker.")] = 10,
    val: Annotated[
        Path | None, typer.Option(help="Pictures to judge by. By default DATA's own split.")
    ] = None,
    max_loss: Annotated[float, typer.Option(help="In points of AP50. Past it, nothing is written.")] = 2.0,
    encoding: options.Encoding = None,
    as_json: Json = False,
) -> None:
    """Shrink a model by Tucker decomposition, INT8 or both."""
    options.require_train_extra()
    from masthead.datasets import read_dataset, read_validation
    from masthead.training import compress as shrinking

    dataset = read_dataset(data, "train", encoding)
    say_notes(dataset)
    plan = shrinking.Tucker(0.5 if keep is None else keep, _parse_ranks(rank or []), minutes)
    tucker = tucker or keep is not None or bool(rank)
    say("Scoring the model, shrinking it, and scoring it again. Many pictures take some minutes")
    before, after = shrinking.compress(
        model,
        dataset,
        out,
        tucker=plan if tucker else None,
        int8=int8 or not tucker,
        validation=read_dataset(val, "val", encoding) if val else read_validation(data, encoding),
        max_loss=max_loss,
        report=say_progress,
    )
    say(f"Judged by {', '.join(f'{count} {name}' for name, count in before.objects.items())}")
    if min(before.objects.values()) < _TELLING:
        say(f"A class with under {_TELLING} objects could lose much and not show it; give more with --val")
    if 100 * before.ap50 <= min(max_loss, 5):
        say("The model finds almost nothing in these pictures, so they cannot show what it lost")
    summaries = {"before": before, "after": after}
    if as_json:
        print(
            json.dumps(
                {when: asdict(s) | {"backbone": s.backbone._asdict()} for when, s in summaries.items()}
            )
        )
    else:
        rows = [
            (when, f"{100 * s.ap50:.1f}", *(f"{count:,}" for count in (*s.backbone, s.file_bytes)))
            for when, s in summaries.items()
        ]
        print_table(["", "AP50", "backbone parameters", "backbone operations", "bytes"], rows)
    say(f"The model is {out}")


@app.command()
def explain(
    model: Model,
    pictures: Annotated[list[Path], typer.Argument(metavar="PICTURE...")],
    out: Annotated[Path, typer.Option(help="The folder for the maps.")] = Path("masthead-out/explained"),
    label: Annotated[
        str | None, typer.Option("--class", help="The class to explain. By default any.")
    ] = None,
) -> None:
    """Draw class activation maps: where the model finds its evidence."""
    options.require_train_extra()
    from masthead.training.explain import Explainer, write_maps

    failures: list[InputError] = []
    write_maps(Explainer(model, label), pictures, out, on_error=failures.append)
    for error in failures:
        complain(str(error))
    if len(failures) < len(pictures):
        say(f"The maps are in {out}")
    if failures:
        raise typer.Exit(1)


def _parse_ranks(texts: list[str]) -> Ranks:
    matches = {text: re.fullmatch(r"(.+)=(\d{1,6}),(\d{1,6})", text.replace(" ", "")) for text in texts}
    if wrong := [text for text, match in matches.items() if not match]:
        raise InputError(f"--rank: expected LAYER=IN,OUT, not {wrong[0]!r}")
    return {match[1]: (int(match[2]), int(match[3])) for match in matches.values() if match}
