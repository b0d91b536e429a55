"""A folder's label files, one for each picture, in whichever format they turn out to be."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from masthead.datasets import dota, theta, voc, yolo
from masthead.datasets.classes import class_of
from masthead.datasets.reading import Format, Reading
from masthead.datasets.rows import parse_rows, read_rows
from masthead.datasets.shapes import Label, Size

_ROW_FORMATS: dict[Format, Callable[[list[str]], bool]] = {
    "dota": dota.resembles,
    "theta": theta.resembles,
    "yolo": yolo.resembles,
}


@dataclass(frozen=True)
class LabelFiles:
    format: Format
    labels: dict[Path, list[Label]]  # lacks a file that is at fault
    stated_sizes: dict[Path, Size] = field(default_factory=dict)
    in_shares: bool = False


def read_xml_files(paths: Sequence[Path], reading: Reading) -> LabelFiles:
    files = LabelFiles("voc", {})
    for path in paths:
        with reading.attempt("bad label", path):
            files.labels[path], files.stated_sizes[path] = voc.read_voc(path, reading)
    return files


def read_text_files(
    folder: Path, paths: Sequence[Path], listed: Sequence[str], reading: Reading, notes: Counter[str]
) -> LabelFiles:
    """The format is that of most rows, so that a bad row is named as one."""
    rows = {
        path: [row for row in found if not dota.is_header(row.fields)]
        for path in paths
        if (found := read_rows(path, reading)) is not None
    }
    every_row = [row.fields for found in rows.values() for row in found]
    votes = {name: sum(map(resembles, every_row)) for name, resembles in _ROW_FORMATS.items()}
    format = max(votes, key=votes.__getitem__)
    in_shares = format == "yolo" or (format == "theta" and theta.is_in_shares(every_row))
    spelled_out = {dota.one_word(name): name for name in listed} | {name: name for name in listed}

    def parse(fields: list[str]) -> Label:
        if not votes[format]:
            raise ValueError(
                "expected DOTA's `x1 y1 x2 y2 x3 y3 x4 y4 class difficult`, `class x y w h θ` or YOLO's"
                " `class x y width height`, separated by spaces and with decimal points"
            )
        if format == "dota":
            label = dota.parse_row(fields)
            return replace(label, name=spelled_out.get(label.name, label.name))
        label = theta.parse_row(fields, in_shares) if format == "theta" else yolo.parse_row(fields)
        return replace(label, name=class_of(label.name, listed))

    labels = {path: parse_rows(found, parse, reading) for path, found in rows.items()}
    if format == "yolo":
        labels = yolo.settle_polygons(labels)
    if format == "theta":
        theta.doubt_convention(
            folder, [label for found in labels.values() for label in found], in_shares, notes
        )
    return LabelFiles(format, labels, in_shares=in_shares)
