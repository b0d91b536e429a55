"""A network to and from its ONNX file."""

import io
import warnings

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from masthead.networks.skeleton import Network

_OPSET = 17
_PREFIX = "network."


class _Deployed(nn.Module):
    """Boxes and scores leave separately: in one INT8 tensor, the coordinates would flatten the scores."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        boxes, class_logits, water_logits, *_ = self.network(images)
        return boxes, class_logits.sigmoid(), water_logits.sigmoid()


def to_onnx(network: Network, side_multiple: int) -> onnx.ModelProto:
    """Batch norm is left for the runtime to fold, so that the file can also be trained further."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, but 20 times faster
        torch.onnx.export(
            _Deployed(network).eval(),
            (torch.zeros(1, side_multiple, 2 * side_multiple, 3, dtype=torch.uint8),),
            file,  # type: ignore[arg-type]
            dynamo=False,
            do_constant_folding=False,
            opset_version=_OPSET,
            input_names=["image"],
            output_names=["boxes", "scores", "water"],
            dynamic_axes={
                "image": {1: "height", 2: "width"},
                "boxes": {1: "cells"},
                "scores": {1: "cells"},
                "water": {1: "rows", 2: "columns"},
            },
        )
    return onnx.load_from_string(file.getvalue())


def weights_of(model: onnx.ModelProto) -> dict[str, Tensor]:
    """The state of the network that `to_onnx` exported."""
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for node in model.graph.node:  # the exporter stores equal tensors once
        if node.op_type == "Identity" and node.input[0] in arrays:
            arrays[node.output[0]] = arrays[node.input[0]]
    return {
        name.removeprefix(_PREFIX): torch.tensor(a) for name, a in arrays.items() if name.startswith(_PREFIX)
    }
