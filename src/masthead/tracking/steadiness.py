"""The steady frame: level, and with north ahead once a heading is known."""

import math
from collections.abc import Sequence

import numpy as np

from masthead.geometry.camera import angles_of, levelled, rig_from_camera, wrapped
from masthead.scene.voyage import Pose
from masthead.tracking.eye import Eye
from masthead.tracking.skyline import Level

# How fast the tilt grows doubtful, in radians a second, when carried on by scenery, instruments or nothing.
_BY_SCENERY, _BY_INSTRUMENTS, _BY_NOTHING = np.radians([0.4, 1.5, 6]).tolist()
_HALF_KNOWN = math.radians(1.5)  # the pitch of a boat that tells only its heel
_LAG = 12.0  # seconds in which the yaw follows the heading, for each radian of the heading's doubt


class Steadiness:
    def __init__(self) -> None:
        self.yaw = 0.0  # of the rig
        self._pose, self._time = Pose(), 0.0

    def turn(self, eyes: Sequence[Eye], turns: Sequence[np.ndarray | None], pose: Pose, time: float) -> float:
        """Carries every eye on to this time, given what each saw of its own turn.

        Gives the angle by which the frame itself jumped, as it does when a heading comes.
        """
        last, elapsed, jump = self._pose, time - self._time, 0.0
        self._pose, self._time = pose, time
        seen = [(eye, turn) for eye, turn in zip(eyes, turns, strict=True) if turn is not None]
        if seen and not pose.is_fixed:
            eye, turn = max(seen, key=lambda pair: pair[0].flow.support)
            turn, drift = eye.mount.rotation @ turn @ eye.mount.rotation.T, _BY_SCENERY
        else:
            pairs = (last.heading, pose.heading), (last.pitch, pose.pitch), (last.roll, pose.roll)
            before, now = zip(*((0, 0) if None in pair else pair for pair in pairs), strict=True)
            turn = rig_from_camera(*before).T @ rig_from_camera(*now)
            drift = _BY_NOTHING if pose.roll is None else _BY_INSTRUMENTS
        if eyes:
            self.yaw += angles_of(levelled(eyes[0].level.down) @ turn)[0]
        if pose.heading is not None:
            miss = wrapped(pose.heading - self.yaw)
            jump = miss if last.heading is None else 0.0
            self.yaw += jump or miss * min(1, elapsed / (_LAG * pose.heading_doubt + 1e-9))
        for eye in eyes:
            eye.turn(turn, drift * elapsed, self.yaw)
        return jump

    def settle(self, eyes: Sequence[Eye]) -> None:
        """After each has looked at its picture. One that sees no horizon borrows another's."""
        pose, felt = self._pose, None
        if pose.roll is not None or pose.pitch is not None:
            doubt = math.hypot(pose.tilt_doubt, _HALF_KNOWN * (None in (pose.pitch, pose.roll)))
            felt = Level(rig_from_camera(0, pose.pitch or 0, pose.roll or 0)[1], doubt)
        lent = [Level(eye.sight.down, eye.mount_doubt) for eye in eyes if eye.sight and eye.sight.is_horizon]
        best = min(filter(None, [felt, *lent]), key=lambda level: level.doubt, default=None)
        for eye in eyes:
            eye.settle(felt if eye.sight and eye.sight.is_horizon else best, self._time, self.yaw)
