"""masthead run"""

import json
import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, print_table, say

_MAX_ROWS = 40


def run(
    source: Annotated[
        Path, typer.Argument(metavar="RIG.toml|VIDEO", readable=False, help="A rig file, or a bare video.")
    ],
    out: Annotated[Path, typer.Option(metavar="VOYAGE", help="A folder that holds no voyage yet.")],
    nav: options.Nav = None,
    start: options.Start = None,
    hfov: options.Hfov = None,
    height: options.Height = None,
    position: options.Position = None,
    heading: options.Heading = None,
    annotate: Annotated[
        bool, typer.Option("--annotate", help="Also write each camera's video with its tracks.")
    ] = False,
    fast: options.Fast = False,
    min_score: options.MinScore = None,
    model: options.Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each frame.")] = False,
    runtime: options.Runtime = "auto",
) -> None:
    """Track, place and name what a recorded voyage saw, raise its alarms, and log it."""
    from masthead.detection.detector import Detector
    from masthead.rig.bare import parse_place
    from masthead.voyage.folder import log_voyage
    from masthead.voyage.log import FILE
    from masthead.voyage.recording import Recording

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    fail, detector = Failures(), Detector(model, fast=fast, min_score=min_score, runtime=runtime)
    recording = Recording(
        source,
        nav,
        start,
        hfov_deg=hfov,
        height_m=height,
        position=parse_place(position),
        heading_deg=heading,
        detector=detector,
        on_error=fail,
    )
    with (
        Progress(recording.expected_frames, "frames") as progress,
        closing(log_voyage(recording, out, annotate)) as moments,
    ):
        for moment in moments:
            if as_json:
                print(json.dumps(moment.record()), flush=True)
            progress.advance()
    if not as_json and (out / FILE).exists():
        _summarise(out)
    if fail.count:
        raise typer.Exit(1)


def _summarise(out: Path) -> None:
    from masthead.voyage.log import open_voyage

    def row(track: dict[str, Any]) -> list[object]:
        ais = track["mmsi"] or ("none" if track["has_ais"] == 0 else "")
        numbers = (track[key] for key in ("first_s", "last_s", "relative_bearing_deg", "nearest_m"))
        return [
            track["track"],
            track["kind"] or track["label"],
            track["name"] or "",
            ais,
            *("" if n is None else f"{n:.0f}" for n in numbers),
        ]

    with open_voyage(out) as voyage:
        tracks, alerts = voyage.tracks(), voyage.alerts()
    longest = sorted(tracks, key=lambda track: track["first_s"] - track["last_s"])[:_MAX_ROWS]
    headings = ["track", "what", "name", "AIS", "from, s", "to, s", "last bearing from the bow", "nearest, m"]
    print_table(headings, map(row, sorted(longest, key=lambda track: track["track"])), text_columns=4)
    if alerts:
        print_table(
            ["at, s", "alert"],
            [(f"{each['began_s']:.0f}", each["message"]) for each in alerts[:_MAX_ROWS]],
            2,
        )
    say(f"Logged {len(tracks)} tracks and {len(alerts)} alerts in {out}")
