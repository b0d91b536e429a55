"""Label files that hold one object a line."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from masthead.datasets.reading import Reading
from masthead.errors import InputError
from masthead.text import MAX_COORDINATE, read_text

MAX_SHARE = 1.5  # a share of the picture past this is no slip, but a label in pixels
_COMMENT = re.compile(r"(^|\s)#.*")


@dataclass(frozen=True)
class Row:
    path: Path
    number: int
    fields: list[str]


def read_rows(path: Path, reading: Reading) -> list[Row] | None:
    """Without blank lines and comments. None if the file is at fault."""
    with reading.attempt("bad label", path):
        lines = enumerate(read_text(path, reading.encoding).splitlines(), 1)
        return [
            Row(path, number, fields) for number, line in lines if (fields := _COMMENT.sub("", line).split())
        ]
    return None


def parse_rows[Parsed](
    rows: Iterable[Row], parse: Callable[[list[str]], Parsed], reading: Reading
) -> list[Parsed]:
    """`parse` raises a ValueError that gives the cause, to which this adds the file and the line."""
    parsed = []
    for row in rows:
        with reading.attempt("bad label", row.path):
            try:
                parsed.append(parse(row.fields))
            except ValueError as error:
                line = " ".join(row.fields)[:80]
                raise InputError(f"{row.path}, line {row.number}: {error}, in {line!r}") from None
    return parsed


def numbers(fields: Sequence[str]) -> list[float] | None:
    """None unless every field is a number that could be a coordinate."""
    try:
        values = [float(field) for field in fields]
    except ValueError:
        return None
    return values if all(abs(value) <= MAX_COORDINATE for value in values) else None


def are_shares(values: Iterable[float]) -> bool:
    return all(abs(value) <= MAX_SHARE for value in values)


def spelled(value: float, decimals: int = 3) -> str:
    """With no exponent and no trailing zeros."""
    return f"{value:z.{decimals}f}".rstrip("0").rstrip(".")


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), "utf-8")
