from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from masthead.scene.detections import Detections


@dataclass(frozen=True, eq=False)
class Frame:
    """One upright picture of a source."""

    image: np.ndarray  # (H, W, 3) RGB uint8
    source: str
    index: int = 0
    time: float | None = None  # seconds since the video's first frame; None for a still
    pixel_aspect: float = 1.0  # a pixel's width over its height

    def header(self) -> dict[str, Any]:
        """The keys with which every JSON object about a frame begins."""
        return {
            "source": self.source,
            "frame": self.index,
            "time": None if self.time is None else round(self.time, 6),
            "width": self.image.shape[1],
            "height": self.image.shape[0],
        }

    def record(self, found: Detections) -> dict[str, Any]:
        """The JSON object of `masthead detect`."""
        health = {} if found.blind is None else {"blind": list(found.blind)}
        return self.header() | health | {"detections": found.records()}


@dataclass(frozen=True, eq=False)
class Shot:
    """A frame whose colours are worked out only if they are asked for: most frames of a voyage need none."""

    develop: Callable[[], np.ndarray]
    source: str = ""
    index: int = 0
    time: float = 0.0
    luma: np.ndarray | None = None  # (H, W) uint8, where that is at hand

    @cached_property
    def image(self) -> np.ndarray:
        return self.develop()

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        height, width = (self.image if self.luma is None else self.luma).shape[:2]
        return width, height
