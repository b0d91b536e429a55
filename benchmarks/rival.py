"""Ultralytics' side of the benchmarks. It runs in an environment of its own, offline."""

import os
import sys
import time

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "ORT_DISABLE_TELEMETRY": "1"}
sys.modules["openvino_telemetry"] = None


def export(height: str, width: str) -> None:
    """YOLO26n, untrained, as OpenVINO files in float and in INT8."""
    import nncf
    import openvino
    import torch
    from ultralytics import YOLO

    model, shape = YOLO("yolo26n.yaml"), (1, 3, int(height), int(width))
    with torch.no_grad():  # settle batch norm, or the untrained activations fade to denormals and run slowly
        for _ in range(60):
            model.model.train()(torch.rand(2, 3, 128, 128))
    graph = openvino.Core().read_model(model.export(format="onnx", imgsz=shape[2:], simplify=False))
    openvino.save_model(graph, f"yolo26n-{height}-float.xml", compress_to_fp16=False)
    samples = nncf.Dataset([torch.rand(shape).numpy()])
    quantized = nncf.quantize(graph, samples, subset_size=1, preset=nncf.QuantizationPreset.MIXED)
    openvino.save_model(quantized, f"yolo26n-{height}-int8.xml")


def train(data: str, size: str, seconds: str) -> None:
    """Print pictures a second, with its default augmentation, from memory, on every core."""
    import torch
    from ultralytics import YOLO

    batch, ends = 8, []

    def note_batch(_) -> None:
        torch.set_num_threads(os.cpu_count())  # it would leave one core idle
        ends.append(time.perf_counter())
        if len(ends) > 4 and ends[-1] - ends[2] > float(seconds):
            print(f"\n{batch * (len(ends) - 3) / (ends[-1] - ends[2])}", flush=True)
            os._exit(0)

    model = YOLO("yolo26n.yaml")
    model.add_callback("on_train_batch_end", note_batch)
    model.train(
        data=data, imgsz=int(size), batch=batch, cache="ram", val=False, plots=False, project=os.curdir
    )


if __name__ == "__main__":
    {"export": export, "train": train}[sys.argv[1]](*sys.argv[2:])
