"""Labelled pictures in the formats that users bring."""

from pathlib import Path

from masthead.datasets.coco import read_coco
from masthead.datasets.water import read_water
from masthead.datasets.yolo import NoSuchSplitError, Split, read_yolo
from masthead.errors import InputError
from masthead.scene import Dataset

__all__ = ["Split", "read_dataset", "read_validation", "read_water"]


def read_dataset(path: str | Path, split: Split = "train", encoding: str | None = None) -> Dataset:
    """A COCO file, which is one split already, or the `split` of a YOLO data.yaml or of its folder."""
    path = Path(path)
    if (path / "data.yaml").is_file():
        path /= "data.yaml"
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if path.suffix.lower() == ".json":
        dataset = read_coco(path, encoding)
    elif path.suffix.lower() in (".yaml", ".yml"):
        dataset = read_yolo(path, split, encoding)
    else:
        raise InputError(f"{path}: expected a COCO .json file or a YOLO data.yaml")
    if not dataset.pictures or not dataset.classes:
        raise InputError(f"{path}: it holds no {'classes' if dataset.pictures else 'pictures'}")
    return dataset


def read_validation(path: Path, encoding: str | None = None) -> Dataset | None:
    """The validation split that comes with training data, if any does."""
    try:
        return None if path.suffix.lower() == ".json" else read_dataset(path, "val", encoding)
    except NoSuchSplitError:
        return None
