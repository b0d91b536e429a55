"""What every reader is given, and what it gives back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from masthead.errors import InputError
from masthead.scene import Dataset

Format = Literal["coco", "yolo", "voc", "dota", "theta"]
Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")

# How to read each split. The only key is None where the data has no split.
type Loaders = dict[Split | None, Callable[[], Dataset]]


@dataclass(frozen=True)
class Fault:
    kind: str
    path: Path
    message: str  # names the file and the cause
    other: Path | None = None  # the picture that a leaked one is like


@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    faults: list[Fault] | None = None  # given a list, a reader adds to it and goes on

    @contextmanager
    def attempt(self, kind: str, path: Path) -> Iterator[None]:
        """An InputError in the block ends the reading, or only the block if faults are collected."""
        try:
            yield
        except InputError as error:
            if self.faults is None:
                raise
            self.faults.append(Fault(kind, path, str(error)))

    def mention(self, kind: str, path: Path, cause: str) -> None:
        """A fault that is no reason to stop."""
        if self.faults is not None:
            self.faults.append(Fault(kind, path, f"{path}: {cause}"))
