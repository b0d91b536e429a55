"""Which file in a folder labels which picture, and which split each picture is in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from masthead.datasets.reading import SPLITS, Split
from masthead.text import read_text

_SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_PICTURE_FOLDERS = {"images", "image", "img", "imgs", "jpegimages"}
_LABEL_FOLDERS = {"annfiles", "annotation", "annotations", "label", "labels", "labeltxt", "xml", "xmls"}


def pair_labels(pictures: Sequence[Path], labels: Sequence[Path]) -> dict[Path, Path]:
    """Each picture's label file: the one in the matching place, or else the only one left of its name."""
    by_place = {_place(label): label for label in labels}
    pairs = {picture: by_place[place] for picture in pictures if (place := _place(picture)) in by_place}
    taken = set(pairs.values())
    spare = _by_unique_stem([label for label in labels if label not in taken])
    waiting = _by_unique_stem([picture for picture in pictures if picture not in pairs])
    return pairs | {picture: spare[stem] for stem, picture in waiting.items() if stem in spare}


def among_labelled(root: Path, pictures: Sequence[Path], labelled: Iterable[Path]) -> list[Path]:
    """Without the folders in which nothing is labelled, such as masks, previews or a blind test set."""

    def home(picture: Path) -> tuple[Path, Split | None]:
        inside = picture.relative_to(root)
        above = (folder for folder in inside.parents if folder.name.lower() in _PICTURE_FOLDERS)
        return next(above, inside.parent), split_named(inside.parent.parts)

    homes = set(map(home, labelled))
    return [picture for picture in pictures if home(picture) in homes]


def split_named(words: Iterable[str]) -> Split | None:
    """The first of `words` that names a split, as `valid` and `train2017` do."""
    names = (re.sub(r"\d{4}$", "", word.lower()) for word in words)
    return next((_SPLIT_NAMES[name] for name in names if name in _SPLIT_NAMES), None)


def split_pictures(
    root: Path, pictures: Sequence[Path], files: Sequence[Path], encoding: str | None
) -> dict[Split | None, list[Path]]:
    """By VOC's ImageSets, or else by the names of their folders. None holds those that are in no split."""
    listed = _image_sets(files, encoding)
    splits = defaultdict(list)
    for picture in pictures:
        of_lists = (split for folder in picture.parents for split in listed.get((folder, picture.stem), ()))
        for split in [*of_lists] or [split_named(picture.relative_to(root).parent.parts)]:
            splits[split].append(picture)
    return {split: splits[split] for split in (*SPLITS, None) if split in splits}


def _image_sets(files: Sequence[Path], encoding: str | None) -> dict[tuple[Path, str], set[Split | None]]:
    """The splits of each name that is listed, by the folder that holds the ImageSets."""
    listed: dict[tuple[Path, str], set[Split | None]] = defaultdict(set)
    for file in files:
        sets = file.parent.parent if file.parent.name.lower() == "main" else file.parent
        split = _SPLIT_NAMES.get(file.stem.lower())
        is_repeat = file.stem.lower() == "trainval" and file.with_stem("train").exists()
        if split and sets.name.lower() == "imagesets" and not is_repeat:
            for name in map(str.strip, read_text(file, encoding).splitlines()):
                listed[sets.parent, name.replace("\\", "/").rpartition("/")[2]].add(split)
    return listed


def _place(path: Path) -> tuple[str, ...]:
    """What a picture's path and its label's have in common."""
    folders = (name for name in path.parent.parts if name.lower() not in _PICTURE_FOLDERS | _LABEL_FOLDERS)
    return (*folders, path.stem)


def _by_unique_stem(paths: Sequence[Path]) -> dict[str, Path]:
    counts = Counter(path.stem for path in paths)
    return {path.stem: path for path in paths if counts[path.stem] == 1}
