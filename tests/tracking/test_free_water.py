import math

import cv2
import numpy as np
import pytest

from masthead import Watch
from masthead.imaging.waterline import near_edge
from masthead.navigation.nmea import read_nmea
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.voyage import Cameras, Scene, nmea_lines


def test_the_nearest_water_ends_at_a_jetty_but_not_at_a_glint():
    water = np.ones((20, 30), np.float32)
    water[:5], water[10:12, :10], water[15, 20:22], water[18:] = 0, 0, 0, 0  # sky, jetty, glint, own bow
    assert (20 * near_edge(water)[[5, 20]]).tolist() == [12, 5]


@pytest.mark.parametrize(("far_side", "metres"), [("horizon", math.inf), ("shore", 60), ("shore", 150)])
def test_free_water_reaches_to_the_shore_past_a_masked_rail(far_side, metres):
    rail = ((0, 380), (960, 380), (960, 410), (0, 410))
    rig = Rig(cameras=[Camera(name="bow", hfov_deg=60, height_m=4, mask=(rail,), tilt_doubt_deg=0.15)])
    scene = Scene(speed=0, far_side=far_side, far_side_at=min(metres, 400), roll_deg=2, pitch_deg=1)
    watch = Watch(rig, read_nmea(nmea_lines(scene, 2, 10), None), scene.start)
    cameras = Cameras(scene, rig, (960, 540))
    for time in (0, 0.25, 0.5, 0.75):
        (image,) = cameras(time)
        image[380:410] = 220
        watch.update(time, [image])
    bearings, reach = watch.clearance().T
    assert np.ptp(bearings) > math.radians(55)
    assert [reach.min(), reach.max()] == pytest.approx([metres] * 2, rel=0.25)


@pytest.mark.parametrize(
    ("shore", "blur", "least", "most"), [(400, 0, 60, 70), (30, 0, 18, 33), (400, 5, 8, 25)]
)
def test_the_water_in_view_ends_at_the_bank_and_shrinks_with_blur(shore, blur, least, most):
    rig = Rig(cameras=[Camera(name="bow", hfov_deg=60, height_m=2, tilt_doubt_deg=0.15)])
    scene = Scene(speed=0, course_deg=90, far_side="shore", far_side_at=shore, yawing_deg=0)
    watch = Watch(rig, read_nmea(nmea_lines(scene, 2, 10), None), scene.start)
    (image,) = Cameras(scene, rig, (960, 540))(0)
    watch.update(0, [cv2.GaussianBlur(image, (0, 0), blur) if blur else image])
    assert least < watch.views()["bow"][:, 0].max() < most  # to the east
