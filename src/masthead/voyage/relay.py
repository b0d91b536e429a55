"""The links that were asked for, on their wires."""

import math
from collections.abc import Iterator
from dataclasses import replace

from masthead.errors import InputError
from masthead.links import Link
from masthead.links.autopilot import Autopilot
from masthead.links.plotter import Plotter
from masthead.links.signalk import SignalK, stream_of
from masthead.rig.links import Links
from masthead.scene.voyage import Alert, Moment
from masthead.voyage.watch import Watch
from masthead.wires.address import Address, parse_address
from masthead.wires.wire import Wires

_NMEA_BAUD, _MAVLINK_BAUD = 4800, 57_600
_OUTPUTS = ("plotter", "autopilot", "signalk", "gimbal")


class Relay:
    """Nothing is opened until `open`."""

    def __init__(self, asked: Links, watch: Watch, gimbal: str | None = None) -> None:
        if watch.guessed and (asked.plotter or asked.autopilot):
            raise InputError("a target cannot be sent without its bearing: give --hfov")
        if asked.autopilot and not all(camera.height_m for camera in watch.rig.cameras):
            raise InputError("an autopilot needs ranges: give each camera's height above the water")
        self._pool = Wires()
        self.wires = {role: self._pool.to(address) for role, address in addresses_of(asked, gimbal).items()}
        self.ears = [wire for role, wire in self.wires.items() if role.startswith("nav")]
        self.links: dict[str, Link] = {}
        if wire := self.wires.get("plotter"):
            baud = wire.address.port if wire.address.scheme == "serial" else math.inf
            self.links["plotter"] = Plotter(wire.send, asked.target_numbers, baud)
        if wire := self.wires.get("autopilot"):
            self.links["autopilot"] = Autopilot(wire, watch.clearance)
        self.signalk = SignalK(wire) if (wire := self.wires.get("signalk")) else None
        if self.signalk:
            self.links["signalk"] = self.signalk

    def open(self) -> None:
        self._pool.open()

    def tell(self, moment: Moment) -> None:
        for link in self.links.values():
            link.tell(moment)

    def faults(self) -> Iterator[Alert]:
        for role, wire in self.wires.items():
            if fault := self.fault_of(role):
                yield Alert(f"{role}-down", f"No {role}: {fault} ({wire.address})")

    def fault_of(self, role: str) -> str | None:
        return self.wires[role].fault or (self.signalk.fault if self.signalk and role == "signalk" else None)

    def close(self) -> None:
        for link in self.links.values():
            link.close()
        self._pool.close()


def addresses_of(asked: Links, gimbal: str | None) -> dict[str, Address]:
    """By their roles. Those that mean one port are made equal, so that they share its wire."""
    texts = {f"nav-{number}": text for number, text in enumerate(asked.nav, 1)}
    texts |= {
        role: text for role, text in (dict(asked) | {"gimbal": gimbal}).items() if role in _OUTPUTS and text
    }
    parsed = {role: parse_address(text, role.removesuffix("-1")) for role, text in texts.items()}
    addresses = {}
    for role, address in parsed.items():
        sharers = {
            r: each
            for r, each in parsed.items()
            if (each.scheme, each.host) == (address.scheme, address.host)
        }
        is_heard = any(each == address and r.startswith("nav") for r, each in sharers.items())
        if address.scheme == "serial":
            address = replace(address, port=_baud_of(address.host, sharers))
        elif address.scheme == "udp" and is_heard and role not in ("plotter", "signalk"):
            address = replace(address, scheme="udp-listen")
        elif address.scheme.startswith("ws") and role != "signalk":
            raise InputError(f"{role}: ws:// is for signalk only")
        addresses[role] = stream_of(address) if role == "signalk" else address
    return addresses


def _baud_of(port: str, sharers: dict[str, Address]) -> int:
    stated, speaks_mavlink = (
        {each.port for each in sharers.values()} - {0},
        sharers.keys() & {"autopilot", "gimbal"},
    )
    if len(stated) > 1:
        raise InputError(f"{port} is given two baud rates")
    if speaks_mavlink and "plotter" in sharers:
        raise InputError(f"{port} cannot carry both NMEA for a plotter and MAVLink")
    return max(stated, default=_MAVLINK_BAUD if speaks_mavlink else _NMEA_BAUD)
