"""Speaking MAVLink 2 as one component of a vehicle."""

import math
from types import SimpleNamespace

from masthead.navigation.mavlink import Packets, dialect
from masthead.wires.wire import Wire


class Component:
    """It takes the system id of the first autopilot that it hears, as a companion computer should."""

    def __init__(self, wire: Wire, number: int) -> None:
        self.link = dialect().MAVLink(SimpleNamespace(write=wire.send), 1, number)
        self.autopilot: int | None = None  # its component id, once it is heard
        self._inbox, self._packets, self._beat_at = wire.inbox(), Packets(), -math.inf
        self._common = dialect()

    def beat(self, seconds: float, is_well: bool = True) -> bool:
        """Gives whether a heartbeat was due."""
        common = self._common
        while self._inbox:
            chunk = self._inbox.popleft()[1]
            for message in self._packets.read(chunk) if self.autopilot is None else ():
                if message.get_type() == "HEARTBEAT" and message.autopilot != common.MAV_AUTOPILOT_INVALID:
                    self.link.srcSystem, self.autopilot = message.get_srcSystem(), message.get_srcComponent()
        if is_due := seconds - self._beat_at >= 1:
            self._beat_at, state = seconds, common.MAV_STATE_ACTIVE if is_well else common.MAV_STATE_CRITICAL
            self.link.heartbeat_send(
                common.MAV_TYPE_ONBOARD_CONTROLLER, common.MAV_AUTOPILOT_INVALID, 0, 0, state
            )
        return is_due
