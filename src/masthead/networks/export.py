"""A network to and from its ONNX file."""

import io
import warnings

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from masthead.networks.close_up import CloseUp
from masthead.networks.skeleton import Network

OPSET = 17
_PREFIX = "network."
_FREE_SIDES = {
    "image": {1: "height", 2: "width"},
    "boxes": {1: "cells"},
    "scores": {1: "cells"},
    "water": {1: "rows", 2: "columns"},
}


class _Deployed(nn.Module):
    """Boxes and scores leave separately: in one INT8 tensor, the coordinates would flatten the scores."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        prediction = self.network(images)
        water = () if prediction.water_logits is None else (prediction.water_logits.sigmoid(),)
        return prediction.boxes, self.network.head.scores(prediction), *water


class _DeployedCloseUp(nn.Module):
    def __init__(self, network: CloseUp) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        class_logits, bow_logits = self.network(crops)
        return class_logits.softmax(dim=1), bow_logits.sigmoid()


def to_onnx(network: Network, opset: int = OPSET, size: tuple[int, int] | None = None) -> onnx.ModelProto:
    """For any size of input unless a width and height are given.

    Batch norm is left for the runtime to fold, so that the file can also be trained further.
    """
    deployed = _Deployed(network).eval()
    image = torch.zeros(1, *(size or (192, 128))[::-1], 3, dtype=torch.uint8)
    with torch.no_grad():
        names = list(_FREE_SIDES)[: 1 + len(deployed(image))]
    return _traced(
        deployed, image, names, opset, None if size else {name: _FREE_SIDES[name] for name in names}
    )


def close_up_to_onnx(network: CloseUp, shape: tuple[int, ...], opset: int = OPSET) -> onnx.ModelProto:
    crops = torch.zeros(shape, dtype=torch.uint8)
    return _traced(_DeployedCloseUp(network).eval(), crops, ["crops", "classes", "bow"], opset)


def _traced(
    module: nn.Module,
    sample: Tensor,
    names: list[str],
    opset: int,
    free: dict[str, dict[int, str]] | None = None,
) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, but 20 times faster
        torch.onnx.export(
            module,
            (sample,),
            file,  # type: ignore[arg-type]
            dynamo=False,
            do_constant_folding=False,
            opset_version=opset,
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes=free,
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
