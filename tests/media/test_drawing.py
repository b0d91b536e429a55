from dataclasses import replace

import numpy as np
import pytest
import shapely

from masthead import draw_detections
from masthead.geometry import rotated
from masthead.scene import Detections

WATER = np.zeros((300, 300, 3), np.uint8)


def hull(angle, **more):
    boxes = np.float32([[150, 150, 120, 20, angle]])
    return Detections(
        rotated.bounds(boxes), np.float32([0.9]), np.array([0]), ("vessel",), None, boxes, **more
    )


def test_a_rotated_box_is_outlined_and_its_hull_left_clear():
    found = hull(0.6)
    y, x = np.nonzero(draw_detections(WATER, found).any(axis=2))
    inked, outline = shapely.multipoints(np.column_stack([x, y]) + 0.5), shapely.Polygon(found.corners[0])
    assert not outline.intersects(inked)
    assert max(inked.distance(shapely.points(found.corners[0]))) < 3


@pytest.mark.parametrize("angle", np.radians([10, 140, 190, 320]))
def test_only_a_known_bow_is_marked(angle):
    def is_marked(found, side):
        x, y = (150 + side * 66 * np.array([np.cos(angle), np.sin(angle)])).astype(int)
        return draw_detections(WATER, found)[y, x].any()

    assert is_marked(hull(angle, bows_known=True), 1)
    assert not is_marked(hull(angle, bows_known=True), -1)
    assert not is_marked(hull(angle), 1)


def test_a_kind_joins_the_caption_where_there_is_one():
    def drawn(kind):
        return draw_detections(WATER, hull(1, kinds=np.array([kind], object)))

    assert (drawn("tanker") == draw_detections(WATER, replace(hull(1), classes=("vessel (tanker)",)))).all()
    assert (drawn(None) == draw_detections(WATER, hull(1))).all()


def test_no_rotated_boxes_leave_the_picture_as_it_was():
    assert not draw_detections(WATER, hull(0, bows_known=True)[:0]).any()
