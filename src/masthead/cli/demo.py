"""masthead demo"""

from pathlib import Path
from typing import Annotated

import typer

from masthead.cli.report import report
from masthead.cli.terminal import Progress, say
from masthead.errors import InputError


def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder: masthead-demo, or the next free number.")
    ] = None,
) -> None:
    """Film two simulated patrols, run them through the real chain, and write their report."""
    from itertools import count

    from masthead.simulation.patrol.demo import FRAMES, sail_demo

    usual = (Path("masthead-demo" + f"-{n}" * (n > 1)) for n in count(1))
    out = out or next(folder for folder in usual if not folder.exists())
    if any((out / name).exists() for name in ("mission.geojson", "rules.toml", "recordings", "voyages")):
        raise InputError(f"{out} holds an earlier demo, or files of the same names; choose another --out")
    say("Filming and watching two simulated patrols, which takes about half a minute")
    with Progress(FRAMES, "frames") as progress:
        for _ in sail_demo(out):
            progress.advance()
    report([out / "voyages"], out=out / "report", rules=out / "rules.toml")
    say(f"To look through the voyages: masthead serve {out / 'voyages'} --rules {out / 'rules.toml'}")
