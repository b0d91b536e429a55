"""Labelled pictures in the formats that users bring."""

from masthead.datasets.classes import write_classes
from masthead.datasets.reading import Split
from masthead.datasets.splits import read_dataset, read_splits, read_validation
from masthead.datasets.theta import write_theta
from masthead.datasets.water import read_water
from masthead.datasets.writing import write_dataset

__all__ = [
    "Split",
    "read_dataset",
    "read_splits",
    "read_validation",
    "read_water",
    "write_classes",
    "write_dataset",
    "write_theta",
]
