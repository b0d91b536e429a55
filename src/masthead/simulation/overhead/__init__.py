"""Generated ships seen from above, with known types and headings."""

from masthead.simulation.overhead.folder import write_overhead
from masthead.simulation.overhead.harbour import TYPES, draw_harbour

__all__ = ["TYPES", "draw_harbour", "write_overhead"]
