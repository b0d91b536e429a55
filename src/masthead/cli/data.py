"""masthead data check, convert, split, label and reviewed"""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, print_table, printable, say
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.datasets.check import Check
    from masthead.datasets.splits import Splits
    from masthead.scene import Dataset

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Check, convert, split and pre-label pictures."
)

_DEFAULT_SHEET = Path("masthead-out/contact-sheet.png")
_MAX_OF_A_KIND = 10
_DATA_HELP = "A COCO file, a YOLO data.yaml, or a folder of VOC, DOTA or `class x y w h theta` labels."

_Format = Literal["coco", "yolo", "voc", "dota", "theta"]
_Data = Annotated[Path, typer.Argument(metavar="DATA", help=_DATA_HELP)]
_Out = Annotated[Path, typer.Option(help="A new or empty folder, for copies of the pictures and the labels.")]
_Strict = Annotated[bool, typer.Option("--strict", help="Refuse if the format cannot hold everything.")]


@app.command()
def check(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help=_DATA_HELP)],
    sheet: Annotated[
        Path | None,
        typer.Option(help=f"The contact sheet, .png or .jpg: {_DEFAULT_SHEET}, or none with --json."),
    ] = None,
    encoding: options.Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding, as one JSON object.")] = False,
) -> None:
    """Find bad boxes, bad pictures and leaks between splits."""
    from masthead.datasets.check import Check
    from masthead.datasets.contact_sheet import write_contact_sheet

    if sheet and sheet.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"{sheet}: the sheet must be a .png or .jpg file")
    result = Check(data, encoding)
    with Progress(len(result.pictures), "pictures") as progress:
        result.examine(progress.advance)
    if as_json:
        print(json.dumps(result.record()))
    else:
        _print_check(result)
    sheet = sheet or (None if as_json else _DEFAULT_SHEET)
    if sheet and write_contact_sheet(sheet, result):
        say(f"The contact sheet is {sheet}")
    if result.faults:
        raise typer.Exit(1)


@app.command()
def convert(
    data: _Data,
    to: Annotated[_Format, typer.Option(help="The format to write.")],
    out: _Out,
    strict: _Strict = False,
    encoding: options.Encoding = None,
) -> None:
    """Write labelled pictures in another format."""
    _write(_read(data, out, encoding)[1], out, to, strict)


@app.command()
def split(
    data: _Data,
    out: _Out,
    val: Annotated[float, typer.Option(help="The share of the pictures for validation.")] = 0.2,
    test: Annotated[float, typer.Option(help="The share for testing. Training has the rest.")] = 0,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same splits.")] = 0,
    to: Annotated[_Format | None, typer.Option(help="The format to write. By default that of DATA.")] = None,
    strict: _Strict = False,
    encoding: options.Encoding = None,
) -> None:
    """Make new splits that keep groups and near-duplicates together."""
    from masthead.datasets.dealing import pooled, shares_of, split_dataset, untaught_classes

    shares = shares_of(val, test)
    format, splits = _read(data, out, encoding)
    if len(splits) > 1:
        say(f"{data}: its {', '.join(map(str, splits))} splits are pooled, and dealt out anew")
    dataset = pooled(splits)
    with Progress(len(dataset.pictures), "pictures") as progress:
        splits = split_dataset(dataset, shares, seed, progress.advance)
    _write(splits, out, to or format, strict)
    if lacking := untaught_classes(splits):
        say(f"No training picture has a box of {', '.join(lacking)}; another --seed may give one")


@app.command()
def label(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Pictures, or folders of them.")],
    out: _Out,
    to: Annotated[_Format, typer.Option(help="The format to write.")] = "coco",
    model: options.Model = None,
    min_score: options.MinScore = None,
    fast: options.Fast = False,
    runtime: options.Runtime = "auto",
) -> None:
    """Pre-label pictures with a model, marked as model-labelled."""
    from masthead.datasets.writing import refuse_used
    from masthead.detection.detector import Detector
    from masthead.detection.prelabel import find_pictures, prelabel

    refuse_used(out)
    fail = Failures()
    pictures = find_pictures(paths, fail)
    detector = Detector(model, fast=fast, min_score=min_score, runtime=runtime)
    with Progress(len(pictures), "pictures") as progress:
        dataset = prelabel(pictures, detector, model.name if model else "masthead", fail, progress.advance)
    if not dataset.pictures:
        raise InputError(f"{', '.join(map(str, paths))}: no pictures to label")
    _write({None: dataset}, out, to, strict=False)
    say(f"They are marked as {dataset.name}. Correct them before training on them.")
    if fail.count:
        raise typer.Exit(1)


def _read(data: Path, out: Path, encoding: str | None) -> tuple[_Format, Splits]:
    from masthead.datasets import read_splits
    from masthead.datasets.writing import refuse_used

    refuse_used(out, data)
    format, splits = read_splits(data, encoding)
    for name, dataset in splits.items():
        _say_counts(_titled(data, name), dataset.notes)
    return format, splits


def _write(splits: Splits, out: Path, format: _Format, strict: bool) -> None:
    from masthead.datasets import write_dataset

    _say_counts(f"In {format}", write_dataset(splits, out, format, strict))
    _print_counts(splits.keys(), splits.values())
    say(f"The pictures and their labels are in {out}")


@app.command()
def reviewed(
    voyages: Annotated[list[Path], typer.Argument(metavar="VOYAGE...", help="Or folders that hold them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="As for `report`.")] = None,
) -> None:
    """Write the findings that an inspector has judged as COCO labels."""
    from masthead.inspection.labels import export_labels
    from masthead.inspection.rules import read_rules

    say(f"Wrote {export_labels(voyages, out, read_rules(rules))} pictures to {out}")


def _print_check(result: Check) -> None:
    titles = [_titled(part.data, part.split) for part in result.parts]
    for title, part in zip(titles, result.parts, strict=True):
        _say_counts(title, part.dataset.notes)
    if result.parts:
        _print_counts(titles, [part.dataset for part in result.parts])
        alike = result.near_duplicates
        print(f"\nNear-duplicates: {sum(map(len, alike))} pictures; groups of them: {len(alike)}")
    for kind, of_kind in groupby(result.faults, lambda fault: fault.kind):
        faults = list(of_kind)
        print(f"\n{kind}: {len(faults)}")
        for fault in faults[:_MAX_OF_A_KIND]:
            print(f"  {printable(fault.message)}")
        if len(faults) > _MAX_OF_A_KIND:
            print(f"  and {len(faults) - _MAX_OF_A_KIND} more, which --json lists")
    if not result.faults:
        print("No faults found")


def _print_counts(titles: Iterable[str | None], datasets: Iterable[Dataset]) -> None:
    """A column for each dataset: its pictures, then its boxes of each class."""
    from masthead.datasets.check import count_boxes

    columns = [(len(dataset.pictures), count_boxes(dataset)) for dataset in datasets]
    names = dict.fromkeys(name for _, counts in columns for name in counts)
    rows = [[name, *(counts.get(name, "-") for _, counts in columns)] for name in names]
    print_table(
        ["", *(printable(title or "all") for title in titles)],
        [["pictures", *(pictures for pictures, _ in columns)], *rows],
    )


def _titled(data: Path, split: str | None) -> str:
    return f"{data} {split}" if split else str(data)


def _say_counts(title: str, counts: Counter[str]) -> None:
    for what, count in counts.items():
        say(f"{title}: {what}: {count}")
