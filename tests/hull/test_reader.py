from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from samples import SHARED, hull_picture, needs_shared

import masthead
from masthead.hull.one_pass import OnePass
from masthead.hull.rules import Rules, key_of
from masthead.scene import Dataset, Detections, Frame, LabelledPicture
from masthead.simulation.hull_numbers import CLASSES, write_hull_numbers


@pytest.fixture(scope="module")
def reader():
    return masthead.Reader()


def texts(readings):
    return [key_of(reading.text) for reading in readings]


def test_the_number_goes_before_a_slogan_draught_marks_and_a_timestamp(reader):
    (reading,) = reader(hull_picture("P120"))
    x1, y1, x2, y2 = reading.box
    assert reading.text == "P120" and reading.score > 0.8 and 90 < x1 < 125 < 190 < x2 < 240 and y1 < 315 < y2
    assert reader(hull_picture("")) == []


def test_a_crop_and_widely_spaced_characters(reader):
    assert texts(reader(hull_picture("F804")[298:336, 112:215])) == ["F804"]
    assert texts(reader(hull_picture("K  4  7"))) == ["K47"]


@pytest.mark.parametrize("shape", [(1, 1), (20, 8000), (8000, 20), (400, 600)])
def test_noise_has_no_name(reader, shape):
    assert reader(np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)) == []


def test_a_known_vessel_is_spelt_as_on_the_list():
    reader = masthead.Reader(known=["p-120 ", "F804"])
    assert [reading.text for reading in reader(hull_picture("P120"))] == ["p-120"] and reader(
        hull_picture("K47")
    ) == []


def test_a_video_keeps_its_name_through_bad_frames_and_the_next_starts_afresh(reader):
    good, blank = hull_picture("P120"), hull_picture("")
    images = [good, good, hull_picture("P128"), good, blank, blank]
    frames = [Frame(image, "a", index, index / 25) for index, image in enumerate(images)] + [
        Frame(blank, "b", 0, 0)
    ]
    assert [texts(readings) for _, readings in reader.stream(frames)] == [["P120"]] * 6 + [[]]


def test_one_pass_puts_characters_in_order_and_obeys_rules(monkeypatch):
    names, boxes = "2PB81", np.array([[x, 10, x + 10, 26] for x in (24, 0, 36, 36, 12)], np.float32)
    found = Detections(
        boxes, np.array([0.9, 0.9, 0.6, 0.4, 0.4]), np.array([CLASSES.index(n) for n in names]), CLASSES
    )

    monkeypatch.setattr("masthead.hull.one_pass.load_model", lambda *_: SimpleNamespace(card=found))
    monkeypatch.setattr("masthead.hull.one_pass.look_at_whole", lambda *_: SimpleNamespace(found=found))
    image = np.zeros((40, 60, 3), np.uint8)
    assert texts(OnePass("", Rules(), "auto")(image)) == ["P12B"]
    assert texts(OnePass("", Rules(pattern=r"P\d+"), "auto")(image)) == ["P128"]


def test_a_model_without_characters_cannot_read():
    with pytest.raises(masthead.InputError, match="single character"):
        masthead.Reader(model="lookout")


def test_painted_characters_lie_in_their_boxes(tmp_path):
    cv2.imwrite(tmp_path / "ship.png", np.full((384, 640, 3), 40, np.uint8))
    ship = LabelledPicture(
        tmp_path / "ship.png",
        640,
        384,
        np.array([[20.0, 100, 620, 300]]),
        np.zeros(1, int),
        np.zeros(1, bool),
    )
    numbers = masthead.read_dataset(
        write_hull_numbers(Dataset("ships", ("ship",), (ship,)), tmp_path / "out", 4)
    )
    for picture in numbers.pictures:
        is_paint = masthead.read_picture(picture.path)[..., 1] > 110
        painted = is_paint.sum()
        for x1, y1, x2, y2 in picture.boxes[picture.class_ids != CLASSES.index("ship")].round().astype(int):
            is_paint[y1 - 1 : y2 + 1, x1 - 1 : x2 + 1] = False
        assert painted > 100 and is_paint.sum() < 0.02 * painted


@needs_shared
@pytest.mark.parametrize(("file", "name"), [("latin/004.jpg", "PRIWALL"), ("chinese/033.jpg", "港盛1503")])
def test_real_hulls(reader, file, name):
    assert texts(reader(masthead.read_picture(SHARED / "hull" / file)))[0] == name
