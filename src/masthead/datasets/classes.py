"""The classes of a folder: those of its classes.txt, and those that its labels name."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from masthead.datasets.rows import numbers, write_rows
from masthead.errors import InputError
from masthead.text import read_text

CLASS_LIST = "classes.txt"


def read_classes(lists: Sequence[Path], encoding: str | None) -> list[str]:
    """One name a line. A folder may hold the list several times, as long as it is the same."""
    found = [
        [name for name in map(str.strip, read_text(path, encoding).splitlines()) if name] for path in lists
    ]
    for path, names in zip(lists, found, strict=True):
        if names != found[0]:
            raise InputError(f"{path}: its classes differ from those of {lists[0]}")
    return found[0] if found else []


def write_classes(folder: Path, classes: Sequence[str]) -> None:
    write_rows(folder / CLASS_LIST, ([name] for name in classes))


def class_of(word: str, listed: Sequence[str]) -> str:
    """A row's class: a name, or a position in the list. With no list, a number is its own name."""
    value = numbers([word])
    if value is None:
        return word
    if not value[0].is_integer() or value[0] < 0 or (listed and value[0] >= len(listed)):
        raise ValueError(f"class {word} is not {f'in {CLASS_LIST}' if listed else 'a whole number'}")
    return listed[int(value[0])] if listed else str(int(value[0]))


def ordered_classes(listed: Sequence[str], used: Iterable[str]) -> tuple[str, ...]:
    """The listed ones, then the rest: numbers by value, and names by alphabet."""
    rest = sorted(set(used), key=lambda name: (len(name) if name.isdecimal() else np.inf, name))
    return tuple(dict.fromkeys([*listed, *rest]))
