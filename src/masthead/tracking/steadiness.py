"""The steady frame: level, and with north ahead once a heading is known."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from masthead.geometry.camera import angles_of, levelled, rig_from_camera, wrapped
from masthead.scene.voyage import Pose
from masthead.tracking.eye import Eye
from masthead.tracking.skyline import Level

# How fast the tilt grows doubtful, in radians a second, when carried on by scenery, instruments or nothing.
_BY_SCENERY, _BY_INSTRUMENTS, _BY_NOTHING = np.radians([0.4, 1.5, 6]).tolist()
_HALF_KNOWN = math.radians(1.5)  # the pitch of a boat that tells only its heel
_COASTING = 0.3  # seconds for which the last turn that was seen is taken to go on
_LAG = 12.0  # seconds in which the yaw follows the heading, for each radian of the heading's doubt


class Steadiness:
    """Live cameras do not film in step, so at any time only some eyes have a new picture."""

    def __init__(self) -> None:
        self.yaw = 0.0  # of the rig
        self._pose, self._time = Pose(), 0.0
        self._spin = np.zeros(3)  # radians a second of yaw, pitch and roll, by the last scenery

    def turn(
        self, eyes: Sequence[Eye], turns: Mapping[Eye, np.ndarray | None], pose: Pose, time: float
    ) -> float:
        """Carries every eye on to this time, given what those with a new picture saw of their own turn.

        Gives the angle by which the frame itself jumped, as it does when a heading comes.
        """
        last, elapsed, jump = self._pose, time - self._time, 0.0
        self._pose, self._time = pose, time
        leader = max(eyes, key=lambda eye: eye.flow.agreeing, default=None)
        if (
            not leader
            or not leader.flow.agreeing
            or pose.is_fixed
            or time - leader.filmed_at > _COASTING + elapsed
        ):
            pairs = (last.heading, pose.heading), (last.pitch, pose.pitch), (last.roll, pose.roll)
            before, now = zip(*((0, 0) if None in pair else pair for pair in pairs), strict=True)
            turn = rig_from_camera(*before).T @ rig_from_camera(*now)
            drift = _BY_NOTHING if pose.roll is None else _BY_INSTRUMENTS
        elif (seen := turns.get(leader)) is None:
            turn, drift = rig_from_camera(*self._spin * elapsed), _BY_SCENERY
        else:
            seen = leader.mount.rotation @ seen @ leader.mount.rotation.T
            turn, drift = leader.turned.T @ seen, _BY_SCENERY
            self._spin = np.array(angles_of(seen)) / max(time - leader.filmed_at, 0.02)
        if eyes:
            self.yaw += angles_of(levelled(eyes[0].level.down) @ turn)[0]
        if pose.heading is not None:
            miss = wrapped(pose.heading - self.yaw)
            jump = miss if last.heading is None else 0.0
            self.yaw += jump or miss * min(1, elapsed / (_LAG * pose.heading_doubt + 1e-9))
        for eye in eyes:
            eye.turn(turn, drift * elapsed, self.yaw)
            if eye in turns:
                eye.turned, eye.filmed_at = np.eye(3), time
        return jump

    def settle(self, lookers: Sequence[Eye], eyes: Sequence[Eye]) -> None:
        """After the `lookers` have looked at their pictures. One that sees no horizon borrows another's."""
        pose, felt = self._pose, None
        if pose.roll is not None or pose.pitch is not None:
            doubt = math.hypot(pose.tilt_doubt, _HALF_KNOWN * (None in (pose.pitch, pose.roll)))
            felt = Level(rig_from_camera(0, pose.pitch or 0, pose.roll or 0)[1], doubt)
        lent = [
            Level((eye.sight if eye in lookers else eye.level).down, eye.mount_doubt)
            for eye in eyes
            if eye.sight and eye.sight.is_horizon
        ]
        best = min(filter(None, [felt, *lent]), key=lambda level: level.doubt, default=None)
        for eye in lookers:
            eye.settle(felt if eye.sight and eye.sight.is_horizon else best, self._time, self.yaw)
