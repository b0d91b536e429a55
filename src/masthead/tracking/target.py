"""One followed object: where it lies in the steady frame, and how sure it is."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry.camera import View, angles_of, bearings_of, rays_along, turned_near, wrapped

SHOWN_FOR = 0.7  # seconds after its last sight, for which its box is followed in the picture
# The score, in the detector's thresholds, that speaks neither for an object nor against it, at these shares
# of a picture's width. A far boat is always faint, but what is large and faint is a building or the own bow.
_WORTHLESS, _SHARES = (0.5, 0.9), (0.03, 0.08)
_DOUBTFUL, _CONVINCING, _MOST_EVIDENCE = 0.6, 1.2, 2.0  # in thresholds
_MISS = 0.4  # what a miss takes besides
_SMOOTHING, _JITTER = 0.3, 0.25  # seconds, for a bearing that moves by under this share of the object's width
_RAKED = (
    0.22  # of a hull's rise over its length, by which a rolled box ends below its middle; 0.5 for a barge
)
_GLINT = 0.115  # seconds: what is seen for no longer is no object


def upright_spans(view: View, boxes: np.ndarray) -> np.ndarray:
    """As View.spans, for things that float level: a rolled camera's box is deeper than they are."""
    yaw, _, roll = angles_of(view.rotation)
    (x, y), (width, height) = box_ops.centres(boxes).T, box_ops.sizes(boxes).T
    half, slope = width / 2, math.tan(roll)
    foot = boxes[:, 3] - np.minimum(_RAKED * width * abs(slope), height / 2)
    points = [
        [x - half, y + half * slope],
        [x + (foot - y) * slope, foot],
        [x + half, y - half * slope],
        [x - height / 2 * slope, boxes[:, 1]],
    ]
    angles = bearings_of(view.rays(np.transpose(points, (2, 0, 1))))
    spans = angles[:, [0, 1, 2, 3], [0, 1, 0, 1]]
    spans[:, ::2] = wrapped(spans[:, ::2] - yaw) + yaw
    return spans


@dataclass(eq=False)
class Target:
    span: np.ndarray  # (4,) when it was last seen
    box: np.ndarray  # (4,) in the pixels of its camera, now
    camera: int
    born_at: float
    seen_at: float = 0.0
    id: int | None = None  # given when it is confirmed
    rate: float = 0.0  # of its bearing
    is_cut: bool = False
    is_followed: bool = True  # in the picture, since it was last seen
    sights: int = 0
    score: float = 0.0
    evidence: float = 0.0
    _lag: float = 0.0  # of its smoothed bearing, behind its span
    labels: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)

    @property
    def label(self) -> str:
        return self.labels.most_common(1)[0][0]

    @property
    def is_convincing(self) -> bool:
        return self.evidence >= _CONVINCING and self.seen_at - self.born_at > _GLINT

    @property
    def is_shown(self) -> bool:
        """Whether it is seen, and not only expected."""
        return self.is_followed and self.evidence > _DOUBTFUL

    def span_at(self, time: float) -> np.ndarray:
        return self.span + np.array([1, 0, 1, 0]) * self.rate * (time - self.seen_at)

    def bearing_at(self, time: float) -> float:
        return float(self.span[0] + self.span[2]) / 2 + self._lag + self.rate * (time - self.seen_at)

    def weigh(self, thresholds: float, share: float = 0) -> None:
        """A look's score over the detector's threshold, or 0 for a miss, and its share of the picture."""
        self.evidence += thresholds - float(np.interp(share, _SHARES, _WORTHLESS)) - _MISS * (not thresholds)
        self.evidence = min(max(self.evidence, -1 if self.id is None else 0), _MOST_EVIDENCE)

    def see(self, span: np.ndarray, box: np.ndarray, camera: int, score: float, time: float) -> None:
        """A faint box counts for less beside the one that was followed here."""
        elapsed, span = time - self.seen_at, turned_near(span[None], self.span)[0]
        if self.sights:
            miss = (span[0] + span[2]) / 2 - self.bearing_at(time)
            self.rate += miss / (min(time - self.born_at, 3) + elapsed)
            self._lag = -miss * math.exp(-elapsed / _SMOOTHING) * (abs(miss) < _JITTER * (span[2] - span[0]))
        is_in_hand = self.sights and camera == self.camera and self.is_followed
        say = min(0.7, max(0.25, 0.5 * score / (self.score + 1e-6))) if is_in_hand else 1
        self.box, self.span, self.camera = self.box + say * (box - self.box), span, camera
        self.sights, self.seen_at, self.is_followed = self.sights + 1, time, True
        self.score += (score - self.score) / min(self.sights, 6)

    def place_in(self, view: View, time: float) -> bool:
        """Moves its box to where it is expected in this view, if that is in the picture."""
        left, below, right, above = self.span_at(time)
        x, y = view.pixels(rays_along(np.array((left + right) / 2), np.array((below + above) / 2)))
        if is_in_view := bool(0 <= x <= view.lens.width and 0 <= y <= view.lens.height):
            self.box = self.box + np.tile(np.array([x, y]) - box_ops.centres(self.box[None])[0], 2)
        return is_in_view
