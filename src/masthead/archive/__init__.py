"""`detect` and `run` over many recordings, on Ray. docs/archives.md describes it."""

from masthead.archive.cluster import Crew
from masthead.archive.commands import Outcome, detect, run
from masthead.archive.tasks import Looking

__all__ = ["Crew", "Looking", "Outcome", "detect", "run"]
