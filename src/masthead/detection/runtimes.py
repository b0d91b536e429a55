"""Running an ONNX file: one small interface over OpenVINO and ONNX Runtime's CPU, CUDA and TensorRT."""

import importlib
import importlib.metadata
import importlib.util
import os
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, Protocol, get_args

import numpy as np

from masthead.detection.openvino_session import OpenVinoSession
from masthead.errors import InputError
from masthead.overlap import core_limit, usable_cores

RuntimeName = Literal["auto", "openvino", "onnxruntime", "cuda", "tensorrt"]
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


def prefers_int8(runtime: RuntimeName) -> bool:
    """A built-in model is INT8 on a CPU, and float on a GPU."""
    return runtime not in ("cuda", "tensorrt")


def open_session(
    path: Path, runtime: RuntimeName, parallel: bool = False, part: bytes | None = None
) -> Session:
    """Of the file, or of a graph that is `part` of it.

    `parallel` tunes for many frames at once from as many threads, rather than for the delay of one.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such model file")
    try:
        if runtime == "openvino":
            return OpenVinoSession(part or path.read_bytes(), parallel_frames() if parallel else None)
        return _OnnxRuntime(part or path, _PROVIDERS[runtime], parallel)
    except ImportError as error:
        raise InputError(f"the {runtime} runtime is not installed: {error}") from None
    except InputError:
        raise
    except Exception as error:  # neither library has a base class for its errors
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"{path}: not an ONNX model that {runtime} can load: {cause}") from None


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


class _OnnxRuntime:
    def __init__(self, model: Path | bytes, providers: list[str], parallel: bool) -> None:
        onnxruntime = import_onnxruntime()
        unavailable = InputError(
            f"{providers[0]} is not available: it needs onnxruntime-gpu and NVIDIA's libraries"
        )
        if providers[0] not in onnxruntime.get_available_providers():
            raise unavailable
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan and a block for every shape of input
        options.intra_op_num_threads = (
            max(1, usable_cores() // parallel_frames()) if parallel else core_limit()
        )
        # Spinning between runs would starve the decoder.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session: Any = onnxruntime.InferenceSession(model, options, providers=providers)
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
