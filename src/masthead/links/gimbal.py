"""Pointing and zooming a camera pod, through a MAVLink gimbal manager: the autopilot, as a rule."""

import math

from masthead.geometry.camera import wrapped
from masthead.links.mavlink import Component
from masthead.navigation.mavlink import dialect
from masthead.wires.wire import Wire

_UNCHANGED, _ITSELF, _RELEASE = -1, -2, -3  # who is in control of a gimbal


class Gimbal:
    def __init__(self, wire: Wire) -> None:
        self._common = dialect()
        self.component = Component(wire, self._common.MAV_COMP_ID_ONBOARD_COMPUTER)
        self._is_held = False
        self._asked_of: int | None = None

    def aim(self, yaw: float, pitch: float, is_true: bool) -> None:
        """The yaw is from north, or else from the bow. The pitch is from the horizontal."""
        common = self._common
        if not self._is_held or self._asked_of != self.component.autopilot:  # who was not yet heard
            self._is_held, self._asked_of = True, self.component.autopilot
            self._command(
                common.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE, _ITSELF, _ITSELF, _UNCHANGED, _UNCHANGED
            )
        flags = common.GIMBAL_MANAGER_FLAGS_ROLL_LOCK | common.GIMBAL_MANAGER_FLAGS_PITCH_LOCK
        flags |= common.GIMBAL_MANAGER_FLAGS_YAW_LOCK * is_true
        angles = math.degrees(pitch), math.degrees(wrapped(yaw))
        self._command(common.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW, *angles, math.nan, math.nan, flags)

    def zoom(self, share: float) -> None:
        """From 0, the widest, to 1."""
        self._command(self._common.MAV_CMD_SET_CAMERA_ZOOM, self._common.ZOOM_TYPE_RANGE, 100 * share)

    def release(self) -> None:
        if self._is_held:
            self.zoom(0)
            self._command(
                self._common.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE, _RELEASE, _RELEASE, _UNCHANGED, _UNCHANGED
            )
            self._is_held = False

    def _command(self, command: int, *parameters: float) -> None:
        link = self.component.link
        link.command_long_send(
            link.srcSystem, self.component.autopilot or 0, command, 0, *(*parameters, *[0] * 7)[:7]
        )
