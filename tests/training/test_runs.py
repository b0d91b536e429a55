import subprocess
import sys
import time

import numpy as np
import onnx
import pytest
import torch
from samples import CLASSES, write_coco

from masthead import Detector, InputError, evaluate, read_dataset, read_picture
from masthead.detection.card import Card
from masthead.detection.models import BUILT_IN_FLOAT
from masthead.detection.runtimes import choose_runtime, open_session
from masthead.networks.export import to_onnx
from masthead.training.augment.bands import Scenery
from masthead.training.checkpoint import read_record
from masthead.training.model_file import write_model
from masthead.training.quantize import quantize
from masthead.training.recipes.lookout import Lookout
from masthead.training.run import train
from masthead.training.start import read_start

SMALL = Lookout(canvas_width=192, canvas_height=192, cpu_batch=2, scenery=Scenery(weather=0.3))


@pytest.fixture
def dataset(tmp_path):
    return read_dataset(write_coco(tmp_path))


def built_in_network(classes=CLASSES):
    network = Lookout().network(len(classes))
    read_start(BUILT_IN_FLOAT).copy_into(network, classes)
    return network.eval()


@pytest.mark.parametrize("runtime", ["auto", "onnxruntime"])
def test_the_export_matches_pytorch_at_another_size(tmp_path, scene, runtime):
    network, image = built_in_network(), scene[None, 256:448, :640].copy()
    write_model(to_onnx(network), Card(classes=CLASSES), tmp_path / "model.onnx")
    boxes, scores, water = open_session(tmp_path / "model.onnx", choose_runtime(runtime)).run(image)
    with torch.no_grad():
        expected = network(torch.tensor(image))
    np.testing.assert_allclose(boxes, expected.boxes, atol=0.05)
    np.testing.assert_allclose(scores, expected.class_logits.sigmoid(), atol=1e-4)
    np.testing.assert_allclose(water, expected.water_logits.sigmoid(), atol=1e-4)


def test_int8_finds_the_same_boat(tmp_path, scene):
    card = Detector(BUILT_IN_FLOAT).card
    onnx_model = quantize(BUILT_IN_FLOAT, [scene[:384, :640].copy(), scene[256:640, 640:].copy()])
    write_model(onnx_model, card, tmp_path / "int8.onnx")
    assert any(tensor.data_type == onnx.TensorProto.INT8 for tensor in onnx_model.graph.initializer)
    best = Detector(BUILT_IN_FLOAT)(scene).boxes[0]
    assert np.abs(Detector(tmp_path / "int8.onnx")(scene).boxes - best).max(axis=1).min() < 6


def test_a_known_class_keeps_its_weights_under_a_new_number():
    before, after = built_in_network().head.classes[0], built_in_network(("raft", "vessel")).head.classes[0]
    assert torch.equal(after.weight[1], before.weight[0])
    assert after.bias[0] < before.bias.mean() - 1


def test_fine_tuning_learns_new_classes_and_keeps_water(tmp_path, dataset):
    for rounds in range(1, 7):  # a slow machine goes on from its checkpoint
        trained = train(dataset, tmp_path / "run", minutes=0.2 * rounds, recipe=SMALL, validation=dataset)
        if trained.evaluation.overall.ap50 > 0.8:
            break
    detector = Detector(trained.model)
    assert detector.card.classes == ("kayak", "marker")
    assert detector.card.scores["ap50"] == evaluate(dataset, detector).overall.ap50 > 0.8
    assert detector(read_picture(dataset.pictures[0].path)).water is not None
    assert read_picture(tmp_path / "run/curves.png").std() > 0


def test_two_processes_train_one_model_and_other_data_cannot_overwrite_it(tmp_path, dataset):
    trained = train(dataset, tmp_path / "run", minutes=0.03, recipe=SMALL, start=None, devices=2)
    record = read_record(tmp_path / "run/checkpoint.safetensors")
    assert record.canvases == 4 * record.steps > 0
    assert Detector(trained.model)(read_picture(dataset.pictures[0].path)).water is None
    with pytest.raises(InputError, match="differs in its data"):
        train(read_dataset(write_coco(tmp_path, ["raft"])), tmp_path / "run", start=None)


def test_a_killed_command_resumes(tmp_path):
    command = [
        sys.executable,
        "-m",
        "masthead",
        "train",
        write_coco(tmp_path),
        "--minutes",
        "0.1",
        "--out",
        tmp_path,
    ]
    checkpoint = tmp_path / "checkpoint.safetensors"
    with subprocess.Popen(command) as first:
        while not checkpoint.exists() and first.poll() is None:
            time.sleep(0.05)
        first.kill()
    before = read_record(checkpoint)
    assert not (tmp_path / "model.onnx").exists()
    (litter := tmp_path / ".partial-0.safetensors").touch()
    subprocess.run(command, check=True)
    assert not litter.exists()
    after = read_record(checkpoint)
    assert after.history[: len(before.history)] == before.history and after.steps > before.steps
    assert Detector(tmp_path / "model.onnx").card.classes == ("kayak", "marker")
