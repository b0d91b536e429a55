"""The rivals' side of the benchmarks. It runs in an environment of its own, offline."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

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


def byte_track(detections: str) -> None:
    """Print each setting's rows of id and box for each frame, from a file of boxes and scores."""
    import numpy as np
    import supervision
    from trackers import ByteTrackTracker

    settings = {"as it comes": {}} | {
        f"from {least}": {"track_activation_threshold": least, "high_conf_det_threshold": least}
        for least in (0.2, 0.35)
    }
    results = {}
    for name, options in settings.items():
        tracker, results[name] = ByteTrackTracker(**options), []
        for rows in (np.reshape(rows, (-1, 5)) for rows in json.loads(Path(detections).read_text())):
            found = tracker.update(supervision.Detections(rows[:, :4], confidence=rows[:, 4]))
            results[name].append(
                [row for row in np.column_stack([found.tracker_id, found.xyxy]).tolist() if row[0] >= 0]
            )
    print(json.dumps(results))


def track(video: str) -> None:
    """Print the frames a second of Ultralytics' `track`, with its default tracker, after its first frames."""
    from ultralytics import YOLO

    folder = Path("yolo26n_openvino_model")
    folder.mkdir(exist_ok=True)
    for suffix in ("xml", "bin"):
        shutil.copy(f"yolo26n-384-int8.{suffix}", folder / f"yolo26n.{suffix}")
    results = YOLO(folder, task="detect").track(video, stream=True, imgsz=(384, 640), verbose=False)
    times = [time.perf_counter() for _ in results][10:]
    print((len(times) - 1) / (times[-1] - times[0]))


if __name__ == "__main__":
    {"export": export, "train": train, "byte_track": byte_track, "track": track}[sys.argv[1]](*sys.argv[2:])
