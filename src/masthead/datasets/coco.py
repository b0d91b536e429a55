"""COCO detection JSON, with the optional image fields of docs/training.md."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from pydantic import BaseModel, FiniteFloat, PositiveFloat

from masthead.datasets.repair import repair_boxes
from masthead.datasets.text import ClassName, parse_json
from masthead.errors import InputError
from masthead.media.pictures import picture_size
from masthead.scene import Dataset, LabelledPicture


class _Category(BaseModel, coerce_numbers_to_str=True):
    id: str
    name: ClassName


class _Image(BaseModel, coerce_numbers_to_str=True):
    id: str
    file_name: str
    width: FiniteFloat | None = None
    height: FiniteFloat | None = None
    labelled: list[ClassName] | None = None
    exhaustive: bool = True
    source: str | None = None
    weight: PositiveFloat = 1.0
    water: str | None = None


class _Annotation(BaseModel, coerce_numbers_to_str=True):
    image_id: str
    category_id: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool | None = False


class _File(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: Path, encoding: str | None = None) -> Dataset:
    """Classes keep the file's order, whatever their ids. Categories of one name are one class."""
    file = parse_json(path, _File, encoding)
    classes = tuple(dict.fromkeys(category.name for category in file.categories))
    class_ids = {category.id: classes.index(category.name) for category in file.categories}
    if any(classes[class_ids[category.id]] != category.name for category in file.categories):
        raise InputError(f"{path}: two categories share an id")
    if file.annotations and all(max(annotation.bbox) <= 1 for annotation in file.annotations):
        raise InputError(f"{path}: its boxes are shares of the picture, and COCO's are in pixels")
    image_ids = {image.id for image in file.images}
    if len(image_ids) < len(file.images):
        raise InputError(f"{path}: two images share an id")
    annotations = defaultdict(list)
    for row, annotation in enumerate(file.annotations):
        if annotation.category_id not in class_ids:
            raise InputError(f"{path}: annotations.{row}: no category has the id {annotation.category_id}")
        if annotation.image_id not in image_ids:
            raise InputError(f"{path}: annotations.{row}: no image has the id {annotation.image_id}")
        annotations[annotation.image_id].append(annotation)

    notes: Counter[str] = Counter()
    pictures = []
    for image in file.images:
        if unknown := set(image.labelled or ()) - set(classes):
            raise InputError(
                f"{path}: {image.file_name} lists {min(unknown)!r} as labelled: no such category"
            )
        file_path = _locate(path, image.file_name)
        width, height = picture_size(file_path)
        found = annotations[image.id]
        boxes = np.array([annotation.bbox for annotation in found], np.float32).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        # A size that is merely turned was read without the EXIF orientation, and says nothing of scale.
        if image.width and image.height and {image.width, image.height} != {width, height}:
            boxes *= np.tile([width / image.width, height / image.height], 2)
            notes["pictures not of their stated size, whose boxes were scaled"] += 1
        picture = LabelledPicture(
            file_path,
            width,
            height,
            boxes,
            class_ids=np.array([class_ids[annotation.category_id] for annotation in found], int),
            crowd=np.array([bool(annotation.iscrowd) for annotation in found], bool),
            labelled=frozenset(map(classes.index, classes if image.labelled is None else image.labelled)),
            exhaustive=image.exhaustive,
            source=image.source or "",
            weight=image.weight,
            water=_locate(path, image.water) if image.water else None,
        )
        pictures.append(repair_boxes(picture, notes))
    return Dataset(str(path), classes, tuple(pictures), notes)


def _locate(labels: Path, file_name: str) -> Path:
    """Look where COCO itself and the usual labelling tools put pictures."""
    here, split = labels.absolute().parent, labels.stem.rpartition("_")[2]
    for root in (here, here.parent):
        for folder in (root, root / split, root / "images" / split, root / "images", root / "data"):
            if (picture := folder / file_name.replace("\\", "/")).is_file():
                return picture
    raise InputError(f"{labels}: cannot find the picture {file_name}, beside it or under images/")
