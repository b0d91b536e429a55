import cv2
import numpy as np
import pytest

from masthead.imaging.contrast import edge_width, stretch
from masthead.imaging.resample import resize, warp
from masthead.imaging.waterline import far_edge


def test_stretch_lifts_a_faint_hull_but_no_more_than_allowed():
    fog = np.full((128, 128, 3), 200, np.uint8)
    fog[60:70, 40:80] = 195
    assert np.ptp(stretch(fog, max_gain=4)) == 20
    assert stretch(fog, max_gain=1) is fog


@pytest.mark.parametrize("row", range(30, 36))
def test_a_thin_line_survives_shrinking_wherever_it_lies(row):
    image = np.zeros((108, 192, 3), np.uint8)
    image[row] = 255
    assert resize(image, 64, 38).max() > 30


def test_warp_moves_pixels_as_it_moves_boxes():
    image = np.zeros((40, 40), np.uint8)
    image[10:20, 4:8] = 255
    rows, columns = np.nonzero(warp(image, np.array([[-2.0, 0, 80], [0, 2, 0]]), 80, 80) > 127)
    assert (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) == (64, 20, 72, 40)


def test_far_edge_is_unknown_without_water_or_without_a_shore():
    water = np.zeros((20, 30), np.float32)
    water[8:, :20], water[:, 15:20] = 1, 1
    edge = far_edge(water)
    assert edge[:15] == pytest.approx(0.4)
    assert np.isnan(edge[15:]).all()


def test_edges_widen_with_blur(scene):
    assert edge_width(scene) < 2.5 and 7 < edge_width(cv2.GaussianBlur(scene, (0, 0), 4)) < 11
