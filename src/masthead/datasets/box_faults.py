"""Boxes that cannot be right."""

from collections.abc import Iterator, Sequence

import numpy as np

from masthead.datasets.reading import Fault
from masthead.datasets.repair import is_empty, sticks_out
from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated as rotated_ops
from masthead.scene import LabelledPicture

_MIN_SIDE = 2  # pixels
_SAME_IOU = 0.9
_ROWS_AT_ONCE = 256  # an aerial picture may hold thousands of boxes


def box_faults(picture: LabelledPicture, classes: Sequence[str]) -> Iterator[Fault]:
    """Of a picture as it was read, before any repair."""

    def named(row: int) -> str:
        corners = ", ".join(f"{value:zg}" for value in picture.boxes[row].round(1))
        return f"the {classes[picture.class_ids[row]]} at [{corners}]"

    def fault(kind: str, row: int, cause: str) -> Fault:
        return Fault(kind, picture.path, f"{picture.path}: {named(row)} {cause}")

    sides = box_ops.sizes(picture.boxes) if picture.rotated is None else picture.rotated[:, 2:4]
    dropped, size = is_empty(picture), f"{picture.width}x{picture.height}"
    for row, (side, is_out) in enumerate(zip(sides.min(axis=1), sticks_out(picture), strict=True)):
        if side <= 0:
            yield fault("empty box", row, "has no area")
        elif dropped[row] or is_out:
            yield fault("box outside", row, f"is {'wholly' if dropped[row] else 'partly'} outside {size}")
        elif side < _MIN_SIDE:
            yield fault("tiny box", row, f"is {side:.2g} px across")
    for row, earlier in _repeats(picture, np.flatnonzero(~dropped & ~picture.crowd)):
        yield fault("duplicate box", row, f"repeats {named(earlier)}")


def _repeats(picture: LabelledPicture, rows: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each of `rows` that all but coincides with an earlier one, of whatever class, and that one."""
    shapes, iou = (
        (picture.boxes, box_ops.iou) if picture.rotated is None else (picture.rotated, rotated_ops.iou)
    )
    for start in range(1, len(rows), _ROWS_AT_ONCE):
        later = rows[start : start + _ROWS_AT_ONCE]
        same = (iou(shapes[later], shapes[rows]) >= _SAME_IOU) & (rows < later[:, None])
        found = same.any(axis=1)
        yield from zip(later[found], rows[same.argmax(axis=1)[found]], strict=True)
