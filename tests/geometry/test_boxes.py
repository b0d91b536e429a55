import numpy as np
import pytest
import shapely
from pycocotools import mask as coco_mask
from samples import random_boxes

from masthead.geometry import boxes as box_ops


@pytest.mark.parametrize("seed", range(5))
def test_overlaps_agree_with_pycocotools_and_shapely(seed):
    rng = np.random.default_rng(seed)
    first, second = random_boxes(rng, 30), random_boxes(rng, 20)
    as_coco = [np.hstack([boxes[:, :2], box_ops.sizes(boxes)]).astype(float) for boxes in (first, second)]
    assert box_ops.iou(first, second) == pytest.approx(coco_mask.iou(*as_coco, [0] * 20), abs=1e-5)
    inner, outer = shapely.box(*first.T)[:, None], shapely.box(*second.T)
    expected = shapely.area(shapely.intersection(inner, outer)) / shapely.area(inner)
    assert box_ops.share_inside(first, second) == pytest.approx(expected, abs=1e-5)


def test_empty_boxes_overlap_nothing():
    assert box_ops.iou(np.zeros((1, 4)), np.zeros((2, 4))).tolist() == [[0, 0]]
    assert box_ops.iou(np.zeros((0, 4)), np.ones((2, 4))).shape == (0, 2)


@pytest.mark.parametrize("seed", range(5))
def test_a_transformed_box_bounds_its_ellipse(seed):
    rng = np.random.default_rng(seed)
    box, affine = random_boxes(rng, 1), rng.normal(size=(2, 3))
    angles = np.linspace(0, 2 * np.pi, 2000)
    ellipse = (
        box_ops.centres(box) + np.column_stack([np.cos(angles), np.sin(angles)]) * box_ops.sizes(box) / 2
    )
    moved = ellipse @ affine[:, :2].T + affine[:, 2]
    assert box_ops.transform(box, affine)[0] == pytest.approx([*moved.min(0), *moved.max(0)], abs=0.01)
