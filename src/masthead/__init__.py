"""A camera lookout for boats and waterways.

Names load on first use, so that importing the package, and `masthead --help`, cost nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.datasets import read_dataset
    from masthead.detection.detector import Detector
    from masthead.detection.evaluation import evaluate
    from masthead.haze.dehazer import Dehazer, dehaze
    from masthead.hull.reader import Reader
    from masthead.inspection.mission import read_mission
    from masthead.inspection.rules import read_rules
    from masthead.inspection.waterway import inspect
    from masthead.media.drawing import draw_detections
    from masthead.media.pictures import read_picture
    from masthead.media.sources import read_frames
    from masthead.navigation.files import read_logbook
    from masthead.panorama.all_round import AllRound
    from masthead.panorama.stitcher import Stitcher, stitch
    from masthead.report.files import write_report
    from masthead.rig.file import Rig, read_rig
    from masthead.scene import Detections, Frame, Reading
    from masthead.training.run import train as train
    from masthead.voyage.live import Live
    from masthead.voyage.logged import open_voyage
    from masthead.voyage.recording import Recording
    from masthead.voyage.watch import Watch

_HOMES = {
    "AllRound": "panorama.all_round",
    "Dehazer": "haze.dehazer",
    "Detections": "scene",
    "Detector": "detection.detector",
    "Frame": "scene",
    "Live": "voyage.live",
    "Reader": "hull.reader",
    "Reading": "scene",
    "Recording": "voyage.recording",
    "Rig": "rig.file",
    "Stitcher": "panorama.stitcher",
    "Watch": "voyage.watch",
    "dehaze": "haze.dehazer",
    "draw_detections": "media.drawing",
    "evaluate": "detection.evaluation",
    "inspect": "inspection.waterway",
    "open_voyage": "voyage.logged",
    "read_dataset": "datasets",
    "read_frames": "media.sources",
    "read_logbook": "navigation.files",
    "read_mission": "inspection.mission",
    "read_picture": "media.pictures",
    "read_rig": "rig.file",
    "read_rules": "inspection.rules",
    "stitch": "panorama.stitcher",
    "train": "training.run",  # not in __all__, since it needs the `train` extra
    "write_report": "report.files",
}
__all__ = [
    "AllRound",
    "Dehazer",
    "Detections",
    "Detector",
    "Frame",
    "InputError",
    "Live",
    "Reader",
    "Reading",
    "Recording",
    "Rig",
    "Stitcher",
    "Watch",
    "dehaze",
    "draw_detections",
    "evaluate",
    "inspect",
    "open_voyage",
    "read_dataset",
    "read_frames",
    "read_logbook",
    "read_mission",
    "read_picture",
    "read_rig",
    "read_rules",
    "stitch",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'masthead' has no attribute {name!r}")
    return getattr(import_module(f"masthead.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
