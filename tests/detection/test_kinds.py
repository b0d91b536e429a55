import numpy as np
from samples import SHARED, detections, needs_shared

import masthead
from masthead.detection.kinds import Kinds

NAMES = {"cargo", "tanker", "passenger", "naval", "working", "sail", "small craft"}


def test_only_a_vessel_that_is_large_enough_has_a_kind(detector, scene):
    freighter = [170, 262, 500, 342]
    found = detections([*freighter, 0.9, 0], [*freighter, 0.9, 1], [920, 320, 960, 332, 0.9, 0])
    first, buoy, speck = Kinds(detector.runtime)(scene, found).kinds
    assert first in NAMES and buoy is None and speck is None


def test_kinds_can_be_left_out(scene):
    assert "kind" not in masthead.Detector(fast=True, kinds=False)(scene).records()[0]


@needs_shared
def test_real_warships_and_tankers_are_told_apart(detector):
    pictures = masthead.read_dataset(SHARED / "boxes/val-portraits.json").pictures
    for theirs, ours in (("warship", "naval"), ("tanker", "tanker")):
        paths = [p.path for p in pictures if p.kinds is not None and p.kinds.tolist() == [theirs]][:10]
        assert np.mean([ours in detector(masthead.read_picture(path)).kinds for path in paths]) >= 0.7
