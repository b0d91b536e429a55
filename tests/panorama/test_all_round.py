import cv2
import numpy as np
import pytest
from samples import detections

from masthead import AllRound
from masthead.panorama.sheet import Sheet
from masthead.panorama.stitcher import views_of
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.ring import cut_view


def white_patches(image):
    """A detector that finds whatever is in view, cut or whole."""
    patches = cv2.connectedComponentsWithStats((image[..., 0] > 128).astype(np.uint8))[2][1:]
    return detections(*[(x, y, x + w, y + h, 0.9, 0) for x, y, w, h, _ in patches])


def look(vessels, count=6, hfov_deg=80, **first):
    """Vessels are pairs of bearings in degrees."""
    sphere = np.zeros((360, 720, 3), np.uint8)
    for left, right in vessels:
        sphere[174:184, np.arange(2 * left + 360, 2 * right + 360) % 720] = 255
    cameras = [Camera(name=str(n), hfov_deg=hfov_deg, yaw_deg=n * 360 / count + 30) for n in range(count)]
    rig = Rig(cameras=[cameras[0].model_copy(update=first), *cameras[1:]])
    views = views_of(rig, [np.zeros((180, 320, 3))] * count)
    return AllRound(rig, white_patches)([cut_view(sphere, view) for view in views]), Sheet.around(views)


@pytest.mark.parametrize("length", [3, 15, 45, 110])
@pytest.mark.parametrize("rig", [(6, 80), (4, 90)])
def test_one_whole_box_wherever_a_vessel_lies(length, rig):
    for left in range(0, 360, 13):
        found, sheet = look([(left, left + length)], *rig)
        ((x1, _, x2, _),) = found.boxes
        assert 0 <= x1 < sheet.width and (x2 - x1) / sheet.width * 360 == pytest.approx(length, abs=1)
        (record,) = found.records()
        assert (record["relative_bearing_deg"] - left - length / 2 + 180) % 360 == pytest.approx(180, abs=0.6)


def test_neighbours_on_a_seam_stay_apart_and_an_empty_sea_is_empty():
    assert len(look([(174, 177), (178, 182), (183, 186)])[0]) == 3
    assert look([])[0].records() == []


def test_a_mask_hides_only_from_its_own_camera():
    found, _ = look([(28, 32), (58, 62)], mask=[[(0, 0), (320, 0), (320, 180), (0, 180)]])
    assert [record["camera"] for record in found.records()] == ["1"]
