"""INT8 models, by calibration after training."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from masthead.detection.runtimes import import_onnxruntime

_CLIP_PERCENTILE = 99.999


def quantize(model: Path, inputs: Iterable[np.ndarray]) -> onnx.ModelProto:
    """Quantise the backbone and neck, calibrating on (H, W, 3) uint8 inputs. The head stays float.

    Weights take 7 bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, which would overflow.
    """
    onnxruntime = import_onnxruntime()
    from onnxruntime import quantization

    batches = ({"image": image[None]} for image in inputs)

    class Reader(quantization.CalibrationDataReader):
        def get_next(self) -> Any:
            return next(batches, None)

    with tempfile.TemporaryDirectory() as folder:
        folded, quantized = Path(folder, "folded.onnx"), Path(folder, "int8.onnx")
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        quantization.quantize_static(
            folded,
            quantized,
            Reader(),
            nodes_to_exclude=[node.name for node in onnx.load(folded).graph.node if "/head/" in node.name],
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": _CLIP_PERCENTILE},
        )
        return onnx.load(quantized)
