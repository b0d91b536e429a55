from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from masthead.geometry.rotated import corners, headings_deg

_COLUMNS = ("boxes", "scores", "class_ids", "rotated", "kinds", "cameras", "bearings")


@dataclass(frozen=True, eq=False)
class Detections:
    """What was found in one picture, as parallel arrays. Index it by mask, slice or positions."""

    boxes: np.ndarray  # (N, 4) x1, y1, x2, y2 in pixels of the upright picture
    scores: np.ndarray  # (N,) from 0 to 1
    class_ids: np.ndarray  # (N,) positions in `classes`
    classes: tuple[str, ...]
    # The probability of water on a coarse grid that spans the picture; None if the model gives none.
    water: np.ndarray | None = field(default=None, repr=False)
    rotated: np.ndarray | None = None  # (N, 5) as in geometry.rotated, from a rotated model
    bows_known: bool = False  # whether their angles point at the bow
    kinds: np.ndarray | None = None  # (N,) objects: a vessel's type, or None
    cameras: np.ndarray | None = None  # (N,) objects: of a rig, the name of the one that sees it best
    bearings: np.ndarray | None = None  # (N,) radians clockwise from a rig's bow
    blind: tuple[str, ...] | None = None  # the names of a rig's cameras that show nothing

    def __post_init__(self) -> None:
        if self.boxes.shape[1:] != (4,) or any(len(rows) != len(self) for rows in self._columns().values()):
            raise ValueError("boxes, scores and class_ids must describe the same number of objects")

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: Any) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[index])
        return replace(self, **{name: column[rows] for name, column in self._columns().items()})

    def __add__(self, other: Self) -> Self:
        """Both sets of objects, with the classes and water of the first."""
        columns = self._columns().items()
        joined: dict[str, Any] = {
            name: np.concatenate([rows, getattr(other, name)]) for name, rows in columns
        }
        return replace(self, **joined)

    def _columns(self) -> dict[str, Any]:
        return {name: column for name in _COLUMNS if (column := getattr(self, name)) is not None}

    @property
    def labels(self) -> np.ndarray:
        """(N,) class names, so that `found[found.labels == "vessel"]` selects."""
        return np.array(self.classes, dtype=object)[self.class_ids]

    @property
    def corners(self) -> np.ndarray | None:
        """(N, 4, 2) of each rotated box, clockwise from the port bow."""
        return None if self.rotated is None else corners(self.rotated)

    @property
    def headings_deg(self) -> np.ndarray | None:
        """(N,) clockwise from up; below 180 unless `bows_known`."""
        return None if self.rotated is None else headings_deg(self.rotated, self.bows_known)

    def records(self) -> list[dict[str, Any]]:
        """One JSON-ready dictionary for each object."""
        columns = {
            "label": self.labels,
            "score": self.scores.astype(float).round(4),
            "box": self.boxes.astype(float).round(2),
            "kind": self.kinds,
            "camera": self.cameras,
        }
        if self.bearings is not None:
            columns["relative_bearing_deg"] = np.degrees(self.bearings).round(2) % 360
        if self.rotated is not None:
            columns["corners"] = corners(self.rotated).round(2)
            columns["heading_deg"] = self.headings_deg
            columns["bow_known"] = np.full(len(self), self.bows_known)
        lists = {key: column.tolist() for key, column in columns.items() if column is not None}
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
