import numpy as np
import pytest
from samples import detections

from masthead.detection.strip import Strip, plan_strips


def sea(horizon=400, degrees=0):
    """The water of a 1080p frame, as an overview gives it."""
    y, x = np.mgrid[:48, :80] + 0.5
    return np.float32(y * 22.5 > horizon + np.tan(np.radians(degrees)) * (x * 24 - 960))


@pytest.mark.parametrize("degrees", [0, 2, -7, 12, -20])
def test_both_strips_hold_the_whole_waterline(degrees):
    x = np.linspace(20, 1900, 9)
    y = 500 + np.tan(np.radians(degrees)) * (x - 960)
    boats = np.column_stack([x - 10, y - 10, x + 10, y])
    fine, coarse = plan_strips(detections(water=sea(500, degrees)), 1920, 1080, 64)
    assert fine.scale == 1 > coarse.scale
    assert fine.shows_whole(boats, 1080).all() and coarse.shows_whole(boats, 1080).all()


def test_there_is_no_strip_from_above_or_without_water():
    for water in (np.ones((48, 80), np.float32), np.zeros((48, 80), np.float32), None):
        assert plan_strips(detections(water=water), 1920, 1080, 64) == []


@pytest.mark.parametrize("slope", [0, 0.2, -0.1])
def test_a_mark_in_a_strip_maps_back_to_its_place(slope):
    image = np.zeros((720, 1280, 3), np.uint8)
    image[400:410, 700:720] = 255
    strip = Strip(round(340 - slope * 700), slope, 1.25, 1600, 192)
    rows, columns = np.nonzero(strip.cut_from(image)[..., 0] > 127)
    (box,) = strip.to_frame(np.array([[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]]))
    assert (box[:2] + box[2:]) / 2 == pytest.approx([710, 405], abs=1.5)
