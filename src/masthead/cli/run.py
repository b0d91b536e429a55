"""masthead run"""

import json
import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, Unwaiting, print_table, say
from masthead.cli.wiring import geojson_of, on_being_stopped, voyage_for, with_news

_MAX_ROWS = 40


def run(
    sources: options.Source,
    out: Annotated[Path, typer.Option(metavar="VOYAGE", help="A folder that holds no voyage yet.")],
    nav: options.Navs = None,
    start: options.Start = None,
    mission: options.Mission = None,
    craft: options.Craft = None,
    hfov: options.Hfov = None,
    height: options.Height = None,
    position: options.Position = None,
    heading: options.Heading = None,
    nmea_out: options.NmeaOut = None,
    target_numbers: Annotated[
        tuple[int, int] | None, typer.Option(metavar="FIRST LAST", help="For the plotter: 50 99 by default.")
    ] = None,
    mavlink_out: options.MavlinkOut = None,
    signalk_out: options.SignalkOut = None,
    mcap: Annotated[bool, typer.Option("--mcap", help="Also write ROS 2 messages, to voyage.mcap.")] = False,
    follow: Annotated[
        str | None, typer.Option(metavar="radar:N|track:N", help="What the rig's pod is to look at.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(min=0.1, help="Live: stop after so long.")] = None,
    dated: Annotated[
        bool, typer.Option("--dated", help="Log into a new folder within --out, named by the time.")
    ] = False,
    max_disk: options.MaxDisk = None,
    annotate: Annotated[
        bool, typer.Option("--annotate", help="Also write each camera's video with its tracks.")
    ] = False,
    fast: options.Fast = False,
    min_score: options.MinScore = None,
    model: options.Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each frame.")] = False,
    runtime: options.Runtime = "auto",
) -> None:
    """Track, place and name what a voyage sees, live or on record; raise its alarms, and log it."""
    from masthead.detection.detector import Detector
    from masthead.voyage.folder import dated_folder, log_voyage
    from masthead.voyage.live import Live
    from masthead.voyage.log import FILE

    on_being_stopped(signal.default_int_handler)
    waterway, fail = geojson_of(mission), Failures()
    outputs = {"plotter": nmea_out, "autopilot": mavlink_out, "signalk": signalk_out}
    voyage = voyage_for(
        sources[0],
        nav,
        start,
        (hfov, height, position, heading),
        {**outputs, "target_numbers": target_numbers, "mcap": mcap},
        Detector(model, fast=fast, min_score=min_score, runtime=runtime),
        fail,
        follow,
        seconds,
    )
    out = dated_folder(out) if dated else out
    moments = log_voyage(voyage, out, annotate, max_disk and 1e9 * max_disk, waterway, craft)
    if isinstance(voyage, Live):
        on_being_stopped(lambda *_: voyage.stop())
        with closing(Unwaiting(voyage.stop)) as stdout, closing(moments):
            for moment in with_news(moments, ""):
                if as_json:
                    stdout.print(json.dumps(moment.record()))
    else:
        with Progress(voyage.expected_frames, "frames") as progress, closing(moments):
            for moment in with_news(moments, ("-down", "-full")):
                if as_json:
                    print(json.dumps(moment.record()), flush=True)
                progress.advance()
    if not as_json and (out / FILE).exists():
        _summarise(out)
    if fail.count:
        raise typer.Exit(1)


def _summarise(out: Path) -> None:
    from masthead.voyage.logged import open_voyage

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
