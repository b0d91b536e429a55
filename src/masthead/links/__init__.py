"""Moments, in the words of plotters, autopilots, Signal K and ROS 2; and commands for a gimbal."""

from typing import Protocol

from masthead.scene.voyage import Moment


class Link(Protocol):
    def tell(self, moment: Moment) -> None: ...

    def close(self) -> None:
        """Takes back whatever would outlast the lookout."""
