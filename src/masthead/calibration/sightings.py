"""A table of ships that were seen at a pixel while AIS gave their place."""

import csv
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from masthead.errors import InputError
from masthead.text import Coordinate, posix_time, read_text, validate

MAX_SIGHTINGS = 5000
_NEEDED = ("lat", "lon", "x", "y")
_OTHER_NAMES = {"latitude": "lat", "longitude": "lon", "lng": "lon"}


class Sighting(BaseModel):
    line: int
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    x: Coordinate
    y: Coordinate
    time: str = ""

    @property
    def posix_time(self) -> float:
        try:
            return posix_time(self.time)
        except ValueError:
            raise InputError(f"the sighting on line {self.line} needs a time in ISO 8601") from None


def read_sightings(path: Path, encoding: str | None = None) -> list[Sighting]:
    """CSV under a header, with any delimiter. Rows above the header, and other columns, are passed over."""
    lines = read_text(path, encoding).splitlines()
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            rows = [
                [cell.strip() for cell in row]
                for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            ]
            for number, row in enumerate(rows[:20]):
                if set(_NEEDED) <= set(
                    names := [_OTHER_NAMES.get(cell.lower(), cell.lower()) for cell in row]
                ):
                    return _parsed(path, names, rows, number + 1)
    raise InputError(f"{path}: no header names the columns {', '.join(_NEEDED)}")


def _parsed(path: Path, names: list[str], rows: list[list[str]], first: int) -> list[Sighting]:
    if len(rows) > MAX_SIGHTINGS:
        raise InputError(f"{path}: more than the limit of {MAX_SIGHTINGS} sightings")
    sightings, places = [], [row[names.index("lat")] for row in rows[first:] if row[names.index("lat") :]]
    mark, other = ",." if any("," in cell for cell in places) else ".,"
    for line, row in enumerate(rows[first:], first + 1):
        texts = {name: cell for name, cell in zip(names, row, strict=False) if cell}
        if odd := [texts[name] for name in _NEEDED if other in texts.get(name, "")]:
            raise InputError(
                f"{path}: line {line}: write {odd[0]} with no separator but the decimal {mark!r}"
            )
        cells: dict[str, object] = {name: cell.replace(",", ".") for name, cell in texts.items()}
        if any(row[len(names) :]):
            raise InputError(f"{path}: line {line} has more cells than the header")
        if cells.keys() & _NEEDED:
            sightings.append(validate(path, Sighting, cells | {"line": line}, f"line {line}"))
    return sightings
