"""A rolling boat's cameras and instruments, from a scene whose truth is known."""

from masthead.simulation.voyage.cameras import Cameras
from masthead.simulation.voyage.folder import write_voyage
from masthead.simulation.voyage.instruments import nmea_lines
from masthead.simulation.voyage.scene import Craft, Scene

__all__ = ["Cameras", "Craft", "Scene", "nmea_lines", "write_voyage"]
