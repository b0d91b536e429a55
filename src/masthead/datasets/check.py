"""Everything that is wrong with labelled pictures, found in one go."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from masthead.datasets.box_faults import box_faults
from masthead.datasets.duplicates import near_duplicates
from masthead.datasets.fingerprints import read_fingerprints
from masthead.datasets.leaks import Member, find_leaks
from masthead.datasets.reading import Fault, Format, Reading, Split
from masthead.datasets.splits import open_data
from masthead.scene import Dataset, LabelledPicture


def count_boxes(dataset: Dataset) -> dict[str, int]:
    """Of each class, without the regions to ignore."""
    counts = Counter(k for p in dataset.pictures for k in p.class_ids[~p.crowd].tolist())
    return {name: counts[class_id] for class_id, name in enumerate(dataset.classes)}


@dataclass(frozen=True)
class Part:
    """One split of one path, with no box repaired."""

    data: Path
    format: Format
    split: Split | None
    dataset: Dataset

    def record(self) -> dict[str, Any]:
        pictures = self.dataset.pictures
        return {
            "data": str(self.data),
            "format": self.format,
            "split": self.split,
            "pictures": len(pictures),
            "background": sum(not len(picture.boxes) for picture in pictures),
            "rotated": self.dataset.is_rotated,
            "classes": count_boxes(self.dataset),
            "ignored": sum(int(picture.crowd.sum()) for picture in pictures),
            "notes": dict(self.dataset.notes),
        }


class Check:
    """Reads the labels at once. `examine` then decodes the pictures."""

    def __init__(self, paths: Sequence[Path], encoding: str | None = None) -> None:
        self.parts: list[Part] = []
        self.faults: list[Fault] = []
        self.near_duplicates: list[list[Path]] = []  # in one split or in several
        self._reading = Reading(encoding, self.faults)
        for path in dict.fromkeys(paths):
            with self._reading.attempt("bad data", path):
                format, loaders = open_data(path, self._reading)
                for split, load in loaders.items():
                    with self._reading.attempt("bad data", path):
                        self._add(Part(path, format, split, load()))

    @property
    def pictures(self) -> list[tuple[Part, LabelledPicture]]:
        return [(part, picture) for part in self.parts for picture in part.dataset.pictures]

    def examine(self, advance: Callable[[], None] = lambda: None) -> None:
        """Data with no split counts as a split of its own."""
        pictures = self.pictures
        prints = read_fingerprints([picture.path for _, picture in pictures], self._reading, advance)
        members = [
            Member(p.path, part.split or str(part.data), each, (part.data, p.group) if p.group else None)
            for (part, p), each in zip(pictures, prints, strict=True)
            if each
        ]
        alike = near_duplicates([member.fingerprint for member in members])
        self.near_duplicates = [[members[k].path for k in group] for group in alike if len(group) > 1]
        self.faults += find_leaks(members, alike)
        self.faults.sort(key=lambda fault: (fault.kind, fault.path))

    def record(self) -> dict[str, Any]:
        """The JSON object of `masthead data check`."""
        return {
            "splits": [part.record() for part in self.parts],
            "faults": [
                {"kind": f.kind, "path": str(f.path), "other": f.other and str(f.other), "message": f.message}
                for f in self.faults
            ],
            "near_duplicates": [list(map(str, group)) for group in self.near_duplicates],
        }

    def _add(self, part: Part) -> None:
        self.parts.append(part)
        if not part.dataset.pictures or not part.dataset.classes:
            lacking = "classes" if part.dataset.pictures else "pictures"
            self._reading.mention("bad data", part.data, f"{part.split or 'it'} holds no {lacking}")
        spellings: dict[str, str] = {}
        for name in part.dataset.classes:
            if (first := spellings.setdefault(name.casefold(), name)) != name:
                self._reading.mention(
                    "bad data", part.data, f"classes {first} and {name} differ only in case"
                )
        for picture in part.dataset.pictures:
            self.faults += box_faults(picture, part.dataset.classes)
