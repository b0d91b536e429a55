from dataclasses import dataclass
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
