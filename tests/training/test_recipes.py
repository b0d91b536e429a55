"""Every recipe trains, deploys, and comes back from its file."""

from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest
import torch
from samples import write_coco

from masthead import Detector, InputError, read_dataset, read_picture
from masthead.detection.runtimes import choose_runtime, open_session
from masthead.networks.cost import cost_of
from masthead.simulation.overhead import write_overhead
from masthead.training.batches import Feed
from masthead.training.choice import choose_recipe
from masthead.training.exporting import export
from masthead.training.recipes import RECIPES, recipe_of
from masthead.training.run import read_run, train
from masthead.training.start import read_start

PAPERS = ["hull-yolo", "se-yolo", "ds-yolo", "ultraws", "rotated-ssd"]


@pytest.fixture(scope="module")
def upright(tmp_path_factory):
    return read_dataset(write_coco(tmp_path_factory.mktemp("upright"), count=6))


@pytest.fixture(scope="module")
def overhead(tmp_path_factory):
    return read_dataset(write_overhead(tmp_path_factory.mktemp("overhead"), 6))


def small(recipe):
    return replace(recipe, canvas_width=128, canvas_height=128, cpu_batch=2, gpu_batch=2)


@pytest.mark.parametrize("name", [*PAPERS, "aerial"])
def test_a_trained_recipe_gives_pytorchs_outputs_on_both_runtimes(tmp_path, upright, overhead, name):
    data = overhead if name in ("aerial", "rotated-ssd") else upright
    steps = count().__next__  # as the clock, so that a slow machine trains the same network
    model = train(data, tmp_path, minutes=0.1, recipe=small(RECIPES[name]), start=None, clock=steps).model
    network, card = read_run(tmp_path / "checkpoint.safetensors")
    # On unlike pictures, a barely trained network magnifies float32's rounding, in PyTorch as much.
    image = cv2.resize(read_picture(data.pictures[0].path), (320, 192))[None]
    with torch.no_grad():
        expected = network.eval()(torch.tensor(image))
        reread = read_start(model).network()(torch.tensor(image))
    torch.testing.assert_close(reread.class_logits, expected.class_logits, atol=1e-3, rtol=1e-3)
    for runtime in {choose_runtime("auto"), "onnxruntime"}:
        boxes, scores = open_session(model, runtime).run(image)
        np.testing.assert_allclose(boxes[..., :4], expected.boxes[..., :4], atol=0.05, rtol=1e-3)
        np.testing.assert_allclose(scores, network.head.scores(expected), atol=1e-4)
    found = Detector(model, min_score=1e-6, runtime="onnxruntime")(image[0])
    assert len(found) and (found.rotated is not None) == card.bows_known == (data is overhead)


@pytest.mark.parametrize("opset", [16, 19])
def test_deformable_layers_export_at_other_opsets_and_a_fixed_size(tmp_path, upright, opset):
    model = train(upright, tmp_path, minutes=0.005, recipe=small(RECIPES["rotated-ssd"])).model
    export(tmp_path, tmp_path / "fixed.onnx", opset, size=(192, 128))
    image = read_picture(upright.pictures[0].path)[None]
    expected = open_session(model, "onnxruntime").run(image)[0]
    for runtime in {choose_runtime("auto"), "onnxruntime"}:
        np.testing.assert_allclose(
            open_session(tmp_path / "fixed.onnx", runtime).run(image)[0], expected, atol=0.05
        )
    with pytest.raises(InputError, match="exists"):
        export(model, tmp_path / "fixed.onnx")


def test_a_baseline_learns_too_and_another_run_cannot_take_its_folder(tmp_path, upright):
    recipe = small(RECIPES["hull-yolo"])
    model = train(upright, tmp_path, minutes=0.005, recipe=recipe.without(recipe.ideas)).model
    assert not choose_recipe(upright, start=model).siou
    with pytest.raises(InputError, match="differs in its settings"):
        train(upright, tmp_path, recipe=recipe)


def test_a_model_is_a_start_for_other_classes_but_not_for_another_network(tmp_path, upright):
    recipe = small(RECIPES["ultraws"])
    general = train(upright, tmp_path / "general", minutes=0.005, recipe=recipe).model
    own = read_dataset(write_coco(tmp_path, ["marker"]))
    tuned = train(own, tmp_path / "tuned", minutes=0.001, start=general).model
    before, after = (read_start(model).weights["backbone.stem.0.0.weight"] for model in (general, tuned))
    assert torch.allclose(before, after, atol=0.01) and Detector(tuned).card.classes == ("marker",)
    with pytest.raises(InputError, match="too unlike"):
        train(own, tmp_path / "other", recipe="ds-yolo", start=general)


@pytest.mark.parametrize(("name", "idea"), [(name, idea) for name in PAPERS for idea in RECIPES[name].ideas])
def test_every_switch_changes_the_network_its_lessons_or_its_use(upright, overhead, name, idea):
    data = overhead if name == "rotated-ssd" else upright

    def traits(recipe):
        recipe = recipe.fitted_to(data).at(0.9, is_fine_tuning=False)
        batch = next(Feed(data, torch.device("cpu"), 1).batches(recipe, seed=[1]))
        torch.manual_seed(0)
        with torch.no_grad():
            terms = recipe.losses(recipe.network(len(data.classes))(batch.image), batch)
        assert all(term.isfinite() for term in terms.values())
        return {key: term.item() for key, term in terms.items()}, recipe.card(data.classes).suppression

    recipe = small(RECIPES[name])
    assert traits(recipe) != traits(recipe.without([idea]))


@pytest.mark.parametrize(("name", "millions"), [("se-yolo", 7.2), ("ultraws", 36.9)])
def test_the_published_sizes_are_those_of_yolov5s_and_yolov7(name, millions):
    assert cost_of(RECIPES[name].published().network(80)).parameters / 1e6 == pytest.approx(
        millions, rel=0.06
    )


@pytest.mark.parametrize("name", RECIPES)
def test_a_card_holds_its_recipe(upright, name):
    recipe = RECIPES[name].published().fitted_to(upright)
    card = recipe.card(upright.classes)
    assert recipe_of(card.model_validate_json(card.model_dump_json())) == recipe


def test_an_unknown_idea_lists_the_known():
    with pytest.raises(InputError, match="it has separable, simota"):
        RECIPES["ds-yolo"].without(["cbam"])
