"""Writing files so that a kill or a full disk leaves the previous one whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_ASIDE = ".partial-"


def file_key(path: Path) -> str:
    """The same for two names of one file, on a disk that ignores case too."""
    return os.path.realpath(path).casefold()


def clear_asides(folder: Path) -> None:
    """What a killed `written_aside` left, in a folder to which nothing else is writing."""
    for aside in folder.glob(f"{_ASIDE}*"):
        aside.unlink(missing_ok=True)


@contextmanager
def written_aside(path: Path, durable: bool = True) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place if the block succeeds.

    `durable` waits for the disk, so that a power cut too leaves one file or the other.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f"{_ASIDE}{secrets.token_hex(6)}{path.suffix}")
    try:
        yield aside
        if durable:
            with aside.open("r+b") as written:
                os.fsync(written.fileno())
        aside.replace(path)
    except OSError as error:
        if aside.name in str(error.filename):  # the user knows nothing of the hidden file
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        aside.unlink(missing_ok=True)
