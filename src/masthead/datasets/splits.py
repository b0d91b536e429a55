"""From the path that a user gives to the splits that it holds."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from masthead.datasets.coco import open_coco_files, read_coco
from masthead.datasets.folder import open_folder
from masthead.datasets.reading import Format, Loaders, Reading, Split
from masthead.datasets.repair import repair_boxes
from masthead.datasets.yolo import open_yolo
from masthead.errors import InputError
from masthead.media.sources import visible_files
from masthead.scene import Dataset

type Splits = dict[Split | None, Dataset]  # the only key is None where the data has no split


def open_data(path: Path, reading: Reading) -> tuple[Format, Loaders]:
    """The name of its format, and how to read each split as it is, with no box repaired."""
    if (path / "data.yaml").is_file():
        path /= "data.yaml"
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if path.is_dir():
        files = list(visible_files(path))
        if opened := open_folder(path, files, reading):
            return opened
        near = (file for file in files if path in file.parents[:2])
        if coco_files := [file for file in near if file.suffix.lower() == ".json"]:
            return "coco", open_coco_files(path, coco_files, reading)
        raise InputError(
            f"{path}: no picture here has an .xml or .txt label file of its name, and there is no"
            " data.yaml or COCO .json file"
        )
    if path.suffix.lower() == ".json":
        return "coco", {None: partial(read_coco, path, reading)}
    if path.suffix.lower() in (".yaml", ".yml"):
        return "yolo", open_yolo(path, reading)
    raise InputError(f"{path}: expected a COCO .json file, a YOLO data.yaml or a folder of labelled pictures")


def read_dataset(path: str | Path, split: Split = "train", encoding: str | None = None) -> Dataset:
    """The `split` of labelled pictures in any format, or all of them if they have no split.

    Where there is no `val`, `test` stands in for it.
    """
    return _read_split(path, open_data(Path(path), Reading(encoding))[1], split)


def read_validation(path: str | Path, encoding: str | None = None) -> Dataset | None:
    """The validation split that comes with training data, if any does."""
    loaders = open_data(Path(path), Reading(encoding))[1]
    return _read_split(path, loaders, "val") if loaders.keys() & {"val", "test"} else None


def read_splits(path: str | Path, encoding: str | None = None) -> tuple[Format, Splits]:
    """The name of the data's format, and every split of it."""
    format, loaders = open_data(Path(path), Reading(encoding))
    return format, {split: _repaired(load()) for split, load in loaders.items()}


def _read_split(path: str | Path, loaders: Loaders, split: Split) -> Dataset:
    if load := loaders.get(None) or loaders.get(split):
        return _repaired(load())
    if split != "val" or "test" not in loaders:
        raise InputError(f"{path}: it has no {split} split")
    dataset = _repaired(loaders["test"]())
    dataset.notes["pictures of the test split, there being no val"] = len(dataset.pictures)
    return dataset


def _repaired(dataset: Dataset) -> Dataset:
    if not dataset.pictures or not dataset.classes:
        raise InputError(f"{dataset.name}: it holds no {'classes' if dataset.pictures else 'pictures'}")
    notes = Counter(dataset.notes)
    pictures = tuple(repair_boxes(picture, notes) for picture in dataset.pictures)
    return replace(dataset, pictures=pictures, notes=notes)
