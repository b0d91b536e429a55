"""From labels as files give them to a labelled picture."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from masthead.geometry import rotated as rotated_ops
from masthead.scene import LabelledPicture

type Size = tuple[float, float]


@dataclass(frozen=True)
class Label:
    name: str
    shape: Sequence[float]  # 4 values of an upright box, 5 of a rotated one, or 8 of its corners
    crowd: bool = False
    kind: str | None = None

    @property
    def is_rotated(self) -> bool:
        return len(self.shape) > 4


def place_labels(
    path: Path,
    size: tuple[int, int],
    labels: Sequence[Label],
    class_ids: Mapping[str, int],
    scale: Size = (1, 1),
    is_rotated: bool = False,
    bows_known: bool = False,
) -> LabelledPicture:
    """`scale` turns the labels' units into pixels. `is_rotated` is said of the whole dataset."""
    rotated = None
    if is_rotated:
        rows = [_as_rotated(label.shape, scale, bows_known) for label in labels]
        rotated = np.array(rows, np.float32).reshape(-1, 5)
        boxes = rotated_ops.bounds(rotated)
    else:
        boxes = np.reshape([label.shape for label in labels], (-1, 4)) * np.tile(scale, 2)
    kinds = [label.kind for label in labels]
    return LabelledPicture(
        path,
        *size,
        boxes=boxes.astype(np.float32),
        class_ids=np.array([class_ids[label.name] for label in labels], int),
        crowd=np.array([label.crowd for label in labels], bool),
        labelled=frozenset(class_ids.values()),
        rotated=rotated,
        bows_known=is_rotated and bows_known and all(label.is_rotated for label in labels),
        kinds=np.array(kinds, object) if any(kinds) else None,
    )


def rotated_boxes(picture: LabelledPicture) -> np.ndarray:
    """(N, 5), whether or not its boxes are turned."""
    return rotated_ops.from_upright(picture.boxes) if picture.rotated is None else picture.rotated


def scale_from_stated(stated: Size, size: tuple[int, int], notes: Counter[str]) -> Size:
    """For labels that were made on a picture of the `stated` size, which is 0 where it is not known."""
    # A size that is merely turned was read without the EXIF orientation, and says nothing of scale.
    if min(stated) < 1 or set(stated) == set(size):
        return 1, 1
    notes["pictures not of their stated size, whose boxes were scaled"] += 1
    return size[0] / stated[0], size[1] / stated[1]


def note_background(label_file: Path | None, labels: Sequence[Label], notes: Counter[str]) -> None:
    if not labels:
        notes[f"pictures with {'an empty' if label_file else 'no'} label file, taken as background"] += 1


def _as_rotated(shape: Sequence[float], scale: Size, bows_known: bool) -> Sequence[float]:
    if len(shape) == 5:
        return np.multiply(shape, [*scale, *scale, 1]).tolist()
    points = np.reshape(shape, (-1, 2)) * scale
    if len(shape) == 4:
        return rotated_ops.from_upright(points.reshape(1, 4))[0].tolist()
    return _around(points, bows_known)


def _around(corners: np.ndarray, bows_known: bool) -> Sequence[float]:
    """The smallest rotated box around four corners, of which the first two are the bow's if it is known."""
    centre = corners.mean(axis=0)
    (x, y), sides, degrees = cv2.minAreaRect((corners - centre).astype(np.float32))
    angles = np.radians(degrees + np.arange(4) * 90)
    lengths = np.tile(sides, 2)
    towards_bow = np.column_stack([np.cos(angles), np.sin(angles)]) @ (corners[:2].mean(axis=0) - centre)
    turn = max(range(4), key=lambda turn: (bows_known or lengths[turn] == max(sides), towards_bow[turn]))
    angle = (angles[turn] + np.pi) % (2 * np.pi) - np.pi
    return centre[0] + x, centre[1] + y, lengths[turn], lengths[turn - 1], angle
