"""The second network of a rotated model with several classes."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from masthead import Detector, read_dataset, read_picture
from masthead.detection.close_up import crops_of
from masthead.detection.runtimes import choose_runtime
from masthead.simulation.overhead import write_overhead
from masthead.training.compress import compress
from masthead.training.explain import Explainer
from masthead.training.exporting import export
from masthead.training.recipes.lookout import Aerial
from masthead.training.run import read_run, train
from masthead.training.start import read_start

RECIPE = Aerial(canvas_width=128, canvas_height=128, cpu_batch=2, gpu_batch=2)


@pytest.fixture(scope="module")
def ships(tmp_path_factory):
    return read_dataset(write_overhead(tmp_path_factory.mktemp("ships"), 4))


@pytest.fixture(scope="module")
def model(ships, tmp_path_factory):
    return train(ships, tmp_path_factory.mktemp("run"), minutes=0.03, recipe=RECIPE).model


def test_a_crop_has_the_bow_on_the_right_and_starboard_below():
    image = np.zeros((200, 200, 3), np.uint8)
    image[50:70, 100:110] = 255  # the starboard bow of a ship that points up
    (crop,) = crops_of(image, np.array([[100, 100, 100, 20, -np.pi / 2]]))
    rows, columns = np.nonzero(crop[..., 0] > 127)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (16, 30, 124, 152)


@pytest.mark.parametrize("runtime", sorted({choose_runtime("auto"), "onnxruntime"}))
def test_the_file_gives_pytorchs_classes_and_bows(model, ships, runtime):
    detector, image = Detector(model, runtime=runtime), read_picture(ships.pictures[0].path)
    crops = crops_of(image, np.resize(ships.pictures[0].rotated, (8, 5)))
    with torch.no_grad():
        class_logits, bow_logits = (
            read_run(model.with_name("checkpoint.safetensors"))[0].eval().close_up(torch.tensor(crops))
        )
    shares, bows = detector._model.close_up.run(crops)
    np.testing.assert_allclose(shares, class_logits.softmax(1), atol=1e-4)
    np.testing.assert_allclose(bows, bow_logits.sigmoid(), atol=1e-4)
    assert len(found := detector(image)) and set(found.labels) <= set(ships.classes)


def test_it_survives_export_and_int8_and_can_be_explained(model, ships, tmp_path):
    export(model, tmp_path / "fixed.onnx", 19, size=(256, 256))
    compress(model, ships, tmp_path / "small.onnx", max_loss=100)
    image = read_picture(ships.pictures[0].path)
    crops = crops_of(image, np.resize(ships.pictures[0].rotated, (8, 5)))
    first, *others = (
        Detector(path)._model.close_up.run(crops)[0] for path in (model, *tmp_path.glob("*.onnx"))
    )
    np.testing.assert_allclose(others, [first, first], atol=1e-5)
    assert Explainer(model, ships.classes[0])(image).max() > 0


def test_a_class_keeps_its_row_when_the_classes_change(model, ships):
    start, classes = read_start(model), (ships.classes[3], "new")
    start.copy_into(network := RECIPE.network(2), classes)
    assert torch.equal(network.close_up.classes.weight[0], start.weights["close_up.classes.weight"][3])
    start.copy_into(plain := replace(RECIPE, close_up=False).network(2), classes)
    assert plain.close_up is None and torch.equal(
        plain.head.classes[0].weight[1], network.head.classes[0].weight[0]
    )
