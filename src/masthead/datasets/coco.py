"""COCO detection JSON, with the optional fields of docs/data.md."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, PositiveFloat

from masthead.datasets.keypoints import has_bow_and_stern, hull_corners
from masthead.datasets.layout import split_named
from masthead.datasets.reading import SPLITS, Loaders, Reading, Split
from masthead.datasets.shapes import Label, place_labels, scale_from_stated
from masthead.errors import InputError
from masthead.media.pictures import picture_size
from masthead.scene import Dataset
from masthead.text import ClassName, Coordinate, parse_json, validate


def _from_table(value: object) -> object:
    """A file made from a data frame has 7.0 for 7, and NaN for nothing."""
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return None if math.isnan(value) else int(value)
    return value


_Id = Annotated[str, BeforeValidator(_from_table)]
_Tag = Annotated[str | None, BeforeValidator(_from_table)]


class _Category(BaseModel, coerce_numbers_to_str=True):
    id: _Id
    name: ClassName
    keypoints: list[str] | None = None


class _Image(BaseModel, coerce_numbers_to_str=True):
    id: _Id
    file_name: str
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None
    labelled: list[ClassName] | None = None
    exhaustive: bool = True
    source: _Tag = None
    group: _Tag = None
    weight: PositiveFloat = 1.0
    water: str | None = None
    bows_known: bool | None = None


class _Annotation(BaseModel, coerce_numbers_to_str=True):
    image_id: _Id
    category_id: _Id
    bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    iscrowd: bool | None = False
    kind: _Tag = None
    corners: Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=4, max_length=4)] | None = None
    keypoints: list[Coordinate] | None = None


class _File(BaseModel):
    images: list[_Image]
    annotations: list[Any]  # validated one by one, so that every bad one can be named
    categories: list[_Category]


def read_coco(path: Path, reading: Reading) -> Dataset:
    """Classes keep the file's order, whatever their ids. Categories of one name are one class."""
    file = parse_json(path, _File, reading.encoding, unused="segmentation")
    classes = tuple(dict.fromkeys(category.name for category in file.categories))
    class_ids = {name: class_id for class_id, name in enumerate(classes)}
    labels = _labels_by_image(path, file, reading)
    is_rotated = any(label.is_rotated for found in labels.values() for label in found)
    has_bows = any(has_bow_and_stern(category.keypoints or []) for category in file.categories)

    notes: Counter[str] = Counter()
    pictures = []
    for image in file.images:
        labelled = classes if image.labelled is None else image.labelled
        with reading.attempt("bad label", path):
            if unknown := set(labelled) - set(classes):
                raise InputError(
                    f"{path}: {image.file_name} lists {min(unknown)!r} as labelled: no such category"
                )
        picture_path = None
        with reading.attempt("missing picture", path.parent / image.file_name):
            picture_path = _locate(path, image.file_name)
        if not picture_path:
            continue
        with reading.attempt("bad picture", picture_path):
            size = picture_size(picture_path)
            scale = scale_from_stated((image.width or 0, image.height or 0), size, notes)
            bows_known = has_bows if image.bows_known is None else image.bows_known
            found = labels[image.id]
            if is_rotated and (upright := sum(not label.is_rotated for label in found)):
                notes["boxes left upright, having no corners or no bow and stern"] += upright
            picture = replace(
                place_labels(picture_path, size, found, class_ids, scale, is_rotated, bows_known),
                labelled=frozenset(class_ids[name] for name in labelled if name in class_ids),
                exhaustive=image.exhaustive,
                source=image.source or "",
                group=image.group or "",
                weight=image.weight,
                water=_locate(path, image.water) if image.water else None,
            )
            pictures.append(picture)
    return Dataset(str(path), classes, tuple(pictures), notes)


def open_coco_files(root: Path, files: Sequence[Path], reading: Reading) -> Loaders:
    """A folder's only COCO file, or one for each split, which its name or its folder's gives."""
    by_split: dict[Split | None, Path] = {}
    for file in files:
        split = split_named(re.split(r"[\W_]+", str(file.relative_to(root)))) if len(files) > 1 else None
        if (other := by_split.setdefault(split, file)) != file:
            raise InputError(f"{root}: it holds several .json files, such as {other} and {file}; name one")
    by_split = {split: by_split[split] for split in SPLITS if split in by_split} or by_split
    read = cache(partial(read_coco, reading=reading))

    def load(path: Path) -> Dataset:
        classes = dict.fromkeys(name for file in by_split.values() for name in read(file).classes)
        return read(path).numbered_by(tuple(classes))

    return {split: partial(load, file) for split, file in by_split.items()}


def _labels_by_image(path: Path, file: _File, reading: Reading) -> dict[str, list[Label]]:
    categories = {category.id: category for category in file.categories}
    if any(categories[category.id].name != category.name for category in file.categories):
        raise InputError(f"{path}: two categories share an id")
    annotations = {}
    for row, fields in enumerate(file.annotations):
        with reading.attempt("bad label", path):
            annotations[row] = validate(path, _Annotation, fields, "annotations", row)
    if annotations and all(max(annotation.bbox) <= 1 for annotation in annotations.values()):
        raise InputError(f"{path}: its boxes are shares of the picture, and COCO's are in pixels")
    image_ids = {image.id for image in file.images}
    if len(image_ids) < len(file.images):
        raise InputError(f"{path}: two images share an id")

    labels = defaultdict(list)
    for row, annotation in annotations.items():
        with reading.attempt("bad label", path):
            if annotation.category_id not in categories:
                raise InputError(
                    f"{path}: annotations.{row}: no category has the id {annotation.category_id}"
                )
            if annotation.image_id not in image_ids:
                raise InputError(f"{path}: annotations.{row}: no image has the id {annotation.image_id}")
            labels[annotation.image_id].append(_label(annotation, categories[annotation.category_id]))
    return labels


def _label(annotation: _Annotation, category: _Category) -> Label:
    x, y, width, height = annotation.bbox
    shape = (
        [value for corner in annotation.corners or [] for value in corner]
        or hull_corners(category.keypoints or [], annotation.keypoints or [], (width, height))
        or [x, y, x + width, y + height]
    )
    return Label(category.name, shape, bool(annotation.iscrowd), (annotation.kind or "").strip() or None)


def _locate(labels: Path, file_name: str) -> Path:
    """Look where COCO itself and the usual labelling tools put pictures."""
    here, split = labels.absolute().parent, labels.stem.rpartition("_")[2]
    for root in (here, here.parent):
        for folder in (root, root / split, root / "images" / split, root / "images", root / "data"):
            if (picture := folder / file_name.replace("\\", "/")).is_file():
                return picture
    raise InputError(f"{labels}: cannot find the picture {file_name}, beside it or under images/")
