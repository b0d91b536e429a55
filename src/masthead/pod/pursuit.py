"""Keeping a pod on one vessel.

The vessel's direction is where the pod pointed when it took a picture, plus where the box lies in that. So
the pod's delay does not make the loop swing, and an error of its compass or mount cancels.
"""

import math

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry.camera import View, wrapped
from masthead.geometry.earth import dip_at
from masthead.pod.cues import Cue
from masthead.pod.mount import Aim, Mount

_SEARCH = math.radians(24)  # the view in which a cue is looked for
_CUE_ERROR = math.radians(6)
_FILL = 0.6  # of the picture, that the vessel is to span
_STEP = 1.5  # the most by which it zooms ahead of what it has seen
_REMEMBERED, _YOUNG = 50, 15  # sights: of which the largest gives the vessel's size, and with haste
_LOST_AFTER = 1.2  # seconds
_GAINS = 0.25, 0.2  # of a miss: for the direction, and for its rate a second; more makes a late pod swing
_HASTE = 3  # times as fast is the rate learnt at first, so that it is known before the view is narrow


class Pursuit:
    def __init__(self, cue: Cue, height: float, lead: float) -> None:
        """`lead` is the seconds by which the pod must be sent ahead."""
        self.cue, self._height, self._lead = cue, height, lead
        self._direction, self._rate = np.zeros(2), np.zeros(2)  # bearing and elevation
        self._seen_at, self._hfov = -math.inf, _SEARCH
        self._sizes: list[np.ndarray] = []

    def is_locked(self, time: float) -> bool:
        return time - self._seen_at < _LOST_AFTER

    def see(self, boxes: np.ndarray, view: View, time: float) -> np.ndarray | None:
        """Gives the one of these boxes that is the vessel."""
        if not len(boxes):
            return None
        spans, lens = view.spans(boxes), view.lens
        misses, sizes = box_ops.centres(spans) - self._expected(time), box_ops.sizes(spans)
        misses[:, 0] = wrapped(misses[:, 0])
        is_locked = self.is_locked(time)
        gates = sizes.max(axis=1) / 2 + (0.15 * lens.hfov if is_locked else _CUE_ERROR)
        best = int((np.hypot(*misses.T) / gates).argmin())
        if np.hypot(*misses[best]) > gates[best]:
            return None
        self._sizes = [*self._sizes[-_REMEMBERED:], sizes[best]] if is_locked else [sizes[best]]
        size = np.max(self._sizes, axis=0)  # a box of only the deckhouse must not draw it closer, or aside
        miss = misses[best] * (sizes[best, 0] / size[0]) ** 2
        self._direction = self._expected(time) + miss * (_GAINS[0] if is_locked else 1)
        haste = np.interp(len(self._sizes), (0, _YOUNG), (_HASTE, 1))
        self._rate = self._rate + miss * (haste * _GAINS[1], 0) if is_locked else np.zeros(2)
        fitting = max(size * (1, lens.width / lens.height)) / _FILL
        is_centred = np.hypot(*misses[best]) < 0.08 * lens.hfov or not is_locked
        # Off centre, it keeps to the zoom that was ordered: going back to this picture's would make it hunt.
        self._seen_at, self._hfov = time, max(fitting, lens.hfov / _STEP if is_centred else self._hfov)
        return boxes[best]

    def aim(self, mount: Mount, time: float) -> Aim:
        yaw, pitch = self._expected(time, self._lead).tolist()
        return Aim(yaw, pitch, mount.zoom_for(self._hfov if self.is_locked(time) else _SEARCH))

    def _expected(self, time: float, lead: float = 0) -> np.ndarray:
        if self.is_locked(time):
            return self._direction + self._rate * (time + lead - self._seen_at)
        return np.array([self.cue.bearing, -dip_at(self.cue.range, self._height)])
