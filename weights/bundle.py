"""Packs what fit.py needs for a machine with no network, into parts of 36 MiB.

    python weights/bundle.py OUT

There, in an empty folder: `cat OUT/part-* | tar -x`, then `python fit.py --data data --work .`
"""

import io
import json
import sys
import tarfile
import tempfile
from pathlib import Path

from corpus import DATA, write_video_frames
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from teachers import DETR, DINO

PART_BYTES = 36 * 2**20


def bundle(out: Path) -> None:
    images = json.loads((DATA / "boxes/train.json").read_text())["images"]
    names = ["boxes/train.json", "water/train", "unlabelled", *(f"boxes/{i['file_name']}" for i in images)]
    packed = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT, dereference=True) as archive,
    ):
        write_video_frames(DATA, Path(folder, "frames"))
        for teacher in (DETR, DINO):
            _save_in_half(teacher, Path(folder, teacher))  # transformers takes a folder before the hub
        archive.add(folder, ".")
        for name in names:
            archive.add(DATA / name, f"data/{name}")
    out.mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, packed.tell(), PART_BYTES), 1):
        (out / f"part-{number}").write_bytes(packed.getbuffer()[start : start + PART_BYTES])


def _save_in_half(teacher: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "config.json").write_bytes(Path(hf_hub_download(teacher, "config.json")).read_bytes())
    weights = load_file(hf_hub_download(teacher, "model.safetensors"))
    halved = {name: value.half() if value.ndim > 1 else value for name, value in weights.items()}
    save_file(halved, folder / "model.safetensors", {"format": "pt"})


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
