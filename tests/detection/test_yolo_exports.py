"""Stand-ins with the input, output and metadata of each family's export, which always see one boat."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from masthead import Detector, InputError

NAMES = {"names": "{0: 'person', 1: 'boat'}"}


def write_export(path, output, metadata):
    nodes = [
        helper.make_node("ReduceMin", ["images"], ["least"], keepdims=0),
        helper.make_node("Min", ["least", "zero"], ["nothing"]),
        helper.make_node("Add", ["table", "nothing"], ["output0"]),
    ]
    graph = helper.make_graph(
        nodes,
        "yolo",
        [helper.make_tensor_value_info("images", onnx.TensorProto.FLOAT, [1, 3, 640, 640])],
        [helper.make_tensor_value_info("output0", onnx.TensorProto.FLOAT, [1, *output.shape])],
        [
            numpy_helper.from_array(np.float32(output[None]), "table"),
            numpy_helper.from_array(np.float32(0), "zero"),
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


def table(rows, first):
    return np.vstack([first, np.zeros((rows - 1, len(first)))])


@pytest.mark.parametrize("runtime", ["auto", "onnxruntime"])
@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    ("output", "metadata", "label"),
    [
        (table(25200, [320, 300, 100, 40, 0.9, 0.1, 0.8 / 0.9]), NAMES, "boat"),
        (table(25200, [320, 300, 100, 40, 0.9, 0.8 / 0.9]), {"names": "['ship']"}, "ship"),
        (table(8400, [320, 300, 100, 40, 0.1, 0.8]).T, NAMES, "boat"),
        (table(8400, [320, 300, 100, 40, 0.1, 0.8]).T, {}, "1"),
        (table(300, [270, 280, 370, 320, 0.8, 1]), NAMES, "boat"),
    ],
    ids=["v5", "v5 of one class", "v8", "v8 without names", "26"],
)
def test_each_family_gives_the_box_in_the_frame(tmp_path, output, metadata, label, fast, runtime):
    detector = Detector(write_export(tmp_path / "yolo.onnx", output, metadata), fast=fast, runtime=runtime)
    found = detector(np.zeros((720, 1280, 3), np.uint8))
    assert found.records() == [{"label": label, "score": pytest.approx(0.8), "box": [540, 280, 740, 360]}]


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        (NAMES | {"task": "segment"}, "YOLO detector"),
        ({"masthead": '{"format_version": 99}'}, "newer masthead"),
    ],
)
def test_another_kind_of_model_is_refused(tmp_path, metadata, cause):
    with pytest.raises(InputError, match=cause):
        Detector(write_export(tmp_path / "other.onnx", np.zeros((6, 8400)), metadata))


@pytest.mark.parametrize("runtime", ["auto", "onnxruntime"])
def test_a_file_that_is_no_model_is_named(tmp_path, runtime):
    (tmp_path / "best.pt").write_text("weights")
    with pytest.raises(InputError, match=r"best\.pt: not an ONNX model"):
        Detector(tmp_path / "best.pt", runtime=runtime)


def test_30000_candidates_are_capped_by_count_and_the_best_stays(tmp_path):
    rng = np.random.default_rng(0)
    output = np.vstack(
        [rng.uniform(10, 630, (2, 30_000)), np.full((2, 30_000), 4), rng.uniform(0.3, 1, 30_000)]
    )
    found = Detector(write_export(tmp_path / "busy.onnx", output, {}))(np.zeros((640, 640, 3), np.uint8))
    assert len(found) == 500 and found.scores[0] == pytest.approx(output[4].max())


@pytest.mark.parametrize(
    "output",
    [
        np.vstack([[[270, 280, 370, 320, 0.8, 1]], table(299, [275, 280, 375, 320, 0.7, 1])]),
        np.vstack(
            [
                [[320, 300, 100, 40, 0, 0.8], [322, 300, 100, 40, 0, 0.75]],
                table(8398, [345, 300, 100, 40, 0, 0.7]),
            ]
        ).T,
    ],
    ids=["26 is not suppressed again", "v8 is suppressed at 0.7"],
)
def test_boxes_stay_as_the_export_gave_them(tmp_path, output):
    found = Detector(write_export(tmp_path / "yolo.onnx", output, NAMES))(np.zeros((640, 640, 3), np.uint8))
    assert len(found) == 2 and found.boxes[0].tolist() == [270, 280, 370, 320]
