"""Running an ONNX file: one small interface over OpenVINO and ONNX Runtime's CPU, CUDA and TensorRT."""

import importlib
import importlib.metadata
import importlib.util
import os
import sys
import threading
from collections import Counter, defaultdict
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, Protocol, get_args

import numpy as np

from masthead.errors import InputError
from masthead.overlap import usable_cores

RuntimeName = Literal["auto", "openvino", "onnxruntime", "cuda", "tensorrt"]
Shape = tuple[int, ...]
_OPENVINO_SET_UP = threading.Lock()
_PROVIDERS = {
    "onnxruntime": ["CPUExecutionProvider"],
    "cuda": ["CUDAExecutionProvider", "CPUExecutionProvider"],
    "tensorrt": ["TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"],
}


class Session(Protocol):
    """A loaded model with one input. It may be run from several threads."""

    metadata: dict[str, str]
    input_shape: tuple[int | None, ...]  # None for a free side
    input_is_half: bool

    def run(self, tensor: np.ndarray) -> list[np.ndarray]: ...


def choose_runtime(name: RuntimeName) -> RuntimeName:
    """Resolve "auto": CUDA where it works, else OpenVINO, which is installed on x86, else ONNX Runtime."""
    if name not in get_args(RuntimeName):
        raise InputError(f"no runtime is called {name!r}; choose from {', '.join(get_args(RuntimeName))}")
    if name != "auto":
        return name
    if _has_gpu_build() and import_onnxruntime().get_device() == "GPU" and _has_nvidia_driver():
        return "cuda"
    return "openvino" if importlib.util.find_spec("openvino") else "onnxruntime"


def open_session(path: Path, runtime: RuntimeName, parallel: bool = False) -> Session:
    """`parallel` tunes for many frames at once from as many threads, rather than for the delay of one."""
    if not path.is_file():
        raise InputError(f"{path}: no such model file")
    try:
        if runtime == "openvino":
            return _OpenVino(path, parallel)
        return _OnnxRuntime(path, _PROVIDERS[runtime], parallel)
    except ImportError as error:
        raise InputError(f"the {runtime} runtime is not installed: {error}") from None
    except InputError:
        raise
    except Exception as error:  # neither library has a base class for its errors
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"{path}: not an ONNX model that {runtime} can load: {cause}") from None


def import_openvino() -> ModuleType:
    """Import it without telemetry: where that package cannot be imported, OpenVINO uses a silent stub."""
    if "openvino_telemetry" in sys.modules:  # the program has loaded it itself
        return importlib.import_module("openvino")
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("openvino")
    finally:
        del sys.modules["openvino_telemetry"]


def import_onnxruntime() -> ModuleType:
    """Import it without telemetry, which the variable stops on Linux and macOS and the call on Windows."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    onnxruntime = importlib.import_module("onnxruntime")
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _has_gpu_build() -> bool:
    return any(importlib.metadata.distributions(name="onnxruntime-gpu"))


def _has_nvidia_driver() -> bool:
    import ctypes.util

    return any(ctypes.util.find_library(name) for name in ("cuda", "nvcuda"))


class _OpenVino:
    """Compiles on first use, and again for a shape that keeps coming: a fixed shape runs a quarter faster."""

    _REPEATS, _MAX_SHAPES = 8, 4

    def __init__(self, path: Path, parallel: bool) -> None:
        with _OPENVINO_SET_UP:
            openvino = import_openvino()
            # Its bindings deadlock if two threads are the first to view a tensor as an array.
            _ = openvino.Tensor(openvino.Type.u8, [1]).data
        self._core = openvino.Core()
        self._model = model = self._core.read_model(path.read_bytes())
        stated = model.get_rt_info("framework").value if model.has_rt_info("framework") else {}
        self.metadata = {key: str(value) for key, value in stated.items()}
        self.input_shape = tuple(s.get_length() if s.is_static else None for s in model.input().partial_shape)
        self.input_is_half = model.input().element_type == openvino.Type.f16
        self._settings = {
            "INFERENCE_PRECISION_HINT": "f32",  # the default, bfloat16, rounds a coordinate to 8 bits
            "ENABLE_CPU_PINNING": "NO",  # the cores are shared with the decoder
        }
        if parallel:
            self._settings["NUM_STREAMS"] = str(parallel_frames())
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
            model = self._model.clone()
            if key:
                self._compiled.pop(None, None)  # its buffers are large, and a video has no more use for it
                self._idle_requests.pop(None, None)
                model.reshape(list(key))
            self._compiled[key] = self._core.compile_model(model, "CPU", self._settings)
        return key


class _OnnxRuntime:
    def __init__(self, path: Path, providers: list[str], parallel: bool) -> None:
        onnxruntime = import_onnxruntime()
        unavailable = InputError(
            f"{providers[0]} is not available: it needs onnxruntime-gpu and NVIDIA's libraries"
        )
        if providers[0] not in onnxruntime.get_available_providers():
            raise unavailable
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = max(1, usable_cores() // parallel_frames()) if parallel else 0
        # Spinning between runs would starve the decoder.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session: Any = onnxruntime.InferenceSession(path, options, providers=providers)
        if self._session.get_providers()[0] != providers[0]:  # it falls back without raising
            raise unavailable
        (first,) = self._session.get_inputs()
        self._input_name = first.name
        self.metadata = dict(self._session.get_modelmeta().custom_metadata_map)
        self.input_shape = tuple(side if isinstance(side, int) else None for side in first.shape)
        self.input_is_half = first.type == "tensor(float16)"

    def run(self, tensor: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {self._input_name: tensor})


def parallel_frames() -> int:
    """How many frames of a recording are worked on at once."""
    return min(usable_cores(), 4)
