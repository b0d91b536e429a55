import numpy as np
import pytest
from samples import detections, random_boxes

from masthead.detection.doubts import doubt_repeats
from masthead.detection.merge import merge
from masthead.detection.passes import Look
from masthead.detection.strip import Strip

STRIP = Strip(top=400, slope=0, scale=1, width=1920, height=192)


def merged(overview, closer):
    return merge([Look(detections(*overview), 1 / 3), Look(detections(*closer), 1, STRIP)], 1080)


def test_an_object_in_both_passes_is_one_box_between_them():
    (box,) = merged([[100, 480, 200, 510, 0.8, 0]], [[104, 482, 204, 512, 0.8, 0]]).boxes
    assert 100 < box[0] < 104


def test_a_speck_is_left_to_the_closer_look():
    speck = [100, 490, 114, 497, 0.8, 0]
    assert merged([], [speck]).scores[0] > 3 * merged([speck], []).scores[0]


def test_outside_the_strip_the_overview_is_not_voted_down():
    inside, outside = merged([[100, 450, 250, 530, 0.8, 0], [100, 750, 250, 830, 0.8, 0]], []).scores[::-1]
    assert inside < 0.5 < outside


def test_any_boxes_merge_to_finite_scores_no_surer_than_the_surest():
    rng = np.random.default_rng(0)
    for _ in range(30):
        rows = np.column_stack(
            [random_boxes(rng, 40, 60) + 420, rng.uniform(0.01, 1, 40), rng.integers(2, size=40)]
        )
        found = doubt_repeats(merged(rows[:20], rows[20:]))
        assert (
            np.isfinite(found.boxes).all()
            and 0 < found.scores.min() <= found.scores.max() <= rows[:, 4].max()
        )


def test_a_wheelhouse_is_doubted_and_a_dinghy_in_front_is_not():
    barge, wheelhouse = [100, 400, 1500, 500, 0.9, 0], [120, 410, 260, 480, 0.5, 0]
    dinghy, crew = [700, 470, 780, 508, 0.5, 0], [900, 420, 915, 460, 0.5, 2]
    scores = doubt_repeats(detections(barge, wheelhouse, dinghy, crew)).scores
    assert scores[[0, 2, 3]] == pytest.approx([0.9, 0.5, 0.5]) and scores[1] < 0.4


def test_a_look_from_afar_decides_a_large_ship_and_leaves_a_small_one_alone():
    ship, boat = [100, 300, 1300, 900, 0.8, 0], [1500, 480, 1560, 500, 0.8, 0]
    overview = Look(detections([0, 0, 1900, 1000, 0.6, 0], boat), 1 / 3)
    found = merge([overview, Look(detections(ship), 1 / 6)], 1080)
    alone = merge([overview, Look(detections(), 1, Strip(0, 0, 1, 1920, 192))], 1080)
    large = found[found.boxes[:, 0] < 1400]
    assert len(large) == 2 and large.boxes[large.scores.argmax()] == pytest.approx(ship[:4])
    assert found.scores[found.boxes[:, 0] > 1400] == pytest.approx(
        alone.scores[alone.boxes[:, 0] > 1400], 0.01
    )
