from dataclasses import replace

import numpy as np
import pytest
import torch
from samples import write_coco

from masthead import read_dataset
from masthead.training.augment.bands import Scenery
from masthead.training.augment.crop import crop
from masthead.training.augment.cutouts import cut_out
from masthead.training.augment.paste import Visibility, paste
from masthead.training.augment.store import Store
from masthead.training.augment.tile import Tile
from masthead.training.objectives.cell_targets import make_example
from masthead.training.optimizer import orthogonalise
from masthead.training.recipes.lookout import Lookout

STRIDES = (8, 16, 32)


@pytest.fixture
def dataset(tmp_path):
    return read_dataset(write_coco(tmp_path))


def empty_sea():
    water = np.zeros((384, 512), np.uint8)
    water[200:] = 255
    image = np.full((384, 512, 3), 150, np.uint8)
    return Tile(image, water, np.ones((48, 64, 2), bool), np.zeros((0, 4), np.float32), np.zeros(0, int))


@pytest.mark.parametrize("seed", range(5))
def test_boxes_follow_their_objects_onto_the_canvas(dataset, seed):
    canvas = (
        Lookout(scenery=Scenery(weather=0, clutter=0))
        .canvases(dataset, Store(dataset, 0))
        .draw(np.random.default_rng(seed))
    )
    assert len(canvas.boxes)
    for x1, y1, x2, y2 in canvas.boxes.round().astype(int):
        assert (canvas.image[y1:y2, x1:x2, 0] > 130).mean() > 0.6


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, [True, True]),
        ({"labelled": frozenset([0])}, [True, False]),
        ({"exhaustive": False}, [False, False]),
    ],
)
def test_only_what_was_labelled_in_full_is_background(dataset, change, expected):
    picture = replace(dataset.pictures[0], **change)
    tile = crop(Store(dataset, 0), picture, 192, 128, 2, np.random.default_rng(0))
    example = make_example(tile, (8,))
    assert (example.known.mean(axis=0) > 0.7).tolist() == expected
    assert example.known[example.affinities > 0].all()


def test_a_crowd_is_neither_object_nor_background(dataset):
    everywhere = np.float32([[0, 0, 192, 128]])
    picture = replace(dataset.pictures[0], boxes=everywhere, class_ids=np.array([0]), crowd=np.array([True]))
    example = make_example(crop(Store(dataset, 0), picture, 192, 128, 2, np.random.default_rng(0)), (8,))
    assert not example.known[:, 0].any() and not example.affinities.any()


@pytest.mark.parametrize("seed", range(20))
def test_an_object_of_any_size_has_cells(seed):
    rng, tile = np.random.default_rng(seed), empty_sea()
    size = 3 * 120 ** rng.random(2)
    corner = rng.random(2) * ([512, 384] - size)
    tile.add(np.concatenate([corner, corner + size]), 1)
    example = make_example(tile, STRIDES)
    assert example.affinities[:, 1].max() > 0.7
    assert example.box_weights.sum() == pytest.approx(1)


def test_a_cutout_floats_on_the_water_inside_its_box():
    portrait = np.full((100, 160, 3), 200, np.uint8)
    portrait[55:70, 30:130], portrait[30:55, 40:60] = 20, 20
    cutout, tile = cut_out(portrait, np.array([30, 30, 130, 70])), empty_sea()
    assert cutout.rgba[35, 50, 3] == 255 and cutout.rgba[5, 80, 3] == 0
    rng = np.random.default_rng(0)
    for _ in range(12):
        paste(tile, cutout, 1, Visibility(haze=0, min_contrast=8, min_length=13), rng)
    assert len(tile.boxes) > 3
    for x1, y1, x2, y2 in tile.boxes.astype(int):
        assert y2 > 200 and np.abs(tile.image[y1:y2, x1:x2] - 150.0).max() > 6


@pytest.mark.parametrize("shape", [(32, 288), (64, 16)])
def test_orthogonalise_evens_the_singular_values(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, -1, shape[1])
    values = torch.linalg.svdvals(orthogonalise(matrix))
    assert values.min() > 0.6 and values.max() < 1.3
