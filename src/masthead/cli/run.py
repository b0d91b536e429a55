"""masthead run"""

import json
import math
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, Unwaiting, print_table, say
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.scene.voyage import Alert, Moment

_MAX_ROWS = 40


def run(
    sources: options.Source,
    out: Annotated[Path, typer.Option(metavar="VOYAGE", help="A folder that holds no voyage yet.")],
    nav: options.Navs = None,
    start: options.Start = None,
    mission: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The waterway as GeoJSON, kept for `report`.")
    ] = None,
    craft: Annotated[
        str | None, typer.Option(metavar="NAME", help="The patrol's craft, for `report`.")
    ] = None,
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
    max_disk: Annotated[
        float | None,
        typer.Option(
            metavar="GB", min=0.01, help="Keep the voyage's folder under this, dropping the oldest."
        ),
    ] = None,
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
    from masthead.rig.bare import links_for, parse_place, rig_for
    from masthead.voyage.folder import dated_folder, log_voyage
    from masthead.voyage.live import Live
    from masthead.voyage.log import FILE
    from masthead.voyage.recording import Recording

    _on_being_stopped(signal.default_int_handler)
    rig, guessed = rig_for(source := sources[0], hfov, height, place := parse_place(position), heading)
    links = links_for(
        rig,
        nav,
        plotter=nmea_out,
        target_numbers=target_numbers,
        autopilot=mavlink_out,
        signalk=signalk_out,
        mcap=mcap,
    )
    waterway = _geojson_of(mission) if mission else None
    fail, detector = Failures(), Detector(model, fast=fast, min_score=min_score, runtime=runtime)
    out, cap = dated_folder(out) if dated else out, max_disk and 1e9 * max_disk
    if rig.is_live:
        if start:
            raise InputError("--start is for a recording; a live voyage goes by this computer's clock")
        is_bare = rig.cameras[0].source == source
        live = Live(
            rig,
            links,
            detector=detector,
            guessed=guessed,
            follow=follow,
            seconds=seconds or math.inf,
            must_see=is_bare,
        )
        _on_being_stopped(lambda *_: live.stop())
        with closing(Unwaiting(live.stop)) as stdout:
            for moment in _with_news(log_voyage(live, out, annotate, cap, waterway, craft), ""):
                if as_json:
                    stdout.print(json.dumps(moment.record()))
    else:
        if follow or seconds:
            raise InputError("--follow and --seconds are for live cameras")
        if rig.links:
            say("A recording is not sent to the rig's links; name any that you want, as with --nmea-out")
        recording = Recording(
            source,
            nav[0] if nav else None,
            start,
            hfov_deg=hfov,
            height_m=height,
            position=place,
            heading_deg=heading,
            detector=detector,
            on_error=fail,
            links=links,
        )
        with (
            Progress(recording.expected_frames, "frames") as progress,
            closing(log_voyage(recording, out, annotate, cap, waterway, craft)) as moments,
        ):
            for moment in _with_news(moments, ("-down", "-full")):
                if as_json:
                    print(json.dumps(moment.record()), flush=True)
                progress.advance()
    if not as_json and (out / FILE).exists():
        _summarise(out)
    if fail.count:
        raise typer.Exit(1)


def _geojson_of(mission: Path) -> dict[str, Any]:
    from masthead.inspection.mission import read_mission

    return read_mission(mission).geojson()


def _on_being_stopped(handler: Callable[..., object]) -> None:
    """By Ctrl-C, by systemd, or by a terminal that closes, unless under nohup."""
    for each in signal.Signals:
        if each.name in ("SIGINT", "SIGTERM") or (
            each.name == "SIGHUP" and signal.getsignal(each) != signal.SIG_IGN
        ):
            signal.signal(each, handler)


def _with_news(moments: Iterable[Moment], endings: str | tuple[str, ...]) -> Iterator[Moment]:
    """Says each alert as it is raised, if its kind ends so."""
    standing: list[Alert] = []
    for moment in moments:
        for alert in moment.alerts:
            if alert not in standing and alert.kind.endswith(endings):
                say(alert.message)
        standing = moment.alerts
        yield moment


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
