"""DOTA's rows: `x1 y1 x2 y2 x3 y3 x4 y4 class difficult`, in pixels."""

import re
from collections.abc import Sequence
from pathlib import Path

from masthead.datasets.rows import are_shares, numbers, spelled, write_rows
from masthead.datasets.shapes import Label, rotated_boxes
from masthead.geometry.rotated import corners
from masthead.scene import LabelledPicture

_HEADER = re.compile(r"(imagesource|gsd|acquisition dates?)\s*:", re.IGNORECASE)


def is_header(fields: list[str]) -> bool:
    return bool(_HEADER.match(" ".join(fields[:2])))


def resembles(fields: list[str]) -> bool:
    """As opposed to a YOLO polygon, whose fields are all numbers and which is in shares."""
    points = numbers(fields[:8])
    if points is None or len(fields) < 9:
        return False
    return numbers(fields[8:]) is None or (len(fields) == 10 and not are_shares(points[1:]))


def parse_row(fields: list[str]) -> Label:
    points, words = numbers(fields[:8]), fields[8:]
    if points is None or not resembles(fields):
        raise ValueError(
            "expected `x1 y1 x2 y2 x3 y3 x4 y4 class difficult`, separated by spaces and with decimal points"
        )
    flag = numbers(words[1:][-1:])
    if flag and flag[0] not in (0, 1, 2):  # the devkit writes 2 for an object that its tiling cut
        raise ValueError("`difficult` must be 0, 1 or 2")
    if len(words) > 2 and numbers(words[:1]):
        raise ValueError("expected eight coordinates before the class")
    return Label(" ".join(words[:-1] if flag else words), points, crowd=bool(flag and flag[0]))


def one_word(name: str) -> str:
    """A class as DOTA spells it: `small-vehicle`."""
    return "-".join(name.split())


def write_dota(path: Path, picture: LabelledPicture, classes: Sequence[str]) -> None:
    """Corners go clockwise from the port bow."""
    rows = zip(corners(rotated_boxes(picture)), picture.class_ids, picture.crowd, strict=True)
    write_rows(
        path, ([*map(spelled, points.flat), one_word(classes[k]), int(crowd)] for points, k, crowd in rows)
    )
