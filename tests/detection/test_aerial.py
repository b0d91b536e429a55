"""The built-in model for views from above, on generated ships of shapes that it never saw."""

import numpy as np
import pytest

import masthead
from masthead.geometry import rotated
from masthead.simulation.overhead import draw_harbour, write_overhead


@pytest.fixture(scope="module")
def aerial():
    return masthead.Detector("aerial")


@pytest.fixture(scope="module")
def harbours():
    return [draw_harbour(np.random.default_rng(seed), shapes="held-out")[:2] for seed in range(12)]


def test_it_finds_most_ships_and_most_of_their_bows(aerial, harbours):
    turns, count = [], 0
    for image, ships in harbours:
        found, count = aerial(image), count + len(ships)
        for ship, box in np.argwhere(rotated.iou(ships, found.rotated) > 0.5):
            turns.append(found.rotated[box, 4] - ships[ship, 4])
    assert len(turns) > 0.8 * count and (np.cos(turns) > np.cos(np.radians(15))).mean() > 0.75


def test_a_records_heading_points_from_its_stern_corners_to_its_bow(aerial, harbours):
    records = [record for image, _ in harbours[:3] for record in aerial(image).records()]
    assert records
    for record in records:
        (right, down), corners = np.subtract(record["corners"][0], record["corners"][3]), record["corners"]
        assert len(corners) == 4 and record["bow_known"]
        assert np.cos(np.arctan2(right, -down) - np.radians(record["heading_deg"])) > 0.999


def test_ships_on_the_seams_of_a_large_picture_are_found_once(aerial, harbours):
    image = max(harbours, key=lambda harbour: len(harbour[1]))[0]
    large = np.tile(np.median(image, axis=(0, 1)).astype(np.uint8), (2304, 2304, 1))
    large[960:1344, 960:1344] = image
    found = aerial(large)
    sure = aerial(large[768:1536, 768:1536])
    sure = sure.rotated[sure.scores > 0.6] + [768, 768, 0, 0, 0]
    assert len(sure) and ((rotated.iou(sure, found.rotated) > 0.5).sum(axis=1) == 1).all()


def test_a_picture_upside_down_gives_the_same_ships(aerial, harbours):
    image = max(harbours, key=lambda harbour: len(harbour[1]))[0]
    found, turned = aerial(image), aerial(image[::-1, ::-1])
    back = rotated.transform(turned.rotated, np.array([[-1, 0, 384], [0, -1, 384]]))
    assert len(found) and found.scores == pytest.approx(turned.scores, abs=1e-4)
    assert rotated.iou(found.rotated, back).diagonal() == pytest.approx(1, abs=1e-3)


def test_classes_match_in_any_case_and_types_merge_into_one(aerial, tmp_path):
    typed = masthead.read_dataset(write_overhead(tmp_path, 4, shapes="held-out"))
    scores = masthead.evaluate(typed.as_one_class("Ship"), aerial).classes["ship"]
    assert scores.objects == sum(len(picture.boxes) for picture in typed.pictures) and scores.recall > 0.7
    first = typed.as_one_class("ship", of=typed.classes[:4])
    assert [len(p.rotated) for p in first.pictures] == [(p.class_ids < 4).sum() for p in typed.pictures]
