"""Overlap and suppression of rotated boxes against Shapely, and soft suppression against a plain loop."""

import tracemalloc

import numpy as np
import pytest
import shapely
from samples import random_boxes
from shapely import affinity

from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated
from masthead.geometry.suppression import soften, suppress_r_iou, suppress_rotated
from masthead.geometry.sweep import touching

NOTHING = np.zeros((0, 5), np.float32)


def ships(rng, count, side, origin=0):
    low, high = [origin, origin, 10, 3, -7], [origin + side, origin + side, 90, 30, 7]
    return rng.uniform(low, high, (count, 5)).astype(np.float32)


def guesses(rng, count, truths):
    boxes = truths[rng.integers(len(truths), size=count)]
    boxes = boxes + rng.normal(0, [2, 2, 2, 0.5, 0.1], (count, 5))
    boxes[:, 4] += np.pi * rng.integers(2, size=count)
    return boxes.astype(np.float32)


def polygons(boxes):
    def polygon(x, y, length, breadth, angle):
        level = shapely.box(x - length / 2, y - breadth / 2, x + length / 2, y + breadth / 2)
        return affinity.rotate(level, angle, (x, y), use_radians=True)

    return np.array([polygon(*box) for box in boxes.tolist()])


def shapely_iou(first, second):
    one, other = polygons(first)[:, None], polygons(second)
    shared = shapely.area(shapely.intersection(one, other))
    return shared / np.maximum(shapely.area(one) + shapely.area(other) - shared, 1e-9)


def greedy(overlaps, scores, class_ids, max_iou):
    survivors, groups = [], np.full(len(scores), -1)
    for best in np.argsort(-scores, kind="stable"):
        if groups[best] < 0:
            groups[(groups < 0) & (overlaps[best] > max_iou) & (class_ids == class_ids[best])] = len(
                survivors
            )
            groups[best] = len(survivors)
            survivors.append(best)
    return np.array(survivors), groups


def test_the_sweep_finds_each_touching_pair_once():
    rng = np.random.default_rng(0)
    first, second = random_boxes(rng, 90).round(-1), random_boxes(rng, 70).round(-1)
    expected = np.argwhere(shapely.intersects(shapely.box(*first.T)[:, None], shapely.box(*second.T)))
    assert sorted(np.column_stack(touching(first, second)).tolist()) == expected.tolist()


@pytest.mark.parametrize("origin", [0, 4000])
def test_iou_agrees_with_shapely(origin):
    rng = np.random.default_rng(origin)
    first, second = ships(rng, 70, 80, origin), ships(rng, 60, 80, origin)
    assert rotated.iou(first, second) == pytest.approx(shapely_iou(first, second), abs=1e-9)
    assert rotated.bounds(first) == pytest.approx(shapely.bounds(polygons(first)), abs=1e-3)


@pytest.mark.parametrize("turn", [0, 1e-9, 0.3, np.pi / 4, np.pi / 2])
def test_shared_edges_nested_and_empty_boxes_overlap_as_upright_ones_do(turn):
    rng = np.random.default_rng(0)
    starts = rng.integers(4, size=(150, 2))
    upright = np.hstack([starts, starts + rng.integers(4, size=(150, 2))]).astype(float)
    boxes = rotated.from_upright(upright).astype(float)
    boxes[:, :2] = boxes[:, :2] @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + 4000
    boxes[:, 4] += turn + np.pi * rng.integers(2, size=150)
    assert np.allclose(rotated.iou(boxes, boxes), box_ops.iou(upright, upright), atol=1e-6)
    assert np.allclose(rotated.share_inside(boxes, boxes), box_ops.share_inside(upright, upright), atol=1e-6)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("counts", [(5, 12), (12, 5)])
def test_r_iou_is_the_iou_of_parallel_boxes_times_the_cosine(directed, counts):
    rng = np.random.default_rng(0)
    first, second = (ships(rng, count, 30, 4000) for count in counts)
    for box, scores in zip(first, rotated.r_iou(first, second, directed), strict=True):
        parallel = np.column_stack([second[:, :4], np.full(len(second), box[4])])
        cos = np.cos(second[:, 4] - box[4])
        expected = shapely_iou(box[None], parallel)[0] * (cos.clip(0) if directed else abs(cos))
        assert scores == pytest.approx(expected, abs=1e-5)


def test_r_iou_of_many_anchors_is_that_of_each():
    rng = np.random.default_rng(0)
    anchors, objects = ships(rng, 20_000, 100), ships(rng, 7, 100)
    assert (rotated.r_iou(anchors, objects, True)[-3:] == rotated.r_iou(anchors[-3:], objects, True)).all()
    assert (rotated.r_iou(objects, anchors, True)[:, -3:] == rotated.r_iou(objects, anchors[-3:], True)).all()


@pytest.fixture(scope="module", params=["clusters", "scattered", "one spot", "a column"])
def scene(request):
    rng = np.random.default_rng(1)
    boxes = {
        "clusters": guesses(rng, 300, ships(rng, 20, 400, 3600)),
        "scattered": ships(rng, 400, 500),
        "one spot": ships(rng, 150, 5),
        "a column": ships(rng, 200, 20) * [1, 50, 1, 1, 1],
    }[request.param]
    scores = rng.random(len(boxes)).round(2)  # with ties
    return boxes, scores, rng.integers(2, size=len(boxes)), shapely_iou(boxes, boxes)


@pytest.mark.parametrize("max_iou", [0, 0.1, 0.3, 0.5, 0.8, 1])
def test_suppression_agrees_with_shapely(scene, max_iou):
    boxes, scores, class_ids, overlaps = scene
    expected = greedy(overlaps, scores, class_ids, max_iou)
    np.testing.assert_equal(suppress_rotated(boxes, scores, class_ids, max_iou), expected)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("max_iou", [0.1, 0.45])
def test_suppression_by_r_iou_agrees_with_two_plain_passes(scene, max_iou, directed):
    boxes, scores, class_ids, overlaps = scene
    kept, groups = greedy(rotated.r_iou(boxes, boxes, directed), scores, class_ids, max_iou)
    survivors, merged = greedy(overlaps[np.ix_(kept, kept)], scores[kept], class_ids[kept], max_iou)
    found = suppress_r_iou(boxes, scores, class_ids, max_iou, directed)
    np.testing.assert_equal(found, (kept[survivors], merged[groups]))


@pytest.mark.parametrize("suppress", [suppress_rotated, lambda *given: suppress_r_iou(*given, True)])
def test_hulls_side_by_side_survive_and_a_reversed_duplicate_does_not(suppress):
    boxes = np.array([[100, 100, 200, 20, 1], [115, 85, 200, 20, 1], [101, 101, 200, 20, 5]])
    boxes = boxes * [1, 1, 1, 1, np.pi / 4]
    assert box_ops.iou(rotated.bounds(boxes), rotated.bounds(boxes)).min() > 0.6
    survivors, groups = suppress(boxes, np.array([0.9, 0.8, 0.7]), np.zeros(3, int), 0.45)
    assert (survivors.tolist(), groups.tolist()) == ([0, 1], [0, 1, 0])
    assert [len(part) for part in suppress(NOTHING, np.zeros(0), np.zeros(0, int), 0.45)] == [0, 0]


def test_nothing_overlaps_nothing():
    some = ships(np.random.default_rng(0), 3, 9)
    assert rotated.iou(NOTHING, some).shape == rotated.r_iou(NOTHING, some, True).shape == (0, 3)
    assert rotated.iou(some, NOTHING).shape == rotated.r_iou(some, NOTHING, True).shape == (3, 0)
    assert rotated.r_iou(np.zeros((1, 5)), np.zeros((1, 5)), True) == 0


def test_a_heap_of_boxes_needs_no_table_of_all_pairs():
    rng = np.random.default_rng(0)
    boxes = ships(rng, 20_000, 5)
    tracemalloc.start()
    suppress_rotated(boxes, rng.random(len(boxes)), np.zeros(len(boxes), int), 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(boxes) ** 2 / 8


@pytest.mark.parametrize(("side", "floor"), [(30, 0.01), (300, 0.05), (300, 0), (2000, 0.2)])
def test_soft_suppression_agrees_with_one_box_at_a_time(side, floor):
    rng = np.random.default_rng(side)
    boxes = rotated.bounds(guesses(rng, 400, ships(rng, 40, side))).astype(float)
    scores, class_ids = rng.random(400).round(2), rng.integers(2, size=400)
    overlaps = box_ops.iou(boxes, boxes) * (class_ids[:, None] == class_ids)
    expected, waiting = scores.copy(), list(range(400))
    while waiting:
        best = waiting.pop(expected[waiting].argmax())
        expected[waiting] *= np.where(overlaps[best, waiting] > 0.4, 1 - overlaps[best, waiting], 1)
    expected[expected < floor] = 0
    assert soften(boxes, scores, class_ids, 0.4, floor) == pytest.approx(expected)
    assert soften(boxes[:0], scores[:0], class_ids[:0], 0.4, floor).shape == (0,)
