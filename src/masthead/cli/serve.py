"""masthead serve"""

from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, say
from masthead.cli.wiring import geojson_of, on_being_stopped, voyage_for, with_news
from masthead.errors import InputError


def serve(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RIG.toml|VIDEO|URL|DIR]", help="What to watch, or a folder of voyages."),
    ] = None,
    voyages: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where voyages are kept: `voyages` by default.")
    ] = None,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8750,
    token: Annotated[
        str | None, typer.Option(envvar="MASTHEAD_TOKEN", help="Made at random where one is needed.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name by which browsers reach it.")
    ] = None,
    max_upload: Annotated[float, typer.Option(metavar="GB", min=0.001, help="For each video.")] = 20,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="As for `report`.")] = None,
    nav: options.Navs = None,
    start: options.Start = None,
    mission: options.Mission = None,
    craft: options.Craft = None,
    hfov: options.Hfov = None,
    height: options.Height = None,
    position: options.Position = None,
    heading: options.Heading = None,
    nmea_out: options.NmeaOut = None,
    mavlink_out: options.MavlinkOut = None,
    signalk_out: options.SignalkOut = None,
    max_disk: options.MaxDisk = None,
    fast: options.Fast = False,
    min_score: options.MinScore = None,
    model: options.Model = None,
    runtime: options.Runtime = "auto",
) -> None:
    """The web console: watch a voyage as it goes, add recordings, and review what they found."""
    from masthead.console.app import console
    from masthead.console.archive import Archive
    from masthead.console.jobs import Jobs
    from masthead.console.lookout import Lookout
    from masthead.console.server import access_for, listen, serving, url_of
    from masthead.detection.detector import Detector
    from masthead.inspection.rules import read_rules
    from masthead.voyage.folder import dated_folder, log_voyage

    source, folder = _source_and_folder(sources or [], voyages)
    own = (nav, start, mission, craft, hfov, height, position, heading, nmea_out, mavlink_out, signalk_out)
    if not source and any(each is not None for each in (*own, max_disk)):
        raise InputError("the options of a voyage need a source to watch: a rig file, a video or a stream")
    archive, fail, stopped, lookout = Archive(folder, read_rules(rules)), Failures(), Event(), None
    chosen = {"model": model, "min-score": min_score, "runtime": runtime}
    jobs = Jobs(folder, [f"--{key}={value}" for key, value in chosen.items() if value] + ["--fast"] * fast)

    def stop(*_: object) -> None:
        stopped.set()
        if lookout:
            lookout.stop()

    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        access = access_for(listener.getsockname()[0], token, allow_host or [], host)
        if source:
            voyage = voyage_for(
                source,
                nav,
                start,
                (hfov, height, position, heading),
                {"plotter": nmea_out, "autopilot": mavlink_out, "signalk": signalk_out},
                Detector(model, fast=fast, min_score=min_score, runtime=runtime),
                fail,
            )
            lookout, waterway = Lookout(voyage), geojson_of(mission)
        on_being_stopped(stop)
        stack.enter_context(closing(jobs))
        stack.enter_context(serving(console(archive, jobs, lookout, access, 1e9 * max_upload), listener))
        say(
            f"The console is at {url_of(listener)}"
            + (f"#token={access.token}" if access.token != token else "")
        )
        if lookout:
            out, cap = dated_folder(folder), max_disk and 1e9 * max_disk
            with closing(log_voyage(voyage, out, False, cap, waterway, craft)) as moments:
                if cause := lookout.keep(with_news(moments, "")):
                    fail(InputError(f"the lookout has failed: {cause}"))
        while not stopped.wait(0.5):  # a wait without end takes no Ctrl-C on Windows
            pass
    if fail.count:
        raise typer.Exit(1)


def _source_and_folder(sources: list[str], voyages: Path | None) -> tuple[str | None, Path]:
    source = next(iter(options.only_one(sources)), None)
    if source and Path(source).is_dir():
        if voyages:
            raise InputError("give the folder of voyages once: as the argument, or with --voyages")
        return None, Path(source)
    if voyages and voyages.is_file():
        raise InputError(f"{voyages}: not a folder")
    return source, voyages or Path("voyages")
