"""The links that were asked for, on their wires."""

import math
from collections.abc import Iterator
from dataclasses import replace

from masthead.errors import InputError
from masthead.links import Link
from masthead.links.plotter import Plotter
from masthead.links.signalk import SignalK, stream_of
from masthead.rig.file import Links
from masthead.scene.voyage import Alert, Moment
from masthead.voyage.watch import Watch
from masthead.wires.address import parse_address
from masthead.wires.wire import Wire, Wires

_NMEA_BAUD, _MAVLINK_BAUD = 4800, 57_600


class Relay:
    """Nothing is opened until `open`."""

    def __init__(self, asked: Links, watch: Watch, gimbal: str | None = None) -> None:
        self._pool = Wires()
        self.wires: dict[str, Wire] = {}  # by their roles
        self.links: dict[str, Link] = {}
        self.signalk: SignalK | None = None
        if watch.guessed and (asked.plotter or asked.autopilot):
            raise InputError("a target cannot be sent without its bearing: give --hfov")
        self.ears = [self._wire(f"nav-{n}", text, listens=True) for n, text in enumerate(asked.nav, 1)]
        if asked.plotter:
            address = (wire := self._wire("plotter", asked.plotter)).address
            baud = address.port if address.scheme == "serial" else math.inf
            self.links["plotter"] = Plotter(wire.send, asked.target_numbers, baud)
        if asked.autopilot:
            from masthead.links.autopilot import Autopilot

            if not all(camera.height_m for camera in watch.rig.cameras):
                raise InputError("an autopilot needs ranges: give each camera's height above the water")
            self.links["autopilot"] = Autopilot(
                self._wire("autopilot", asked.autopilot, _MAVLINK_BAUD), watch.clearance
            )
        if asked.signalk:
            self.wires["signalk"] = self._pool.to(stream_of(parse_address(asked.signalk, "signalk")))
            self.links["signalk"] = self.signalk = SignalK(self.wires["signalk"])
        if gimbal:
            self._wire("gimbal", gimbal, _MAVLINK_BAUD)

    def _wire(self, role: str, text: str, baud: int = _NMEA_BAUD, listens: bool = False) -> Wire:
        """What was written for one role means the same wire in the next."""
        address = parse_address(text, role.removesuffix("-1"), baud)
        listening = replace(address, scheme="udp-listen") if address.scheme == "udp" else address
        shared = [
            wire
            for wire in self.wires.values()
            if (wire.address == listening and baud == _MAVLINK_BAUD)
            or (wire.address.scheme == address.scheme == "serial" and wire.address.host == address.host)
        ]
        self.wires[role] = shared[0] if shared else self._pool.to(listening if listens else address)
        return self.wires[role]

    def open(self) -> None:
        self._pool.open()

    def tell(self, moment: Moment) -> None:
        for link in self.links.values():
            link.tell(moment)

    def faults(self) -> Iterator[Alert]:
        for role, wire in self.wires.items():
            if fault := self.fault_of(role):
                yield Alert(f"{role}-down", f"No link to {role} at {wire.address}: {fault}")

    def fault_of(self, role: str) -> str | None:
        return self.wires[role].fault or (self.signalk.fault if self.signalk and role == "signalk" else None)

    def close(self) -> None:
        for link in self.links.values():
            link.close()
        self._pool.close()
