from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Reading:
    """A hull number or a name."""

    text: str
    score: float  # from 0 to 1: that it is read rightly, and is the vessel's identity
    box: tuple[float, float, float, float]

    def record(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "score": round(self.score, 4),
            "box": [round(side, 2) for side in self.box],
        }
