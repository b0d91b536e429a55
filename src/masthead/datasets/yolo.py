"""YOLO data: a data.yaml, pictures under images/, and a text file for each under labels/."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from masthead.datasets.about import read_about
from masthead.datasets.reading import SPLITS, Loaders, Reading, Split
from masthead.datasets.rows import are_shares, numbers, parse_rows, read_rows, spelled, write_rows
from masthead.datasets.shapes import Label, note_background, place_labels
from masthead.errors import InputError
from masthead.geometry.boxes import centres, sizes
from masthead.geometry.rotated import corners
from masthead.media.pictures import picture_size
from masthead.media.sources import PICTURE_SUFFIXES, visible_files
from masthead.scene import Dataset, LabelledPicture
from masthead.text import ClassName, parse_yaml, read_text

_MAX_SKEW = 0.1  # between a four-cornered polygon's opposite sides, as a share of its size, in a typical box


class _File(BaseModel):
    names: list[ClassName] | dict[NonNegativeInt, ClassName] = Field(min_length=1)
    path: str = ""
    train: str | list[str] = ""
    val: str | list[str] = ""
    test: str | list[str] = ""
    task: str = ""  # `obb` says that four corners are a rotated box
    kpt_shape: list[str] = []  # of a pose dataset, whose rows have keypoints after the box


def open_yolo(path: Path, reading: Reading) -> Loaders:
    """Data whose val is its train, and that has no test, has no split."""
    file = parse_yaml(path, _File, reading.encoding)
    if file.train and file.train == file.val and not file.test:
        return {None: partial(_read_split, path, file, "train", reading)}
    named = [split for split in SPLITS if getattr(file, split) not in ("", [], "null", "~")]
    if not named:
        raise InputError(f"{path}: it has no train, val or test split")
    return {split: partial(_read_split, path, file, split, reading) for split in named}


def _read_split(path: Path, file: _File, split: Split, reading: Reading) -> Dataset:
    names = dict(enumerate(file.names)) if isinstance(file.names, list) else dict(sorted(file.names.items()))
    class_ids = {name: class_id for class_id, name in enumerate(dict.fromkeys(names.values()))}
    entries = getattr(file, split)
    label_paths = [
        (picture, _label_path(picture))
        for entry in ([entries] if isinstance(entries, str) else entries)
        for picture in _pictures_of(path, file.path, entry, reading)
    ]
    if label_paths and not any(label_path for _, label_path in label_paths):
        raise InputError(
            f"{path}: no label file was found for any {split} picture, under labels/ or beside it"
        )

    def parse(fields: list[str]) -> Label:
        label = parse_row(fields[:5] if file.kpt_shape else fields)
        if (number := float(label.name)) not in names:
            raise ValueError(f"class {number:g} is not among the names")
        return replace(label, name=names[int(number)])

    polygons = {
        picture: parse_rows(read_rows(label_path, reading) or [], parse, reading) if label_path else []
        for picture, label_path in label_paths
    }
    labels, about = settle_polygons(polygons, file.task == "obb"), read_about(path.parent)
    is_rotated = any(label.is_rotated for found in labels.values() for label in found)
    notes: Counter[str] = Counter()
    pictures = []
    for picture, label_path in label_paths:
        with reading.attempt("bad picture", picture):
            size = picture_size(picture)
            note_background(label_path, labels[picture], notes)
            placed = place_labels(
                picture, size, labels[picture], class_ids, size, is_rotated, about.has_bows("yolo")
            )
            pictures.append(replace(placed, source=about.source))
    return Dataset(str(path), tuple(class_ids), tuple(pictures), notes)


def _locate(yaml_path: Path, root: str, entry: str) -> Path:
    """`path` is often that of another machine, and Roboflow writes ../train for a folder beside the file."""
    here, entry = yaml_path.absolute().parent, entry.replace("\\", "/")
    for place in (here / root / entry, here / entry, here / entry.removeprefix("../")):
        if place.exists():
            return place
    raise InputError(f"{yaml_path}: cannot find {entry}")


def _pictures_of(yaml_path: Path, root: str, entry: str, reading: Reading) -> list[Path]:
    """Those in a folder, or listed in a text file from its own folder or from the dataset's."""
    place = _locate(yaml_path, root, entry)
    if place.is_dir():
        return [path for path in visible_files(place) if path.suffix.lower() in PICTURE_SUFFIXES]
    lines = map(str.strip, read_text(place, reading.encoding).splitlines())
    pictures = []
    for name in (PureWindowsPath(line).as_posix() for line in lines if line):
        with reading.attempt("missing picture", near := place.parent / name):
            pictures.append(near if near.exists() else _locate(yaml_path, root, name))
    return pictures


def _label_path(picture: Path) -> Path | None:
    """Under labels/ in place of the last images/, or else beside the picture."""
    images = [folder for folder in picture.parents if folder.name == "images"][:1]
    places = [folder.with_name("labels") / picture.relative_to(folder) for folder in images] + [picture]
    candidates = (place.with_suffix(suffix) for place in places for suffix in (".txt", ".TXT"))
    return next(filter(Path.exists, candidates), None)


def resembles(fields: list[str]) -> bool:
    """A box or a polygon. A box with a score cannot be told from `class x y w h θ` by its form."""
    return len(fields) >= 5 and len(fields) % 2 == 1 and numbers(fields) is not None


def parse_row(fields: list[str]) -> Label:
    """A box, with or without a score after it, or a polygon, in shares of the picture."""
    values = (numbers(fields) or [])[1:]
    if len(values) != 5 and not resembles(fields):
        raise ValueError("expected `class x y width height`, separated by spaces and with decimal points")
    if len(values) == 5 and not 0 <= values.pop() <= 1:
        raise ValueError("the sixth value is no score; if it is θ, give a folder that has no data.yaml")
    # A rotated box may reach far past the edge.
    if not are_shares(np.reshape(values, (4, 2)).mean(axis=0) if len(values) == 8 else values):
        raise ValueError("coordinates must be shares of the picture, from 0 to 1")
    if len(values) == 4:
        x, y, width, height = values
        values = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    return Label(fields[0], values)


def settle_polygons(files: dict[Path, list[Label]], is_obb: bool = False) -> dict[Path, list[Label]]:
    """Rotated boxes where every row looks like one. Otherwise each polygon gives its bounds."""
    shapes = [label.shape for labels in files.values() for label in labels]
    if {len(shape) for shape in shapes} == {8} and (
        is_obb or _are_turned_boxes(np.reshape(shapes, (-1, 4, 2)))
    ):
        return files
    return {path: [_bounded(label) for label in labels] for path, labels in files.items()}


def _are_turned_boxes(polygons: np.ndarray) -> bool:
    """In shares of a picture that is not square, a rectangle is a parallelogram."""
    sides = np.roll(polygons, -1, axis=1) - polygons
    skew = np.hypot(*(sides[:, 0] + sides[:, 2]).T) - _MAX_SKEW * np.hypot(*np.ptp(polygons, axis=1).T)
    return bool(np.median(skew) <= 0 and abs(sides).min(axis=2).any())


def _bounded(label: Label) -> Label:
    xs, ys = label.shape[::2], label.shape[1::2]
    return replace(label, shape=(min(xs), min(ys), max(xs), max(ys)))


def write_yolo(path: Path, picture: LabelledPicture) -> None:
    """A rotated box is written as its corners, clockwise from the port bow."""
    if picture.rotated is None:
        points = np.stack([centres(picture.boxes), sizes(picture.boxes)], axis=1)
    else:
        points = corners(picture.rotated)
    rows = zip(picture.class_ids, points / [picture.width, picture.height], strict=True)
    write_rows(path, ([class_id, *(spelled(share, 7) for share in shares.flat)] for class_id, shares in rows))
