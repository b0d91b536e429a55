"""A new folder of labelled pictures, in any format."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from masthead.datasets.about import About, write_about
from masthead.datasets.classes import write_classes
from masthead.datasets.coco_writer import write_coco
from masthead.datasets.dota import write_dota
from masthead.datasets.losses import HOLD_NO_CROWD, count_losses
from masthead.datasets.reading import Format, Split
from masthead.datasets.repair import select_boxes
from masthead.datasets.rows import write_rows
from masthead.datasets.shapes import rotated_boxes
from masthead.datasets.theta import write_theta
from masthead.datasets.voc import write_voc
from masthead.datasets.yolo import write_yolo
from masthead.errors import InputError
from masthead.scene import Dataset, LabelledPicture

# Where pictures go, and where their label files do. `{}` is the split.
_FOLDERS = {
    "coco": ("images/{}", ""),
    "yolo": ("images/{}", "labels/{}"),
    "voc": ("JPEGImages", "Annotations"),
    "dota": ("{}/images", "{}/labelTxt"),
    "theta": ("{}/images", "{}/labels"),
}
_LABEL_FILES: dict[str, tuple[str, Callable[[Path, LabelledPicture, Sequence[str]], None]]] = {
    "yolo": (".txt", lambda path, picture, _: write_yolo(path, picture)),
    "voc": (".xml", write_voc),
    "dota": (".txt", write_dota),
    "theta": (".txt", lambda path, picture, _: write_theta(path, picture.class_ids, rotated_boxes(picture))),
}


def refuse_used(out: Path, source: Path | None = None) -> None:
    """`out` must be new or empty, and outside `source`, whose pictures it would double."""
    if source and source.resolve() in out.resolve().parents:
        raise InputError(f"{out}: it would become part of {source}; name a folder outside it")
    if out.suffix.lower() in (".json", ".yaml", ".yml"):
        raise InputError(f"{out}: name a folder, which will hold the pictures and their labels")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: it exists, and nothing is overwritten; name a new or an empty folder")


def write_dataset(
    splits: Mapping[Split | None, Dataset], out: Path, format: Format, strict: bool = False
) -> Counter[str]:
    """Copy the pictures to `out`, which appears whole or not at all, and write their labels.

    The splits share their classes; None is the key of data with no split. Gives what the format
    could not hold, which `strict` makes an error.
    """
    refuse_used(out)
    pictures = [picture for dataset in splits.values() for picture in dataset.pictures]
    classes, about = next(iter(splits.values())).classes, _about(pictures, format)
    losses = count_losses(pictures, classes, format, about)
    if strict and losses:
        raise InputError(f"{format} cannot hold it all: " + "; ".join(f"{k}: {n}" for k, n in losses.items()))
    target = out.resolve()
    aside = (target if target.exists() else target.parent) / f".partial-{os.getpid()}"
    aside.mkdir(parents=True)
    try:
        stems = _UniqueStems()
        for split, dataset in splits.items():
            _write_split(aside, split, dataset, format, stems)
        if format == "yolo":
            _write_data_yaml(aside, splits)
        elif format != "coco":
            write_classes(aside, classes)
        if format != "coco":
            write_about(aside, about)
        _move_in(aside, target)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
    return losses


class _UniqueStems:
    """A label file is found by its picture's stem, in which case and outer spaces may not count."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def take(self, path: Path) -> str:
        stem = wanted = " ".join(path.stem.replace("\\", "_").split()).lstrip(".") or "picture"
        while self._uses[stem.casefold()]:
            self._uses[wanted.casefold()] += 1
            stem = f"{wanted}-{self._uses[wanted.casefold()]}"
        self._uses[stem.casefold()] = 1
        return stem


def _about(pictures: Sequence[LabelledPicture], format: Format) -> About:
    boxed = [picture.bows_known for picture in pictures if len(picture.boxes)]
    bows, sources = bool(boxed) and all(boxed), {picture.source for picture in pictures}
    return About(
        bows=None if bows == About().has_bows(format) else bows,
        source=sources.pop() if len(sources) == 1 else "",
    )


def _write_split(
    root: Path, split: Split | None, dataset: Dataset, format: Format, stems: _UniqueStems
) -> None:
    pictures, labels = (root / folder.format(split or ".") for folder in _FOLDERS[format])
    copies = []
    for picture in dataset.pictures:
        stem = stems.take(picture.path)
        copy = replace(picture, path=_copy(picture.path, pictures, stem))
        if format == "coco":
            copy = replace(copy, water=picture.water and _copy(picture.water, root / "water", stem))
        else:
            suffix, write = _LABEL_FILES[format]
            held = select_boxes(copy, ~copy.crowd) if format in HOLD_NO_CROWD else copy
            write(labels / (stem + suffix), held, dataset.classes)
        copies.append(copy)
    if format == "coco":
        write_coco(root / f"{split or 'labels'}.json", replace(dataset, pictures=tuple(copies)))
    if format == "voc" and split:
        write_rows(root / f"ImageSets/Main/{split}.txt", ([copy.path.stem] for copy in copies))


def _copy(file: Path, folder: Path, stem: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(file, folder / (stem + file.suffix))


def _write_data_yaml(root: Path, splits: Mapping[Split | None, Dataset]) -> None:
    """Other tools insist on a val, so data with no split names its pictures twice."""
    folders = {str(split): f"images/{split}" for split in splits}
    if None in splits:
        folders = {"train": "images", "val": "images"}
    task = {"task": "obb"} if any(dataset.is_rotated for dataset in splits.values()) else {}
    content = {**folders, **task, "names": dict(enumerate(next(iter(splits.values())).classes))}
    (root / "data.yaml").write_text(yaml.safe_dump(content, allow_unicode=True, sort_keys=False), "utf-8")


def _move_in(aside: Path, target: Path) -> None:
    """A folder that exists stays, since a shell may be in it."""
    if aside.parent == target:
        for entry in aside.iterdir():
            shutil.move(entry, target)
    else:
        aside.rename(target)
