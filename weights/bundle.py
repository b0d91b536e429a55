"""Packs the labelled corpus and the tutor's DINOv2 for a machine with no network, into parts of 28 MiB.

    python weights/bundle.py OUT

There, in an empty folder: `cat OUT/part-* | tar -x`, then `python fit.py --work . --tutor-minutes 5`
"""

import io
import json
import sys
import tarfile
import tempfile
from pathlib import Path

from corpus import DATA
from fit import WORK, labelled_corpus
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from teachers import DINO

PART_BYTES = 28 * 2**20


def bundle(out: Path) -> None:
    coco, packed = json.loads(labelled_corpus(DATA, WORK).read_text()), io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT, dereference=True) as archive,
    ):
        for image in coco["images"]:
            for key in image.keys() & {"file_name", "water"}:
                path = Path(image[key])
                image[key] = f"{key}/{image['id']}{path.suffix}"
                archive.add(path, image[key])
        Path(folder, "corpus.json").write_text(json.dumps(coco))
        _save_in_half(DINO, Path(folder, DINO))  # transformers takes a folder before the hub
        archive.add(folder, ".")
    out.mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, packed.tell(), PART_BYTES), 1):
        (out / f"part-{number:02}").write_bytes(packed.getbuffer()[start : start + PART_BYTES])


def _save_in_half(teacher: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "config.json").write_bytes(Path(hf_hub_download(teacher, "config.json")).read_bytes())
    weights = load_file(hf_hub_download(teacher, "model.safetensors"))
    halved = {name: value.half() if value.ndim > 1 else value for name, value in weights.items()}
    save_file(halved, folder / "model.safetensors", {"format": "pt"})


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
