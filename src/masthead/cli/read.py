"""masthead read"""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, print_table, say


def read(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", readable=False, help="Pictures, folders or videos.")
    ],
    alphabet: Annotated[str | None, typer.Option(help="The only characters to read, such as A-Z0-9.")] = None,
    pattern: Annotated[
        str | None, typer.Option(help=r"A regular expression for a whole name, such as '[A-Z]\d{3}'.")
    ] = None,
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The only names to read, one on each line.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of that file, if not UTF-8: gbk, utf-16...")] = None,
    min_score: Annotated[
        float | None, typer.Option(help="Above 0, up to 1. Below it, no name is given.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="A detector of ships and characters, to read in one pass instead.")
    ] = None,
    out: options.AnnotatedOut = None,
    as_json: options.JsonLines = False,
    runtime: options.Runtime = "auto",
) -> None:
    """Read hull numbers and ship names, Latin and Chinese."""
    from masthead.hull.reader import Reader
    from masthead.hull.roll_call import RollCall
    from masthead.hull.rules import read_names

    names = read_names(known, encoding) if known else None
    reader = Reader(
        alphabet=alphabet, pattern=pattern, known=names, min_score=min_score, model=model, runtime=runtime
    )
    out, fail = out or (None if as_json else options.DEFAULT_OUT), Failures()
    call = RollCall(paths, reader, out, fail)
    with Progress(call.expected_frames(), "frames") as progress, closing(call.run()) as records:
        for record in records:
            if as_json:
                print(json.dumps(record), flush=True)
            progress.advance(note=Path(record["source"]).name)
    if call.names and not as_json:
        rows = [
            (source, ", ".join(f"{r.text} ({r.score:.2f})" for r in readings) or "no name")
            for source, readings in call.likeliest().items()
        ]
        print_table(["source", "read, likeliest first"], rows, text_columns=2)
        say(f"Annotated copies and their JSON are in {out}")
    if fail.count:
        raise typer.Exit(1)
