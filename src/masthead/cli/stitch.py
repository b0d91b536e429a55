"""masthead stitch"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, print_table, say
from masthead.errors import InputError


def stitch(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", readable=False, help="Pictures, videos, a folder of either, or a rig file."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The panorama: a picture, or a video for videos.")],
    hfov: Annotated[
        float | None,
        typer.Option(
            metavar="DEG", help="The field of view across each picture. Give them in clockwise order."
        ),
    ] = None,
    save_rig: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the fitted rig here.")] = None,
    method: Annotated[
        Literal["default", "published"], typer.Option(help="SIFT and seams, or SURF and arc blending.")
    ] = "default",
    replace: options.Replace = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the cameras as one JSON object.")] = False,
) -> None:
    """Join pictures or a rig's videos into a panorama, up to a full ring."""
    from masthead.panorama.job import StitchJob

    fail = Failures()
    job = StitchJob(paths, out, fail, hfov_deg=hfov, method=method, rig_out=save_rig, replace=replace)
    for reason in job.fitted.strangers.values():
        say(f"Left out {reason}")
    for reason in job.fitted.failures.values():
        fail(InputError(reason))
    record = job.record()
    if hfov and abs((fitted := record["cameras"][0]["hfov_deg"]) - hfov) > 0.02 * hfov:
        say(f"A field of view of {fitted:.1f} degrees fits far better than {hfov:g}, and is used")
    with Progress(job.expected_frames(), "frames") as progress:
        for _ in job.write():
            progress.advance()
    if as_json:
        print(json.dumps(record))
    else:
        _summarise(record, out)
    if fail.count:
        raise typer.Exit(1)


def _summarise(record: dict[str, Any], out: Path) -> None:
    keys = ["yaw_deg", "pitch_deg", "roll_deg", "hfov_deg"]
    rows = [[camera["source"], *(f"{camera[key]:.2f}" for key in keys)] for camera in record["cameras"]]
    print_table(["source", *(key.removesuffix("_deg") for key in keys)], rows)
    extent = (
        "a closed ring" if record["closed"] else f"{record['width'] / record['pixels_per_deg']:.0f} degrees"
    )
    say(f"Wrote {out}: {extent}, {record['width']}x{record['height']}")
