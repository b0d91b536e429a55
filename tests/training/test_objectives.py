import math

import numpy as np
import pytest
import torch
from samples import random_boxes
from torch.utils.data import default_collate
from torchvision import ops

from masthead import read_dataset
from masthead.geometry import rotated
from masthead.networks.skeleton import Prediction
from masthead.simulation.overhead import write_overhead
from masthead.training.augment.crop import cut_tile
from masthead.training.augment.store import Store
from masthead.training.augment.tile import Tile
from masthead.training.objectives.anchors import fitness, learn_anchors
from masthead.training.objectives.grid import cells_of
from masthead.training.objectives.matches import NOBODY, matches_of
from masthead.training.objectives.overlap import ciou_loss, compare, giou_loss, siou_loss
from masthead.training.objectives.ssd import match_rotated
from masthead.training.objectives.yolo import match_anchors, match_by_cost, yolo_losses


def canvas_with(*boxes, turned=None):
    known, boxes = np.ones((8, 8, 2), bool), np.float32(boxes).reshape(-1, 4)
    image = np.zeros((64, 64, 3), np.uint8)
    return Tile(image, image[..., 0], known, boxes, np.zeros(len(boxes), int), turned)


@pytest.fixture
def pairs():
    rng = np.random.default_rng(0)
    return [torch.tensor(random_boxes(rng, 200, extent=60)).double() for _ in range(2)]


@pytest.mark.parametrize(
    ("ours", "theirs"), [(giou_loss, ops.generalized_box_iou_loss), (ciou_loss, ops.complete_box_iou_loss)]
)
def test_iou_losses_agree_with_torchvision(pairs, ours, theirs):
    torch.testing.assert_close(ours(compare(*pairs)), theirs(*pairs), atol=1e-4, rtol=1e-4)


def test_siou_follows_the_papers_formula(pairs):
    for box, truth, loss in zip(*pairs, siou_loss(compare(*pairs)), strict=True):
        offset = ((box[:2] + box[2:] - truth[:2] - truth[2:]) / 2).abs()
        gamma = 2 - (1 - 2 * math.sin(math.asin(offset.min() / offset.norm()) - math.pi / 4) ** 2)
        around = box[2:].maximum(truth[2:]) - box[:2].minimum(truth[:2])
        size, true_size = box[2:] - box[:2], truth[2:] - truth[:2]
        distance = (1 - torch.exp(-gamma * (offset / around) ** 2)).sum()
        shape = ((1 - torch.exp(-(size - true_size).abs() / size.maximum(true_size))) ** 4).sum()
        assert loss.item() == pytest.approx(
            1 - ops.box_iou(box[None], truth[None]).item() + (distance + shape).item() / 2, abs=1e-4
        )


def test_learnt_anchors_fit_long_hulls_and_are_always_the_same():
    sizes = np.random.default_rng(0).uniform(5, 40, (300, 1)) * [8, 1]
    anchors = learn_anchors(sizes, 9)
    assert fitness(sizes, anchors) > 0.9 and (np.diff(anchors.prod(axis=1)) > 0).all()
    np.testing.assert_array_equal(anchors, learn_anchors(sizes, 9))


@pytest.mark.parametrize(
    ("by_ratio", "expected"),
    [(True, {(y, x, a) for y, x in [(3, 2), (3, 1), (4, 2)] for a in (0, 1)}), (False, {(3, 2, 1)})],
)
def test_anchors_match_in_the_centres_cell_and_by_ratio_in_its_nearest_two(by_ratio, expected):
    anchors = np.array([[[8, 8], [20, 12], [100, 12]]])
    owners = match_anchors(canvas_with([8, 25, 28, 35]), anchors, (8,), by_ratio)
    assert set(map(tuple, np.argwhere(owners.reshape(8, 8, 3) == 0).tolist())) == expected


def test_simota_takes_as_many_of_the_best_as_their_ious_sum_to():
    truth = torch.tensor([16.0, 16, 48, 48])
    batch = default_collate([matches_of(canvas_with(truth.tolist()), np.full(64, NOBODY), (8,))])
    boxes = torch.tensor([0.0, 0, 1, 1]).repeat(1, 64, 1)
    boxes[0, [27, 28, 36, 0]] = truth - torch.tensor(
        [[0.0], [1], [9], [0]]
    )  # the last is far from the centre
    owners = match_by_cost(Prediction(boxes, torch.zeros(1, 64, 2), torch.zeros(1, 64)), batch, (8,))
    assert (owners[0] == 0).nonzero()[:, 0].tolist() == [27, 28]


def test_a_class_that_was_not_labelled_is_not_taught_as_background():
    canvas = canvas_with()
    canvas.known[..., 1] = False
    batch = default_collate([matches_of(canvas, np.full(64, NOBODY), (8,))])

    def loss(claims):
        prediction = Prediction(
            torch.zeros(1, 64, 4), torch.tensor(claims).repeat(1, 64, 1), torch.full((1, 64), 9.0)
        )
        return yolo_losses(prediction, batch, giou_loss)["object"]

    assert loss([-9.0, 9.0]) < 0.01 < 1 < loss([9.0, -9.0])


@pytest.mark.parametrize("degrees", [10, 190])
def test_a_ship_matches_only_anchors_that_point_its_way(degrees):
    ship = np.float32([[28, 28, 30, 9, math.radians(degrees), 1]])
    anchors = (tuple((30, 9, math.radians(turn)) for turn in range(0, 360, 30)),)
    owners = match_rotated(canvas_with(rotated.bounds(ship[:, :5]), turned=ship), anchors, (8,), True, True)
    cells, turns = np.divmod(np.flatnonzero(owners == 0), 12)
    assert len(turns) and (abs((30 * turns - degrees + 180) % 360 - 180) <= 60).all()
    assert abs(cells_of(64, 64, (8,))[0][cells] - 28).max() <= 16


def test_a_bow_follows_a_flip(tmp_path):
    dataset = read_dataset(write_overhead(tmp_path, 3))
    picture = max(dataset.pictures, key=lambda picture: len(picture.boxes))
    tiles = [
        cut_tile(Store(dataset, 0), picture, np.array(affine), 384, 384, len(dataset.classes), rotated=True)
        for affine in ([[1.0, 0, 0], [0, 1, 0]], [[-1.0, 0, 384], [0, 1, 0]])
    ]
    plain, flipped = (rotated.headings_deg(tile.shapes, bows_known=True) for tile in tiles)
    assert len(plain) and tiles[1].bows_known.all()
    np.testing.assert_allclose((plain + flipped + 180) % 360, 180, atol=0.05)
