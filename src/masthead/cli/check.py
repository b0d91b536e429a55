"""masthead check"""

import json
from pathlib import Path
from typing import Annotated

import typer

from masthead.cli import options
from masthead.cli.terminal import print_table, say
from masthead.errors import InputError


def check(
    sources: options.Source,
    out: Annotated[Path, typer.Option(help="The folder for each camera's picture.")] = options.DEFAULT_OUT
    / "check",
    nav: options.Navs = None,
    hfov: options.Hfov = None,
    height: options.Height = None,
    nmea_out: options.NmeaOut = None,
    mavlink_out: options.MavlinkOut = None,
    signalk_out: options.SignalkOut = None,
    seconds: Annotated[float, typer.Option(min=1, max=600, help="For how long to listen.")] = 4,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each part.")] = False,
) -> None:
    """Try a rig's cameras, instruments and links, and draw the horizon where its file expects it."""
    from masthead.calibration.checkup import check_rig
    from masthead.rig.bare import links_for, rig_for

    rig, _ = rig_for(sources[0], hfov, height)
    if not rig.is_live and (nav or nmea_out or mavlink_out or signalk_out):
        raise InputError("instruments and links are checked only with live cameras")
    links = links_for(rig, nav, plotter=nmea_out, autopilot=mavlink_out, signalk=signalk_out)
    findings = check_rig(rig, links, out, seconds)
    if as_json:
        for each in findings:
            print(
                json.dumps(
                    {"part": each.part, "ok": each.is_ok, "message": each.words, "picture": each.picture}
                )
            )
    else:
        print_table(
            ["part", "", "found"], [(f.part, "ok" if f.is_ok else "FAULT", f.words) for f in findings], 3
        )
        if any(finding.picture for finding in findings):
            say(f"The pictures, with the expected horizon dotted, are in {out}")
    if not all(finding.is_ok for finding in findings):
        raise typer.Exit(1)
