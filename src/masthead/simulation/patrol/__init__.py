"""Patrols of a waterway in which hazards were planted."""

from masthead.simulation.patrol.sketch import sketch_patrols
from masthead.simulation.patrol.waterway import RIG, Plant, Waterway, any_waterway

__all__ = ["RIG", "Plant", "Waterway", "any_waterway", "sketch_patrols"]
