"""What a model file says about itself."""

import math
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt

METADATA_KEY = "masthead"
FORMAT_VERSION = 1
Suppression = Literal["mean", "greedy", "soft", "polygon", "polygon-mean", "r-iou"]


class Card(BaseModel, frozen=True):
    """Stored as JSON in the ONNX metadata. docs/models.md describes the graph that goes with it."""

    format_version: int = FORMAT_VERSION
    classes: tuple[str, ...] = Field(min_length=1)

    # Preprocessing
    overview_pixels: PositiveInt = 384 * 640  # the area to which a whole frame is shrunk
    max_scale: PositiveFloat = 1.0  # by which a smaller frame is magnified
    side_multiple: PositiveInt = 64
    max_gain: float = 1.0  # of the contrast stretch

    # Reading its output
    sees_water: bool = False
    closer_look: bool = True  # whether the default mode makes more than one pass
    suppression: Suppression = "mean"
    bows_known: bool = False  # whether a rotated box points at the bow
    close_up: bool = False  # whether `scores` has one column, and a second graph tells the class
    min_score: float = 0.35  # the default threshold

    # How it was made
    recipe: str | None = None
    settings: dict[str, Any] = {}  # the recipe's
    parameters: int | None = None
    operations: int | None = None  # multiply-adds for a 640x384 picture
    provenance: dict[str, Any] = {}
    scores: dict[str, float | None] = {}

    @classmethod
    def overhead(cls, classes: tuple[str, ...], suppression: Suppression, bows_known: bool) -> Self:
        """From above, ships are small and lie anywhere, so pictures are magnified rather than shrunk."""
        return cls(
            classes=classes,
            overview_pixels=1536**2,
            max_scale=1.25,
            suppression=suppression,
            bows_known=bows_known,
        )

    @property
    def is_rotated(self) -> bool:
        return self.suppression in ("polygon", "polygon-mean", "r-iou")

    def scale_for(self, width: int, height: int) -> float:
        """Of the first pass over a frame of this size."""
        return min(self.max_scale, math.sqrt(self.overview_pixels / (width * height)))
