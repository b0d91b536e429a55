import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from masthead.geometry.camera import Lens, View, angles_of, bearings_of, rays_along, rig_from_camera

BARREL = Lens(1280, 720, (900, 905), (650.5, 350.5), (-0.25, 0.08, 0.001, -0.002, -0.01))


def test_rotations_agree_with_scipy_and_come_back_as_their_angles():
    for angles in np.random.default_rng(0).uniform(-1, 1, (50, 3)) * [3.1, 1.5, 3.1]:
        rotation = rig_from_camera(*angles)
        np.testing.assert_allclose(rotation, Rotation.from_euler("YXZ", angles).as_matrix(), atol=1e-12)
        np.testing.assert_allclose(angles_of(rotation), angles, atol=1e-9)


def test_yaw_is_clockwise_pitch_is_up_and_roll_lowers_the_right():
    view = View(Lens.spanning(1.0, 200, 100), rig_from_camera(0.5, 0.2, 0.1))
    middle, left, right = bearings_of(view.rays(np.array([[100, 50], [0, 50], [200, 50]])))
    assert middle == pytest.approx([0.5, 0.2]) and left[0] < right[0] and left[1] > right[1]
    assert rays_along(np.array(0.5), np.array(0.2))[1] < 0  # y is down


def test_distortion_is_opencvs_and_is_undone():
    pixels = np.random.default_rng(0).random((200, 2)) * [1280, 720]
    rays, matrix = BARREL.rays(pixels), np.array([[900, 0, 650], [0, 905, 350], [0, 0, 1.0]])
    expected = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), matrix, np.array(BARREL.distortion))[0]
    np.testing.assert_allclose(np.column_stack(BARREL.pixels(rays)), expected.reshape(-1, 2) + 0.5, atol=1e-6)
    np.testing.assert_allclose(np.column_stack(BARREL.pixels(rays)), pixels, atol=0.01)


@pytest.mark.parametrize("lens", [BARREL, Lens(640, 360, (381, 381), (320, 180), (-0.45, 0, 0, 0, 0))])
def test_nothing_is_seen_behind_or_folded_back(lens):
    bearings = np.radians(np.arange(-180, 180))
    seen = View(lens, np.eye(3)).sees(rays_along(bearings, 0 * bearings))
    assert abs(bearings[seen]).max() < lens.hfov * 0.52 < 0.8


def test_a_view_of_the_zenith_spans_every_bearing():
    assert View(BARREL, rig_from_camera(1, 1.4, 0)).span[[0, 2, 3]] == pytest.approx(
        [-np.pi, np.pi, np.pi / 2]
    )
