"""The values that flow between stages."""

from masthead.scene.detections import Detections
from masthead.scene.frame import Frame, Shot
from masthead.scene.labels import Dataset, LabelledPicture
from masthead.scene.reading import Reading

__all__ = ["Dataset", "Detections", "Frame", "LabelledPicture", "Reading", "Shot"]
