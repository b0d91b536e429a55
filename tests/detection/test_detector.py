"""The built-in model, on simulated scenes and on real pictures."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import SHARED, needs_shared

import masthead
from masthead.geometry.boxes import iou, sizes, transform
from masthead.imaging.resample import warp
from masthead.imaging.waterline import far_edge
from masthead.rig.camera import Camera
from masthead.simulation.clip import HEIGHT, HORIZON, WIDTH
from masthead.simulation.voyage import Cameras, Craft, Scene

FREIGHTER, FAR_FREIGHTER, LAUNCH = [170, 262, 500, 342], [920, 310, 1010, 332], [760, 392, 880, 435]


def holds(found, *boxes):
    return (iou(np.array(boxes), found[found.labels == "vessel"].boxes).max(axis=1, initial=0) > 0.5).all()


def test_it_finds_each_vessel_once_and_the_horizon(detector, scene):
    found = detector(scene)
    assert len(found) == 3 and holds(found, FREIGHTER, FAR_FREIGHTER, LAUNCH)
    assert np.median(far_edge(found.water)) * HEIGHT == pytest.approx(HORIZON, abs=10)
    assert (np.diff(found.scores) <= 0).all()


@pytest.mark.parametrize("degrees", [-10, 6])
def test_a_far_vessel_is_found_while_the_boat_rolls(detector, scene, degrees):
    roll = cv2.getRotationMatrix2D((WIDTH / 2, HORIZON), degrees, 1)
    assert holds(detector(warp(scene, roll, WIDTH, HEIGHT)), *transform(np.array([FAR_FREIGHTER]), roll))


def test_a_long_ship_and_the_launch_before_it_are_one_each(detector):
    crafts = Craft("freighter", 120, (0, 330)), Craft("launch", 9, (8, 110))
    rig = masthead.Rig(cameras=[Camera(name="bow", hfov_deg=40, height_m=4)])
    (image,) = Cameras(Scene(crafts, roll_deg=0, pitch_deg=0, yawing_deg=0, course_deg=0), rig, (1920, 1080))(
        0
    )
    widths = np.sort(sizes(detector(image).boxes)[:, 0])
    assert widths == pytest.approx([9 / 110 * 2637, 120 / 330 * 2637], rel=0.2)


def test_squeezed_pixels_are_looked_at_as_they_are_played(detector, scene):
    frame = masthead.Frame(
        cv2.resize(scene, None, fx=0.5, fy=1, interpolation=cv2.INTER_AREA), "a", pixel_aspect=2
    )
    ((_, found),) = detector.stream([frame])
    assert len(found) == 3 and holds(found, *np.multiply([FREIGHTER, FAR_FREIGHTER, LAUNCH], [0.5, 1] * 2))


def test_a_picture_with_no_waterline(detector, scene):
    assert holds(detector(scene[350:, 600:1100]), np.subtract(LAUNCH, [600, 350] * 2))


def test_a_boat_in_a_16_bit_thermal_picture(detector, scene, tmp_path):
    warmth = cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY) / 255
    Image.fromarray((7450 + 150 * warmth).astype(np.uint16)).save(tmp_path / "thermal.png")
    assert holds(detector(masthead.read_picture(tmp_path / "thermal.png")), LAUNCH)


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize("shape", [(1, 1), (20, 8000), (8000, 20), (3, 70), (2160, 3840)])
def test_a_blank_picture_of_any_shape_holds_nothing(shape, fast):
    assert not len(masthead.Detector(fast=fast)(np.full((*shape, 3), 90, np.uint8)))


def test_threads_and_a_stream_agree_with_one_call(detector, scene):
    expected = detector(scene).boxes
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(detector, [scene] * 12))
    results += [found for _, found in detector.stream([masthead.Frame(scene, "a")] * 3)]
    for found in results:
        np.testing.assert_allclose(found.boxes, expected, atol=1)


def test_the_runtimes_agree(detector, scene):
    found = masthead.Detector(runtime="onnxruntime")(scene)
    assert len(found) == 3 and iou(found.boxes, detector(scene).boxes).max(axis=1).min() > 0.85


@pytest.mark.parametrize(
    "image", [np.zeros((8, 8)), np.zeros((8, 8, 3)), np.zeros((0, 8, 3), np.uint8), "a.jpg"]
)
def test_another_kind_of_array_is_refused(detector, image):
    with pytest.raises(masthead.InputError, match="RGB uint8"):
        detector(image)


@needs_shared
def test_the_closer_look_finds_real_far_boats(detector):
    far = masthead.read_dataset(SHARED / "boxes/val-far.json")
    default, fast = (masthead.evaluate(far, d).overall.ap50 for d in (detector, masthead.Detector(fast=True)))
    assert default > max(0.55, fast)
