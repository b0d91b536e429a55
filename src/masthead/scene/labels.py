from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

WATER, UNKNOWN_WATER = 255, 128  # values in a water mask; 0 is anything else
_COLUMNS = ("boxes", "class_ids", "crowd", "rotated", "kinds")  # of a picture, with a row for each object


@dataclass(frozen=True, eq=False)
class LabelledPicture:
    """A picture's file and what is known to be in it."""

    path: Path
    width: int
    height: int
    boxes: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    class_ids: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    crowd: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # regions to ignore
    labelled: frozenset[int] = frozenset()  # other classes may be present without a box
    exhaustive: bool = True  # False where even the labelled classes are boxed only in part
    source: str = ""
    weight: float = 1.0  # how often training draws it, relative to the usual
    water: Path | None = None  # its water mask
    group: str = ""  # near-duplicates share one
    rotated: np.ndarray | None = None  # (N, 5) as in geometry.rotated; `boxes` then bounds them
    bows_known: bool = False  # whether their angles point at the bow
    kinds: np.ndarray | None = None  # (N,) objects: a ship's type as its source names it, or None


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    classes: tuple[str, ...]
    pictures: tuple[LabelledPicture, ...]
    notes: Counter[str] = field(default_factory=Counter)  # what reading repaired or assumed, and how often

    @property
    def is_rotated(self) -> bool:
        return any(picture.rotated is not None for picture in self.pictures)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With these classes under new names. Classes that then share a name become one."""
        new = [names.get(name, name) for name in self.classes]
        return self.numbered_by(tuple(dict.fromkeys(new)), new)

    def numbered_by(self, classes: tuple[str, ...], own: Collection[str] | None = None) -> Self:
        """The same labels among `classes`, which holds all of its `own`. The others are not labelled."""
        ids = np.array([classes.index(name) for name in own or self.classes], int)
        pictures = (
            replace(p, class_ids=ids[p.class_ids], labelled=frozenset(ids[list(p.labelled)].tolist()))
            for p in self.pictures
        )
        return replace(self, classes=classes, pictures=tuple(pictures))

    def as_one_class(self, name: str, of: Collection[str] | None = None) -> Self:
        """The objects `of` these classes, by default of all, under one name. The rest become background."""
        ids = {number for number, known in enumerate(self.classes) if of is None or known in of}
        pictures = []
        for picture in self.pictures:
            kept = np.isin(picture.class_ids, list(ids))
            columns = {key: rows[kept] for key in _COLUMNS if (rows := getattr(picture, key)) is not None}
            columns["class_ids"] *= 0
            pictures.append(
                replace(picture, **columns, labelled=frozenset([0] if ids & picture.labelled else []))
            )
        return replace(self, classes=(name,), pictures=tuple(pictures))
