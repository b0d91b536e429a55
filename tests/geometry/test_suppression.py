import cv2
import numpy as np
import pytest
from samples import random_boxes

from masthead.geometry.boxes import iou, sizes
from masthead.geometry.suppression import group_means, rotated_means, suppress


@pytest.mark.parametrize("seed", range(5))
def test_survivors_agree_with_opencv(seed):
    rng = np.random.default_rng(seed)
    boxes, scores, class_ids = random_boxes(rng, 300), rng.random(300), rng.integers(3, size=300)
    rectangles = np.hstack([boxes[:, :2], sizes(boxes)]).tolist()
    expected = cv2.dnn.NMSBoxesBatched(rectangles, scores.tolist(), class_ids.tolist(), 0, 0.45)
    assert suppress(boxes, scores, class_ids, 0.45)[0].tolist() == list(expected)


def test_every_box_belongs_to_a_surer_survivor_that_covers_it():
    rng = np.random.default_rng(0)
    boxes, scores = random_boxes(rng, 400), rng.random(400)
    kept, groups = suppress(boxes, scores, np.zeros(400, int), 0.3)
    assert (iou(boxes, boxes[kept[groups]]).diagonal() > 0.3).all() and (scores[kept[groups]] >= scores).all()


def test_a_group_meets_at_its_weighted_mean():
    boxes = np.array([[0, 0, 100, 50], [300, 0, 310, 5], [4, 0, 104, 50]], float)
    means = group_means(boxes, np.array([1, 0.2, 3]), np.array([0, 1, 0]))
    assert means.tolist() == [[3, 0, 103, 50], [300, 0, 310, 5]]


def test_nothing_in_gives_nothing_out():
    kept, groups = suppress(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int), 0.45)
    assert (len(kept), group_means(np.zeros((0, 4)), np.zeros(0), groups).shape) == (0, (0, 4))


def test_rotated_boxes_average_across_the_seam_and_keep_their_leaders_bow():
    boxes = np.array([[10, 10, 40, 8, 3.1], [12, 10, 44, 8, -3.1], [11, 13, 42, 8, 0], [11, 11, 9, 40, 1.6]])
    (mean,) = rotated_means(boxes, np.ones(4), np.array([0]), np.zeros(4, int))
    assert np.allclose(mean, [11, 11, 42, 8, np.pi], atol=1e-5)
