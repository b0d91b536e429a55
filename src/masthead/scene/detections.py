from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Detections:
    """What was found in one picture, as parallel arrays. Index it by mask, slice or positions."""

    boxes: np.ndarray  # (N, 4) x1, y1, x2, y2 in pixels of the upright picture
    scores: np.ndarray  # (N,) from 0 to 1
    class_ids: np.ndarray  # (N,) positions in `classes`
    classes: tuple[str, ...]
    # The probability of water on a coarse grid that spans the picture; None if the model gives none.
    water: np.ndarray | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.boxes.shape != (len(self), 4) or self.class_ids.shape != (len(self),):
            raise ValueError("boxes, scores and class_ids must describe the same number of objects")

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: Any) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[index])
        return replace(self, boxes=self.boxes[rows], scores=self.scores[rows], class_ids=self.class_ids[rows])

    def __add__(self, other: Self) -> Self:
        """Both sets of objects, with the classes and water of the first."""
        return replace(
            self,
            boxes=np.concatenate([self.boxes, other.boxes]),
            scores=np.concatenate([self.scores, other.scores]),
            class_ids=np.concatenate([self.class_ids, other.class_ids]),
        )

    @property
    def labels(self) -> np.ndarray:
        """(N,) class names, so that `found[found.labels == "vessel"]` selects."""
        return np.array(self.classes, dtype=object)[self.class_ids]

    def records(self) -> list[dict[str, Any]]:
        """One JSON-ready dictionary for each object."""
        return [
            {"label": label, "score": round(score, 4), "box": [round(side, 2) for side in box]}
            for label, score, box in zip(self.labels, self.scores.tolist(), self.boxes.tolist(), strict=True)
        ]
