"""YOLO data: a data.yaml, pictures under images/, and a text file for each under labels/."""

from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from masthead.datasets.repair import repair_boxes
from masthead.datasets.text import ClassName, parse_yaml, read_text
from masthead.errors import InputError
from masthead.media.pictures import picture_size
from masthead.media.sources import PICTURE_SUFFIXES, visible_files
from masthead.scene import Dataset, LabelledPicture

Split = Literal["train", "val", "test"]
_NO_FILE = "pictures with no label file, taken as background"
_MAX_OVERSHOOT = 1.5  # a share of the picture past this is no slip, but a label in pixels


class NoSuchSplitError(InputError):
    pass


class _File(BaseModel):
    names: list[ClassName] | dict[NonNegativeInt, ClassName] = Field(min_length=1)
    path: str = ""
    train: str | list[str] = ""
    val: str | list[str] = ""
    test: str | list[str] = ""
    kpt_shape: list[str] = []  # of a pose dataset, whose rows have keypoints after the box


def read_yolo(path: Path, split: Split, encoding: str | None = None) -> Dataset:
    file = parse_yaml(path, _File, encoding)
    names = dict(enumerate(file.names)) if isinstance(file.names, list) else dict(sorted(file.names.items()))
    classes = tuple(dict.fromkeys(names.values()))
    class_ids = {number: classes.index(name) for number, name in names.items()}
    entries = getattr(file, split)
    if not entries:
        raise NoSuchSplitError(f"{path}: it has no {split} split")

    notes: Counter[str] = Counter()
    pictures = []
    for entry in [entries] if isinstance(entries, str) else entries:
        for picture_path in _pictures_of(path, file.path, entry, encoding):
            width, height = picture_size(picture_path)
            rows = _read_labels(_label_path(picture_path), class_ids, bool(file.kpt_shape), encoding, notes)
            picture = LabelledPicture(
                picture_path,
                width,
                height,
                boxes=(rows[:, 1:] * [width, height, width, height]).astype(np.float32),
                class_ids=rows[:, 0].astype(int),
                crowd=np.zeros(len(rows), bool),
                labelled=frozenset(range(len(classes))),
            )
            pictures.append(repair_boxes(picture, notes))
    if pictures and notes[_NO_FILE] == len(pictures):
        raise InputError(
            f"{path}: no label file was found for any {split} picture, under labels/ or beside it"
        )
    return Dataset(str(path), classes, tuple(pictures), notes)


def _locate(yaml_path: Path, root: str, entry: str) -> Path:
    """`path` is often that of another machine, and Roboflow writes ../train for a folder beside the file."""
    here, entry = yaml_path.absolute().parent, entry.replace("\\", "/")
    for place in (here / root / entry, here / entry, here / entry.removeprefix("../")):
        if place.exists():
            return place
    raise InputError(f"{yaml_path}: cannot find {entry}")


def _pictures_of(yaml_path: Path, root: str, entry: str, encoding: str | None) -> list[Path]:
    """Those in a folder, or listed in a text file from its own folder or from the dataset's."""
    place = _locate(yaml_path, root, entry)
    if place.is_dir():
        return [path for path in visible_files(place) if path.suffix.lower() in PICTURE_SUFFIXES]
    lines = map(str.strip, read_text(place, encoding).splitlines())
    names = (PureWindowsPath(line).as_posix() for line in lines if line)
    return [
        near if (near := place.parent / name).exists() else _locate(yaml_path, root, name) for name in names
    ]


def _label_path(picture: Path) -> Path | None:
    """Under labels/ in place of the last images/, or else beside the picture."""
    images = [folder for folder in picture.parents if folder.name == "images"][:1]
    places = [folder.with_name("labels") / picture.relative_to(folder) for folder in images] + [picture]
    candidates = (place.with_suffix(suffix) for place in places for suffix in (".txt", ".TXT"))
    return next(filter(Path.exists, candidates), None)


def _read_labels(
    path: Path | None, class_ids: dict[int, int], is_pose: bool, encoding: str | None, notes: Counter[str]
) -> np.ndarray:
    """(N, 5): the class, and the box's corners as shares of the picture."""
    if path is None:
        notes[_NO_FILE] += 1
        return np.zeros((0, 5))
    rows = []
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        if fields := line.partition("#")[0].split():
            try:
                rows.append(_parse_row(fields[:5] if is_pose else fields, class_ids))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}, in {line.strip()[:80]!r}") from None
    if not rows:
        notes["pictures with an empty label file, taken as background"] += 1
    return np.array(rows).reshape(-1, 5)


def _parse_row(fields: list[str], class_ids: dict[int, int]) -> list[float]:
    """A box, with or without a score after it, or a polygon, which gives its bounds."""
    expected = ValueError("expected `class x y width height`, separated by spaces and with decimal points")
    try:
        number, *values = map(float, fields)
    except ValueError:
        raise expected from None
    if len(values) in (4, 5):
        x, y, width, height = values[:4]
        xs, ys = [x - width / 2, x + width / 2], [y - height / 2, y + height / 2]
    elif len(values) >= 6 and len(values) % 2 == 0:
        xs, ys = values[::2], values[1::2]
    else:
        raise expected
    if number not in class_ids:
        raise ValueError(f"class {number:g} is not among the names")
    if not all(abs(value) <= _MAX_OVERSHOOT for value in values):
        raise ValueError("coordinates must be shares of the picture, from 0 to 1")
    return [class_ids[int(number)], min(xs), min(ys), max(xs), max(ys)]
