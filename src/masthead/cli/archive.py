"""masthead archive"""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, say

if TYPE_CHECKING:
    from masthead.archive import Outcome

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Many recordings at once, on Ray.")
Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", readable=False, help="Recordings, or folders of them.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="What is here already is not done again.")]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, help="By default one for each core.")]
Cores = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="For each worker. By default its share; 1 on a cluster."),
]
Address = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Of a Ray cluster that sees the files at these paths.")
]


@app.command()
def detect(
    paths: Paths,
    out: Out,
    workers: Workers = None,
    cores: Cores = None,
    address: Address = None,
    fast: options.Fast = False,
    min_score: options.MinScore = None,
    model: options.Model = None,
    runtime: options.Runtime = "auto",
) -> None:
    """Leave the JSON lines of `masthead detect` for each picture, video or rig file."""
    from masthead import archive

    looking, crew = archive.Looking(model, fast, min_score, runtime), archive.Crew(workers, cores, address)
    with _progress() as show:
        outcome = archive.detect(
            paths, out, looking=looking, crew=crew, on_error=Failures(), on_progress=show
        )
    _summarise(outcome, "Files of detections", out)


@app.command()
def run(
    paths: Paths,
    out: Out,
    nav: Annotated[
        Path | None,
        typer.Option(metavar="LOG", help="For all. By default the one beside each, under its name."),
    ] = None,
    mission: options.Mission = None,
    craft: options.Craft = None,
    hfov: options.Hfov = None,
    height: options.Height = None,
    clock_ahead: Annotated[
        float,
        typer.Option(metavar="HOURS", min=-48, max=48, help="Of cameras that write local time: 8 in China."),
    ] = 0,
    workers: Workers = None,
    cores: Cores = None,
    address: Address = None,
    fast: options.Fast = False,
    min_score: options.MinScore = None,
    model: options.Model = None,
    runtime: options.Runtime = "auto",
) -> None:
    """Leave a voyage for each video or rig file, ready for `masthead report DIR`."""
    from masthead import archive

    with _progress() as show:
        outcome = archive.run(
            paths,
            out,
            nav=nav,
            hfov_deg=hfov,
            height_m=height,
            mission=mission,
            craft=craft,
            clock_ahead_h=clock_ahead,
            looking=archive.Looking(model, fast, min_score, runtime),
            crew=archive.Crew(workers, cores, address),
            on_error=Failures(),
            on_progress=show,
        )
    _summarise(outcome, "Voyages", out)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    bar, shown = None, 0

    def show(done: int, total: int) -> None:
        nonlocal bar, shown
        bar = bar or stack.enter_context(Progress(total, "frames"))
        bar.advance(done - shown)
        shown = done

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ExitStack() as stack:
            yield show
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        raise


def _summarise(outcome: Outcome, what: str, out: Path) -> None:
    for note in outcome.notes:
        say(note)
    say(f"{what} in {out}: {len(outcome.results)}, of which {outcome.done_before} were done before")
    if outcome.errors:
        raise typer.Exit(1)
