"""masthead dehaze"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from masthead.cli import options
from masthead.cli.terminal import Failures, Progress, say
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.media.retouch import Retouch


def dehaze(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", readable=False, help="A picture, a folder or a video.")
    ],
    out: Annotated[Path, typer.Option(help="The file to write, or a folder for the copies.")],
    method: Annotated[
        Literal["learnt", "dark-channel"], typer.Option(help="Our own, or the published baseline.")
    ] = "learnt",
    replace: options.Replace = False,
) -> None:
    """Take the haze out of pictures and video. Sound is not copied."""
    from masthead.haze.dark_channel import dark_channel_dehaze
    from masthead.haze.dehazer import Dehazer
    from masthead.media.retouch import Copies
    from masthead.media.sources import expected_frames

    def new_retouch() -> Retouch:
        return Dehazer() if method == "learnt" else lambda image, _: dark_channel_dehaze(image)

    fail = Failures()
    copies, done = Copies(path, out, fail, replace), set()
    with Progress(sum(expected_frames(source.path) for source in copies.sources), "frames") as progress:
        for frame in copies.write(new_retouch):
            done.add(frame.source)
            progress.advance(note=Path(frame.source).name)
    if done:
        say(f"Dehazed {len(done)} {'file' if len(done) == 1 else 'files'} into {out}")
    if fail.count:
        raise typer.Exit(1)
    if not done:
        raise InputError(f"{path}: no pictures or videos here")
