"""masthead detect"""

import json
import signal
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, print_table, say

if TYPE_CHECKING:
    from masthead.survey import Survey

_MAX_ROWS = 40


def detect(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH...",
            readable=False,
            help="Pictures, folders, videos or rig files. With none, a simulated clip.",
        ),
    ] = None,
    fast: options.Fast = False,
    min_score: options.MinScore = None,
    model: options.Model = None,
    out: options.AnnotatedOut = None,
    as_json: options.JsonLines = False,
    runtime: options.Runtime = "auto",
) -> None:
    """Find vessels, buoys, people and debris."""
    from masthead.detection.detector import Detector
    from masthead.survey import Survey

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a stopped service keeps its frames too
    began = time.monotonic()
    detector = Detector(model, fast=fast, min_score=min_score, runtime=runtime)
    out = out or (None if as_json else options.DEFAULT_OUT)
    if not paths:
        from masthead.simulation.clip import write_clip

        paths = [write_clip((out or options.DEFAULT_OUT) / "simulated.mp4")]
        say(f"No file was given, so this looks at a simulated clip, {paths[0]}")

    fail = Failures()
    survey = Survey(paths, detector, out, fail)
    with Progress(survey.expected_frames(), "frames") as progress, closing(survey.run()) as records:
        for record in records:
            if as_json:
                print(json.dumps(record), flush=True)
            progress.advance(note=Path(record["source"]).name)
    if survey.tallies and not as_json:
        _summarise(survey, time.monotonic() - began)
    if fail.count:
        raise typer.Exit(1)


def _summarise(survey: Survey, seconds: float) -> None:
    rows = [
        (
            source,
            ", ".join(f"{n} {label}" for label, n in tally.most.most_common()) or "nothing",
            tally.frames,
        )
        for source, tally in survey.tallies.items()
    ]
    print_table(["source", "most in one frame", "frames"], rows[:_MAX_ROWS], text_columns=2)
    if len(rows) > _MAX_ROWS:
        print(f"and {len(rows) - _MAX_ROWS} more")
    say(f"Took {seconds:.1f} s. Annotated copies and their JSON are in {survey.out}")
