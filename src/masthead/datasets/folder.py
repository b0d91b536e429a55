"""A folder of pictures with a label file for each, taken as it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from masthead.datasets import layout
from masthead.datasets.about import read_about
from masthead.datasets.classes import CLASS_LIST, ordered_classes, read_classes
from masthead.datasets.label_files import LabelFiles, read_text_files, read_xml_files
from masthead.datasets.reading import Format, Loaders, Reading
from masthead.datasets.shapes import Size, note_background, place_labels, scale_from_stated
from masthead.media.pictures import picture_size
from masthead.media.sources import PICTURE_SUFFIXES
from masthead.scene import Dataset


def open_folder(root: Path, files: Sequence[Path], reading: Reading) -> tuple[Format, Loaders] | None:
    """Its format and its splits, or None if no picture has a label file. All splits share their classes."""
    found = [file for file in files if file.suffix.lower() in PICTURE_SUFFIXES]
    xml, text = ([file for file in files if file.suffix.lower() == suffix] for suffix in (".xml", ".txt"))
    pairings = ((layout.pair_labels(found, candidates), candidates) for candidates in (xml, text))
    pairs, candidates = max(pairings, key=lambda pairing: len(pairing[0]))
    if not pairs:
        return None

    notes: Counter[str] = Counter()
    pictures = layout.among_labelled(root, found, pairs)
    splits = layout.split_pictures(root, pictures, text, reading.encoding)
    notes["pictures passed over, in folders where none is labelled"] = len(found) - len(pictures)
    if len(splits) > 1:
        notes["pictures passed over, being in no split"] = len(splits.pop(None, []))
    paths = dict.fromkeys(pairs.values())
    stems = {path.stem for path in paths}
    rivals = [file for file in (*xml, *text) if file.stem in stems and file not in paths]
    if rivals:
        notes[f"label files passed over for another of their name, such as {rivals[0]}"] = len(rivals)
    for orphan in _orphans(candidates, set(paths)):
        notes["label files passed over, having no picture"] += 1
        reading.mention("missing picture", orphan, "no picture has this label file's name")

    # A split that is given by itself keeps the classes and the facts of the folder that it is in.
    homes = [root, root.absolute().parent] if layout.split_named([root.absolute().name]) else [root]
    lists = [file for file in text if file.name.lower() == CLASS_LIST and file not in paths]
    lists = lists or [home / CLASS_LIST for home in homes[1:] if (home / CLASS_LIST).is_file()]
    listed, about = read_classes(lists, reading.encoding), read_about(*homes)
    if candidates is xml:
        label_files = read_xml_files(list(paths), reading)
    else:
        label_files = read_text_files(root, list(paths), listed, reading, notes)
    every_label = [label for labels in label_files.labels.values() for label in labels]
    classes = ordered_classes(listed, (label.name for label in every_label))
    place = partial(
        place_labels,
        class_ids={name: class_id for class_id, name in enumerate(classes)},
        is_rotated=any(label.is_rotated for label in every_label),
        bows_known=about.has_bows(label_files.format),
    )

    def load(members: Sequence[Path]) -> Dataset:
        own_notes, labelled = +notes, []
        for path in members:
            with reading.attempt("bad picture", path):
                size, label_path = picture_size(path), pairs.get(path)
                labels = label_files.labels.get(label_path, []) if label_path else []
                note_background(label_path, labels, own_notes)
                scale = _scale(label_files, label_path, size, own_notes) if label_path else (1, 1)
                labelled.append(replace(place(path, size, labels, scale=scale), source=about.source))
        return Dataset(str(root), classes, tuple(labelled), own_notes)

    return label_files.format, {split: partial(load, members) for split, members in splits.items()}


def _orphans(candidates: Sequence[Path], paired: set[Path]) -> list[Path]:
    """Label files without a picture, among others that have one."""
    folders = {path.parent for path in paired}
    return [
        path
        for path in candidates
        if path.parent in folders
        and path not in paired
        and not path.name.lower().startswith((CLASS_LIST, "readme", "license"))
    ]


def _scale(files: LabelFiles, path: Path, size: tuple[int, int], notes: Counter[str]) -> Size:
    if files.in_shares:
        if files.format == "theta" and size[0] != size[1]:
            notes["pictures not square, where w is read as a share of the width and h of the height"] += 1
        return size
    stated = files.stated_sizes.get(path, size)
    if min(stated) < 1:
        notes["label files that state no size, which was read from the picture"] += 1
    return scale_from_stated(stated, size, notes)
