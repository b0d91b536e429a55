import json

import numpy as np
import pytest
from samples import SHARED, needs_shared, sea_sphere

from masthead import read_picture
from masthead.geometry.camera import Lens, View, bearings_of, rig_from_camera
from masthead.imaging.horizon import find_horizon
from masthead.simulation.ring import cut_view


@pytest.mark.parametrize(("pitch", "roll"), [(0, 0), (8, -4), (-10, 22)])
def test_it_is_found_above_a_far_brighter_surf_line(pitch, roll):
    sphere = sea_sphere()
    sphere[640:650] = 255
    view = View(Lens.spanning(1.2, 640, 400), rig_from_camera(1, *np.radians([pitch, roll])))
    left, slope, _ = find_horizon(cut_view(sphere, view))
    ends = view.rays(np.array([[0, left], [640, left + 640 * slope]]))
    assert abs(np.degrees(bearings_of(ends)[:, 1])).max() < 0.12


@pytest.mark.parametrize("shape", [(300, 400, 3), (1, 1, 3), (8000, 20, 3)])
def test_noise_has_none(shape):
    assert find_horizon(np.random.default_rng(0).integers(90, 120, shape, np.uint8)) is None


@needs_shared
def test_no_thermal_horizon_is_far_off():
    for label in map(json.loads, (SHARED / "horizon/labels.jsonl").read_text().splitlines()):
        left, slope, _ = find_horizon(read_picture(SHARED / "horizon" / label["raw_file"]))
        assert abs(left + slope * np.array(label["x_coordinate"]) - label["y_coordinate"]).mean() < 6
