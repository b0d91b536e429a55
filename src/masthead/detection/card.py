"""What a model file says about itself."""

from typing import Any

from pydantic import BaseModel, Field, PositiveInt

METADATA_KEY = "masthead"
FORMAT_VERSION = 1


class Card(BaseModel, frozen=True):
    """Stored as JSON in the ONNX metadata. docs/models.md describes the graph that goes with it."""

    format_version: int = FORMAT_VERSION
    classes: tuple[str, ...] = Field(min_length=1)

    # Preprocessing
    overview_pixels: PositiveInt = 384 * 640  # the area to which a whole frame is shrunk
    side_multiple: PositiveInt = 64
    max_gain: float = 1.0  # of the contrast stretch

    sees_water: bool = False
    min_score: float = 0.35  # the default threshold
    recipe: str | None = None
    provenance: dict[str, Any] = {}
    scores: dict[str, float | None] = {}
