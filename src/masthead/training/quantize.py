"""INT8 models, by calibration after training."""

import io
import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx.numpy_helper import from_array, to_array

from masthead.detection.runtimes import import_onnxruntime
from masthead.scene import Dataset
from masthead.training.augment.store import Store
from masthead.training.recipes import Recipe

CALIBRATION_CANVASES = 48
_CLIP_PERCENTILE = 99.999
_MAX_WEIGHT = 64  # 7 bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, which would overflow


def calibration_canvases(recipe: Recipe, dataset: Dataset) -> list[np.ndarray]:
    canvases, rng = recipe.canvases(dataset, Store(dataset, 0)), np.random.default_rng(0)
    return [canvases.draw(rng).image for _ in range(CALIBRATION_CANVASES)]


def quantize(model: Path, images: Sequence[np.ndarray]) -> onnx.ModelProto:
    """Quantise the backbone and neck, calibrating on (H, W, 3) uint8 inputs. The head stays float."""
    onnxruntime = import_onnxruntime()
    from onnxruntime import quantization

    batches = ({"image": image[None]} for image in images)

    class Reader(quantization.CalibrationDataReader):
        def get_next(self) -> Any:
            return next(batches, None)

    with tempfile.TemporaryDirectory() as folder, _quietly():
        folded_path, quantized_path = Path(folder, "folded.onnx"), Path(folder, "int8.onnx")
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded_path)
        onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        folded = onnx.load(folded_path)
        quantization.quantize_static(
            folded_path,
            quantized_path,
            Reader(),
            nodes_to_exclude=[node.name for node in folded.graph.node if _is_exact(node.name)],
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            # Its symmetric histogram spans only the values seen, and fails on a nearly constant tensor.
            extra_options={"CalibPercentile": _CLIP_PERCENTILE, "CalibTensorRangeSymmetric": False},
        )
        quantized = onnx.load(quantized_path)
    _reround_stem(folded.graph, quantized.graph, images)
    return quantized


@contextmanager
def _quietly() -> Iterator[None]:
    """The quantiser prints its progress, and logs advice that has been followed."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(before)


def _is_exact(node: str) -> bool:
    """Coordinates, of boxes and of sampling points, need more than 8 bits."""
    return "/head/" in node or "/window/" in node


def _reround_stem(exact: onnx.GraphProto, quantized: onnx.GraphProto, images: Sequence[np.ndarray]) -> None:
    """An edge filter's weights cancel on plain sky. Rounded one by one they do not, and fog hides a ship."""
    name = next(node for node in exact.node if node.op_type == "Conv").input[1]
    kernels = to_array(next(tensor for tensor in exact.initializer if tensor.name == name))
    if kernels.shape[1] != 3:  # it does not read the pixels as they are
        return
    tensors = {tensor.name: tensor for tensor in quantized.initializer}
    steps = kernels.reshape(len(kernels), -1) / to_array(tensors[f"{name}_scale"])[:, None]
    windows = [sliding_window_view(image, kernels.shape[2:], axis=(0, 1))[::9, ::9] for image in images]
    patches = np.vstack([window.reshape(-1, steps.shape[1]) for window in windows]) / 255
    rounded = round_together(steps, patches).reshape(kernels.shape).astype(np.int8)
    tensors[f"{name}_quantized"].CopyFrom(from_array(rounded, f"{name}_quantized"))


def round_together(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Round (filters, N) weights so that their outputs on (samples, N) inputs change little.

    As in GPTQ (Frantar et al., 2022), the weights still to be rounded make up for each error.
    """
    moments = inputs.T @ inputs / len(inputs) + 1e-5 * np.eye(inputs.shape[1])
    spread = np.linalg.cholesky(np.linalg.inv(moments)).T
    weights = weights.astype(np.float64)
    for column, row in enumerate(spread):
        error = weights[:, column] - weights[:, column].round().clip(-_MAX_WEIGHT, _MAX_WEIGHT)
        weights -= np.outer(error, row / row[column])
    return weights.round()
