import cv2
import numpy as np
import pytest
from samples import random_boxes

from masthead.geometry.boxes import sizes
from masthead.geometry.suppression import suppress


@pytest.mark.parametrize("seed", range(5))
def test_survivors_agree_with_opencv(seed):
    rng = np.random.default_rng(seed)
    boxes, scores, class_ids = random_boxes(rng, 300), rng.random(300), rng.integers(3, size=300)
    rectangles = np.hstack([boxes[:, :2], sizes(boxes)]).tolist()
    expected = cv2.dnn.NMSBoxesBatched(rectangles, scores.tolist(), class_ids.tolist(), 0, 0.45)
    assert suppress(boxes, scores, class_ids, 0.45, limit=300)[0].tolist() == list(expected)


def test_equally_sure_duplicates_meet_in_between_and_weak_ones_have_no_say():
    boxes = np.array([[0, 0, 100, 50], [4, 0, 104, 50], [-20, 0, 80, 50]], float)
    kept, voted = suppress(boxes, np.array([0.9, 0.9, 0.2]), np.zeros(3, int), 0.45, limit=10)
    assert kept.tolist() == [0]
    assert voted[0] == pytest.approx([2, 0, 102, 50], abs=0.2)


def test_30000_candidates_are_capped_by_count_and_the_best_stays():
    rng = np.random.default_rng(0)
    scores = rng.random(30_000)
    kept, _ = suppress(random_boxes(rng, 30_000, 4000), scores, np.arange(30_000), 0.45, limit=1000)
    assert kept.tolist() == np.argsort(-scores)[:1000].tolist()


def test_nothing_in_gives_nothing_out():
    kept, boxes = suppress(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int), 0.45, limit=10)
    assert (len(kept), boxes.shape) == (0, (0, 4))
