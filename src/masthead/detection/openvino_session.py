"""Running an ONNX file on OpenVINO."""

import hashlib
import importlib
import sys
import threading
from collections import Counter, defaultdict
from types import ModuleType
from typing import Any

import numpy as np

from masthead.detection.graph_cache import MAX_MODEL_BYTES, compiled_once
from masthead.overlap import core_limit

Shape = tuple[int, ...]
_OPENVINO_SET_UP = threading.Lock()


def import_openvino() -> ModuleType:
    """Import it without telemetry: where that package cannot be imported, OpenVINO uses a silent stub."""
    if "openvino_telemetry" in sys.modules:  # the program has loaded it itself
        return importlib.import_module("openvino")
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("openvino")
    finally:
        del sys.modules["openvino_telemetry"]


class OpenVinoSession:
    """Compiles on first use, and again for a shape that keeps coming: a fixed shape runs a quarter faster."""

    _REPEATS, _MAX_SHAPES = 8, 4

    def __init__(self, content: bytes, streams: int | None) -> None:
        with _OPENVINO_SET_UP:
            openvino = import_openvino()
            # Its bindings deadlock if two threads are the first to view a tensor as an array.
            _ = openvino.Tensor(openvino.Type.u8, [1]).data
        self._core = openvino.Core()
        self._model = model = self._core.read_model(content)
        self._origin = len(content) <= MAX_MODEL_BYTES and (
            hashlib.sha256(content).hexdigest(),
            openvino.__version__,
        )
        stated = model.get_rt_info("framework").value if model.has_rt_info("framework") else {}
        self.metadata = {key: str(value) for key, value in stated.items()}
        self.input_shape = tuple(s.get_length() if s.is_static else None for s in model.input().partial_shape)
        self.input_is_half = model.input().element_type == openvino.Type.f16
        self._settings = {
            "INFERENCE_PRECISION_HINT": "f32",  # the default, bfloat16, rounds a coordinate to 8 bits
            "ENABLE_CPU_PINNING": "NO",  # the cores are shared with the decoder
        }
        if streams:
            self._settings["NUM_STREAMS"] = str(streams)
        if threads := core_limit():
            self._settings["INFERENCE_NUM_THREADS"] = str(threads)
        self._lock = threading.Lock()
        self._uses: Counter[Shape] = Counter()
        self._compiled: dict[Shape | None, Any] = {}  # under None, the graph as it is
        self._idle_requests: dict[Shape | None, list[Any]] = defaultdict(list)

    def run(self, tensor: np.ndarray) -> list[np.ndarray]:
        with self._lock:
            shape = self._compile_for(tensor.shape)
            idle = self._idle_requests[shape]
            request = idle.pop() if idle else self._compiled[shape].create_infer_request()
        outputs = request.infer(tensor).to_tuple()
        idle.append(request)
        return list(outputs)

    def _compile_for(self, shape: Shape) -> Shape | None:
        """The key of the compiled graph that is to run this shape."""
        self._uses[shape] += 1
        # Once the free graph has gone, the other shapes of a video are fixed rather than bring it back.
        repeats = self._REPEATS if None in self._compiled else self._REPEATS // 2
        is_worth_it = self._uses[shape] >= repeats and len(self._compiled.keys() - {None}) < self._MAX_SHAPES
        key = shape if shape in self._compiled or (is_worth_it and None in self.input_shape) else None
        if key not in self._compiled:
            if key:
                self._compiled.pop(None, None)  # its buffers are large, and a video has no more use for it
                self._idle_requests.pop(None, None)
            self._compiled[key] = self._compile(key)
        return key

    def _compile(self, shape: Shape | None) -> Any:
        def build() -> Any:
            model = self._model.clone()
            if shape:
                model.reshape(list(shape))
            return self._core.compile_model(model, "CPU", self._settings)

        if not self._origin:
            return build()
        cpu = [
            self._core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        ]
        description = repr([self._origin, cpu, self._settings, shape])
        return compiled_once(
            description, build, lambda blob: self._core.import_model(blob, "CPU", self._settings)
        )
