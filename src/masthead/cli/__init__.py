"""Arguments and wiring. Each command imports what it needs when it runs, so that --help answers at once."""

import io
import sys
from typing import Annotated

import typer

from masthead.cli import (
    archive,
    calibrate,
    check,
    data,
    dehaze,
    demo,
    detect,
    evaluate,
    mission,
    model,
    read,
    report,
    run,
    serve,
    stitch,
    train,
)
from masthead.cli.terminal import complain
from masthead.errors import InputError
from masthead.startup import own_the_process

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command("demo")(demo.demo)
app.command("detect")(detect.detect)
app.command("run")(run.run)
app.command("report")(report.report)
app.command("serve")(serve.serve)
app.command("check")(check.check)
app.command("calibrate")(calibrate.calibrate)
app.command("read")(read.read)
app.command("dehaze")(dehaze.dehaze)
app.command("stitch")(stitch.stitch)
app.command("train")(train.train)
app.command("eval")(evaluate.evaluate)
app.add_typer(archive.app, name="archive")
app.add_typer(mission.app, name="mission")
app.add_typer(model.app, name="model")
app.add_typer(data.app, name="data")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("masthead"))
        raise typer.Exit


@app.callback()
def _masthead(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """A camera lookout for boats and waterways."""


def main() -> None:
    own_the_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the terminal cannot spell
    try:
        app(prog_name="masthead")
    except InputError as error:
        complain(str(error))
        sys.exit(1)
    except MemoryError:
        complain("this input needs more memory than the machine has")
        sys.exit(1)
    except OSError as error:  # a full disk, or a folder that cannot be written
        complain(f"{error.filename or 'cannot write'}: {error.strerror or error}")
        sys.exit(1)
