"""Rows of `class x y w h θ`, for ships seen from above.

x and y are the centre. θ is in degrees from the x axis to the bow, anticlockwise as the picture is seen.
w is the side along θ and h the side across it, so at θ = 0 they are an upright box's width and height.
"""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from masthead.datasets.rows import are_shares, numbers, spelled, write_rows
from masthead.datasets.shapes import Label
from masthead.errors import InputError


def resembles(fields: list[str]) -> bool:
    """A class of several words does not end in a number, which would be a field too many."""
    words = fields[:-5]
    return bool(words and numbers(fields[-5:])) and (len(words) == 1 or numbers(words[-1:]) is None)


def parse_row(fields: list[str], in_shares: bool) -> Label:
    if not resembles(fields):
        raise ValueError("expected `class x y w h θ`, separated by spaces and with decimal points")
    x, y, length, breadth, degrees = map(float, fields[-5:])
    if abs(degrees) > 360:
        raise ValueError("θ must be in degrees, from -90 to 270")
    if are_shares((x, y, length, breadth)) != in_shares:
        raise ValueError(
            f"it is not in {'shares of the picture' if in_shares else 'pixels'}, as other rows are"
        )
    return Label(" ".join(fields[:-5]), (x, y, length, breadth, math.radians((180 - degrees) % 360 - 180)))


def is_in_shares(rows: Sequence[list[str]]) -> bool:
    """Whether most rows are in shares of the picture, and not in pixels."""
    return sum(are_shares(map(float, row[-5:-1])) for row in rows if resembles(row)) > len(rows) / 2


def doubt_convention(folder: Path, labels: Sequence[Label], in_shares: bool, notes: Counter[str]) -> None:
    """Refuses or notes a folder whose rows look as if they meant something else."""
    shapes = np.reshape([label.shape for label in labels], (-1, 5))
    degrees = -np.degrees(shapes[:, 4]).round(6)
    if in_shares and degrees.any() and ((degrees >= 0) & (degrees <= 1)).all():
        raise InputError(
            f"{folder}: the sixth value of every row is from 0 to 1, like a YOLO score and unlike θ in"
            " degrees; for YOLO labels, give a data.yaml"
        )
    if (degrees % 1).any() and (abs(degrees) <= 2 * math.pi).all():
        notes["angles read as degrees, though all are small enough to be radians or scores"] = len(labels)
    if not in_shares and (beamy := int((shapes[:, 3] > shapes[:, 2]).sum())) > len(labels) / 2:
        notes["boxes wider than they are long; w is read as the side that points at the bow"] = beamy


def write_theta(path: Path, class_ids: np.ndarray, rotated: np.ndarray) -> None:
    """One picture's label file, in pixels. A class is written as its line in classes.txt, from 0."""
    degrees = 270 - (270 + np.degrees(rotated[:, 4], dtype=float).round(3)) % 360
    rows = zip(class_ids, rotated[:, :4], degrees, strict=True)
    write_rows(path, ([class_id, *map(spelled, box), spelled(theta)] for class_id, box, theta in rows))
