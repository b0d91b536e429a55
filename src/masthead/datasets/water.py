"""A folder of pictures with water masks: `a.jpg` beside `a.png`."""

from pathlib import Path

from masthead.errors import InputError
from masthead.media.pictures import picture_size
from masthead.media.sources import PICTURE_SUFFIXES, visible_files
from masthead.scene import LabelledPicture


def read_water(folder: Path) -> tuple[LabelledPicture, ...]:
    """No class is labelled in them: a boat without a box is not background."""
    pictures = tuple(
        LabelledPicture(path, *picture_size(path), source=str(folder), water=path.with_suffix(".png"))
        for path in visible_files(folder)
        if path.suffix.lower() in PICTURE_SUFFIXES - {".png"} and path.with_suffix(".png").exists()
    )
    if not pictures:
        raise InputError(f"{folder}: no picture here has a PNG mask of the same name beside it")
    return pictures
