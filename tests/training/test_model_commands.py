import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import masthead
from masthead import Detector, InputError
from masthead.cli import app
from masthead.detection.models import BUILT_IN_FLOAT, BUILT_IN_INT8
from masthead.scene import Dataset, LabelledPicture
from masthead.training.compress import Tucker, compress
from masthead.training.explain import Explainer
from masthead.training.recipes import RECIPES
from masthead.training.start import read_start

LAUNCH = [760, 392, 880, 435]
VESSELS = np.float32([[170, 262, 500, 342], [920, 310, 1010, 332], LAUNCH])


@pytest.fixture
def dataset(tmp_path, scene, monkeypatch):
    monkeypatch.setattr("masthead.training.quantize.CALIBRATION_CANVASES", 3)
    Image.fromarray(scene).save(tmp_path / "a.png")
    picture = LabelledPicture(
        tmp_path / "a.png", 1280, 720, VESSELS, np.zeros(3, int), np.zeros(3, bool), frozenset([0])
    )
    return Dataset("scene", ("vessel", "buoy", "person", "debris"), (picture,))


def test_tucker_halves_the_backbone_and_its_model_runs_and_reopens(tmp_path, dataset, scene):
    plan, out = Tucker(minutes=0.005), tmp_path / "small.onnx"
    before, after = compress(
        "lookout", dataset, out, tucker=plan, int8=False, validation=dataset, max_loss=100
    )
    assert all(now <= then / 2 for now, then in zip(after.backbone, before.backbone, strict=True))
    assert (
        Detector(out).card.provenance["compressed"] == ["tucker"] and Detector(out)(scene).water is not None
    )
    assert read_start(out).recipe.tucker_ranks
    with pytest.raises(InputError, match="decomposed already"):
        compress(out, dataset, tmp_path / "smaller.onnx", tucker=plan, validation=dataset)


def test_a_loss_past_the_limit_writes_no_model(tmp_path, dataset):
    ruin = Tucker(ranks={"backbone.stages.0.0.0": (1, 1)}, minutes=0.001)
    with pytest.raises(InputError, match="AP50 would fall by"):
        compress("lookout", dataset, tmp_path / "small.onnx", tucker=ruin, int8=False, validation=dataset)
    assert not (tmp_path / "small.onnx").exists()


def test_int8_is_a_third_of_the_size(tmp_path, dataset):
    before, after = compress("lookout", dataset, tmp_path / "int8.onnx")
    assert after.file_bytes < before.file_bytes / 3 and after.ap50 > 0.95


def test_fine_tuning_may_not_drop_classes_nor_start_from_int8(tmp_path, dataset):
    with pytest.raises(InputError, match="model's own classes"):
        compress(
            "lookout",
            replace(dataset, classes=("vessel",)),
            tmp_path / "a.onnx",
            tucker=Tucker(),
            validation=dataset,
        )
    with pytest.raises(InputError, match="needs a float model"):
        compress(BUILT_IN_INT8, dataset, tmp_path / "a.onnx")


def test_the_map_is_hot_on_a_vessel_and_cold_on_sky_and_water(scene):
    heat = Explainer(label="vessel")(scene)
    x1, y1, x2, y2 = LAUNCH
    assert heat.shape == scene.shape[:2] and heat[y1:y2, x1:x2].mean() > 0.25
    assert heat[:150].max() < 0.1 and heat[600:].max() < 0.1
    with pytest.raises(InputError, match="it has vessel, buoy"):
        Explainer(label="whale")


def test_export_then_info(tmp_path, scene):
    fixed = str(tmp_path / "fixed.onnx")
    assert (
        CliRunner().invoke(app, ["model", "export", "lookout", "--out", fixed, "--size", "640x384"]).exit_code
        == 0
    )
    facts = json.loads(CliRunner().invoke(app, ["model", "info", fixed, "--json"]).stdout)
    assert (facts["fixed_size"], facts["recipe"], facts["classes"][0]) == ([640, 384], "lookout", "vessel")
    assert f"{facts['parameters']:,}" in CliRunner().invoke(app, ["model", "info", fixed]).stdout
    largest = [
        max(Detector(model, fast=True)(scene).boxes, key=lambda box: box[2] - box[0])
        for model in (fixed, BUILT_IN_FLOAT)
    ]
    np.testing.assert_allclose(*largest, atol=15)


def test_a_barely_trained_yolo_quantises_from_its_folder(tmp_path, dataset):
    recipe = RECIPES["se-yolo"].without(RECIPES["se-yolo"].ideas)
    masthead.train(
        dataset, tmp_path / "run", minutes=1e-4, recipe=replace(recipe, canvas_width=96, canvas_height=96)
    )
    before, after = compress(tmp_path / "run", dataset, tmp_path / "int8.onnx", max_loss=100)
    assert after.file_bytes < before.file_bytes / 2
