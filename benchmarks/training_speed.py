"""Pictures a second in training, beside Ultralytics YOLO26n, on the same pictures at the same input area."""

import shutil

import numpy as np
from common import DATA, WORK, report, run_rival
from PIL import Image

import masthead
from masthead.geometry.boxes import centres, sizes
from masthead.overlap import usable_cores
from masthead.training.checkpoint import read_record

SECONDS = 25
RIVAL_SIDE = 448  # the multiple of 32 nearest in area to our 512x384 canvas


def write_yolo_sample():
    dataset = masthead.read_dataset(DATA / "boxes" / "train.json")
    folder = WORK / "sample"
    for kind in ("images", "labels"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    for number, picture in enumerate(dataset.pictures[::12]):
        Image.open(picture.path).save(folder / f"images/{number}.jpg", quality=95)
        shares = np.hstack([centres(picture.boxes), sizes(picture.boxes)]) / (
            [picture.width, picture.height] * 2
        )
        np.savetxt(folder / f"labels/{number}.txt", np.column_stack([picture.class_ids, shares]), "%g")
    (folder / "data.yaml").write_text(
        f"path: {folder}\ntrain: images\nval: images\nnames: {list(dataset.classes)}\n"
    )
    return folder / "data.yaml"


def our_rate(data, processes: int) -> float:
    shutil.rmtree(out := WORK / "run", ignore_errors=True)
    masthead.train(masthead.read_dataset(data), out, minutes=SECONDS / 60, start=None, devices=processes)
    record = read_record(out / "checkpoint.safetensors")
    return record.canvases / record.seconds


if __name__ == "__main__":
    data = write_yolo_sample()
    rival = float(run_rival("train", data, RIVAL_SIDE, SECONDS))
    report("YOLO26n, pictures a second", rival)
    for processes in (1, usable_cores()):
        ours = our_rate(data, processes)
        report(f"masthead --devices {processes}, pictures a second", ours)
        report("  times as fast", ours / rival, at_least=4)
