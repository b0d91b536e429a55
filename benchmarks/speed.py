"""Frame in, boxes out, on 1080p, beside YOLO26n on OpenVINO; then the command. Needs a quiet machine."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from typing import NamedTuple
from unittest.mock import patch

import av
import cv2
import numpy as np
from common import DATA, WORK, report, run_rival

import masthead
from masthead.detection.openvino_session import import_openvino

VIDEO = DATA / "video" / "sea.mp4"


def lean_rival(height: int, width: int, precision: str):
    """One bilinear resize, scaling inside the graph, a threshold, and no suppression."""
    path = WORK / f"yolo26n-{height}-{precision}.xml"
    if not path.exists():
        run_rival("export", height, width)
    openvino = import_openvino()
    steps = openvino.preprocess.PrePostProcessor(openvino.Core().read_model(path))
    steps.input().tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    steps.input().model().set_layout(openvino.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(openvino.Type.f32).scale(255)
    request = openvino.Core().compile_model(steps.build(), "CPU").create_infer_request()
    canvas, rows = np.full((1, height, width, 3), 114, np.uint8), width * 9 // 16

    def detect(image: np.ndarray) -> np.ndarray:
        cv2.resize(image, (width, rows), dst=canvas[0, :rows])
        table = request.infer(canvas, share_inputs=True, share_outputs=True)[0][0]
        return table[:4, table[4:].max(axis=0) > 0.25]

    return detect


def compare_latency() -> None:
    frames = [frame.image for frame in islice(masthead.read_frames(VIDEO), 0, 200, 20)]
    contenders = {"--fast": masthead.Detector(fast=True), "default": masthead.Detector()}
    contenders["--fast, ONNX Runtime"] = masthead.Detector(fast=True, runtime="onnxruntime")
    contenders["default, ONNX Runtime"] = masthead.Detector(runtime="onnxruntime")
    for height, width in ((384, 640), (1088, 1920)):
        for precision in ("float", "int8"):
            contenders[f"YOLO26n {height}x{width} {precision}"] = lean_rival(height, width, precision)
    times = {name: [] for name in contenders}
    for _ in range(5):  # in turns, so that a drift of the machine falls on all alike
        for name, detect in contenders.items():
            for _ in range(10):  # a shape that keeps coming is compiled for
                detect(frames[0])
            for image in frames:
                began = time.perf_counter()
                detect(image)
                times[name].append(1000 * (time.perf_counter() - began))
    median = {name: np.median(values) for name, values in times.items()}
    for name, value in median.items():
        report(f"{name}, ms", value)
    for mode, size, target in (("--fast", "384x640", 2), ("default", "1088x1920", 6)):
        for precision in ("float", "int8"):
            rival = f"YOLO26n {size} {precision}"
            report(f"{mode} beside {rival}, times as fast", median[rival] / median[mode], at_least=target)


class Run(NamedTuple):
    seconds_to_first: float
    frames_per_second: float  # with start-up
    peak_megabytes: float


def run_command(*arguments: object) -> Run:
    """The peak is Linux's own high-water mark. A child's getrusage would count this process's memory too."""
    command = [sys.executable, "-m", "masthead", "detect", "--json", *map(str, arguments)]
    began, arrivals, peak = time.perf_counter(), [], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for _ in process.stdout:
            arrivals.append(time.perf_counter() - began)
            with open(f"/proc/{process.pid}/status") as status:  # noqa: PTH123
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
    return Run(arrivals[0], len(arrivals) / (time.perf_counter() - began), peak * 1024 / 1e6)


def repeated_video(times: int) -> os.PathLike:
    path = WORK / "long.mp4"
    with av.open(path, "w") as long:
        for turn in range(times):
            with av.open(VIDEO) as short:
                source = short.streams.video[0]
                stream = long.streams.video[0] if turn else long.add_stream_from_template(source)
                for packet in (packet for packet in short.demux(source) if packet.size):
                    packet.pts += turn * source.duration
                    packet.dts += turn * source.duration
                    packet.stream = stream
                    long.mux(packet)
    return path


def time_command() -> None:
    picture = next((DATA / "boxes" / "val-far").iterdir())
    for name, source in {"a picture": [picture], "sea.mp4, annotated": [VIDEO, "--out", WORK]}.items():
        with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, XDG_CACHE_HOME=empty):
            first = run_command(*source)
        report(f"with an empty cache, {name}: s to the first result", first.seconds_to_first)
    report("  frames a second", first.frames_per_second, at_least=30)
    run_command(VIDEO)  # fills the cache
    report(
        "cold start to the result of a picture, s",
        np.median([run_command(picture).seconds_to_first for _ in range(3)]),
        at_most=1.5,
    )
    for name, options in {"JSON": [], "JSON, --fast": ["--fast"], "annotated video": ["--out", WORK]}.items():
        rate = run_command(VIDEO, *options).frames_per_second
        report(f"sea.mp4 to {name}, with start-up, frames a second", rate, at_least=30)
    _, rate, peak = run_command(repeated_video(6), "--out", WORK)
    report("a minute of it to annotated video, with start-up, frames a second", rate, at_least=30)
    report("peak memory over 1,776 annotated frames, MB", peak, at_most=500)


if __name__ == "__main__":
    compare_latency()
    time_command()
