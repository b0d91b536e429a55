"""masthead calibrate"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, print_table, say
from masthead.errors import InputError


def calibrate(
    source: Annotated[
        Path,
        typer.Argument(metavar="RIG.toml|VIDEO|PICTURE", readable=False, help="A rig file, or one camera's."),
    ],
    out: Annotated[
        Path,
        typer.Option(metavar="RIG.toml", help="The rig file to write, with a picture of each fit beside it."),
    ],
    sightings: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Ships' lat, lon, x and y. Without it, the horizon is used."),
    ] = None,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to calibrate. By default all.")
    ] = None,
    nav: options.Nav = None,
    start: options.Start = None,
    hfov: options.Hfov = None,
    height: options.Height = None,
    position: options.Position = None,
    heading: options.Heading = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of the sightings, if not UTF-8: gbk, utf-16...")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over the rig file and pictures, if they exist.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each camera.")] = False,
) -> None:
    """Find a camera's mount from the horizon, or from ships whose AIS gave their place."""
    from masthead.calibration.files import calibrate_files
    from masthead.rig.bare import parse_place, rig_for

    place, fail = parse_place(position), Failures()
    rig, is_guessed = rig_for(
        source, hfov, height, place, 0 if heading is None and place and sightings else heading
    )
    if is_guessed:
        raise InputError("calibrating needs the camera's field of view: give --hfov")
    records = calibrate_files(
        rig,
        out,
        fail,
        camera=camera,
        sightings=sightings,
        encoding=encoding,
        nav=nav,
        start=start,
        replace=replace,
    )
    if as_json:
        print(*map(json.dumps, records), sep="\n", end="\n" * bool(records))
    elif records:
        _summarise(records, out)
    if fail.count:
        raise typer.Exit(1)


def _summarise(records: list[dict[str, Any]], out: Path) -> None:
    keys = ["yaw_deg", "pitch_deg", "roll_deg", "median_miss_deg"]
    rows = [[record["name"], *(f"{record[key]:.2f}" for key in keys), record["used"]] for record in records]
    print_table(["camera", "yaw", "pitch", "roll", "median miss", "used"], rows)
    for record in records:
        if record["outliers"]:
            say(f"Left out the sightings on lines {', '.join(map(str, record['outliers']))}")
    say(f"Wrote {out}; the fit is drawn in {', '.join(record['picture'] for record in records)}")
