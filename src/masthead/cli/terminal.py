"""Tables, progress and messages. Names from users' files are printed as text, never as markup or escapes."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from masthead.scene import Dataset

_PASSWORD = re.compile(r"(?<=\w\w:/)/?[^\s/:]*:\S*@")  # in an address that was taken for a file
_MOST_UNREAD = 500
_LOG_EVERY = 10  # seconds between lines of progress, where stderr is not a terminal


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(message: str) -> None:
    print(printable(_PASSWORD.sub("…@", message)), file=sys.stderr)


def complain(message: str) -> None:
    say(f"masthead: {message}")


class Unwaiting:
    """Prints from a thread, so that a slow reader stalls nothing. It then misses the oldest lines."""

    def __init__(self, on_broken: Callable[[], None]) -> None:
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._thread = Thread(target=self._write, args=[on_broken], daemon=True)
        self._thread.start()

    def print(self, line: str) -> None:
        if self._lines.qsize() > _MOST_UNREAD:
            with suppress(Empty):
                self._lines.get_nowait()
        self._lines.put(line)

    def close(self) -> None:
        self._lines.put(None)
        self._thread.join(2)

    def _write(self, on_broken: Callable[[], None]) -> None:
        try:  # past sys.stdout, whose lock this thread would still hold at the exit
            with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as out:
                for line in iter(self._lines.get, None):
                    out.write(f"{line}\n".encode())
        except OSError:
            on_broken()


class Failures:
    """Complains of each, and counts them."""

    count = 0

    def __call__(self, error: Exception) -> None:
        self.count += 1
        complain(str(error))


def say_notes(dataset: Dataset) -> None:
    for note, count in dataset.notes.items():
        say(f"{dataset.name}: {note}: {count}")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="left" if column < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(
        table
    )


class Progress:
    """A bar on a terminal, and an occasional line in a log. `total` may be unknown."""

    def __init__(self, total: float | None, unit: str) -> None:
        self._total, self._unit, self._done = total, unit, 0.0
        self._logged_at = time.monotonic()
        self._bar = None
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            columns = (
                progress.BarColumn(),
                progress.TimeRemainingColumn(),
                progress.TextColumn("{task.description}", markup=False),
            )
            self._bar = progress.Progress(
                *columns,
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, amount: float = 1, note: str = "") -> None:
        self._done += amount
        of_total = f" of {self._total:.0f}" if self._total else ""
        text = printable(f"{self._done:.0f}{of_total} {self._unit}  {note}".rstrip())
        if self._bar:
            self._bar.update(self._task, completed=self._done, description=text)
        elif time.monotonic() - self._logged_at > _LOG_EVERY:
            self._logged_at = time.monotonic()
            say(text)
