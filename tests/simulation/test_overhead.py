import numpy as np
import pytest
import shapely

import masthead
from masthead.geometry.rotated import corners
from masthead.simulation.overhead import TYPES, draw_harbour, write_overhead
from masthead.simulation.overhead.canvas import Canvas
from masthead.simulation.overhead.hull import Hull
from masthead.simulation.overhead.ships import SHIP_TYPES


@pytest.fixture(scope="module")
def harbours():
    rng = np.random.default_rng(0)
    return {
        shapes: [draw_harbour(rng, infrared=k % 4 == 0, shapes=shapes) for k in range(32)]
        for shapes in ("trained", "held-out")
    }


def test_ships_lie_in_the_picture_and_clear_of_each_other(harbours):
    for k, (image, ships, type_ids) in enumerate(harbours["trained"] + harbours["held-out"]):
        assert (image.shape, image.dtype, ships.shape) == ((384, 384, 3), np.uint8, (len(type_ids), 5))
        assert (image == image[..., :1]).all() == (k % 4 == 0)
        assert ((ships[:, 2] >= 20) & (ships[:, 2] <= 250)).all()
        hulls = shapely.polygons(corners(ships))
        assert shapely.union_all(hulls).area == pytest.approx(shapely.area(hulls).sum(), abs=0.5)
        seen = shapely.intersection(hulls, shapely.box(0, 0, 384, 384))
        assert shapely.contains_xy(seen, *ships[:, :2].T).all()


def test_both_families_have_every_type_and_heading_but_share_no_proportions(harbours):
    slenderness = {}
    for shapes, pictures in harbours.items():
        ships, type_ids = (np.concatenate([picture[k] for picture in pictures]) for k in (1, 2))
        assert np.histogram(ships[:, 4], 8, (-np.pi, np.pi))[0].all()
        slenderness[shapes] = [(ships[:, 2] / ships[:, 3])[type_ids == k] for k in range(len(TYPES))]
    for trained, held_out in zip(*slenderness.values(), strict=True):
        assert len(trained) and not ((trained >= held_out.min()) & (trained <= held_out.max())).any()


@pytest.mark.parametrize("shapes", ["trained", "held-out"])
@pytest.mark.parametrize("ship_type", SHIP_TYPES, ids=TYPES)
def test_a_hull_fills_its_box_and_is_narrowest_at_the_bow(ship_type, shapes):
    rng = np.random.default_rng(0)
    for angle in rng.uniform(-np.pi, np.pi, 6):
        canvas = Canvas(rng, 160, infrared=False)
        canvas.lean = np.zeros(2)
        ship_type.draw(Hull(canvas, np.array([80, 80, 140, 26, angle]), ship_type.lines, shapes))
        y, x = np.array(np.nonzero(canvas.layers()[1] > 0.5)) + 0.5 - 80
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        extent = [along.min(), along.max(), across.min(), across.max()]
        assert extent == pytest.approx([-70, 70, -13, 13], abs=2)
        assert (along > 67).sum() < (along < -67).sum()


@pytest.mark.parametrize("size", [64, 201, 640])
def test_a_seed_gives_one_picture_at_any_size(size):
    for seed in range(3):
        first, again = (draw_harbour(np.random.default_rng(seed), size) for _ in range(2))
        np.testing.assert_equal(first, again)
        assert first[0].shape == (size, size, 3)


def test_a_written_folder_reads_back_with_its_types_and_bows(tmp_path):
    dataset = masthead.read_dataset(write_overhead(tmp_path, 8, 5, "trained", 0.25))
    assert (dataset.classes, len(dataset.pictures)) == (TYPES, 8)
    assert sum("infrared" in picture.path.name for picture in dataset.pictures) == 2
    for number, picture in enumerate(dataset.pictures):
        rng = np.random.default_rng([5, number, 0])
        _, ships, type_ids = draw_harbour(rng, infrared="infrared" in picture.path.name)
        assert picture.bows_known and picture.class_ids.tolist() == type_ids.tolist()
        assert corners(picture.rotated) == pytest.approx(corners(ships), abs=0.05)


def test_mistakes_are_refused(tmp_path):
    with pytest.raises(ValueError, match="held-out"):
        draw_harbour(np.random.default_rng(0), shapes="heldout")
    write_overhead(tmp_path, 2)
    with pytest.raises(masthead.InputError, match="other pictures"):
        write_overhead(tmp_path, 1)
