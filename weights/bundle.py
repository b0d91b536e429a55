"""Packs what fit.py needs for a machine with no network, into parts that each stay under 55 MiB.

    python weights/bundle.py WORK OUT

There, in an empty folder: `cat OUT/*.tar | tar -xi`, then `python fit.py .`
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import torch
from transformers import AutoModel
from water_teacher import TEACHER

PART_BYTES = 50 * 2**20


def bundle(work: Path, out: Path) -> None:
    coco, files = json.loads((work / "corpus.json").read_text()), {}
    for image in coco["images"]:
        for key in image.keys() & {"file_name", "water"}:
            path = Path(image[key])
            image[key] = f"pictures/{image['id']}/{path.name}"
            files[image[key]] = path
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "corpus.json").write_text(json.dumps(coco))
        # transformers takes a folder of the model's name before the hub.
        AutoModel.from_pretrained(TEACHER).to(torch.bfloat16).save_pretrained(Path(folder, TEACHER))
        made = {str(path.relative_to(folder)): path for path in Path(folder).rglob("*") if path.is_file()}
        made |= {path.name: path for path in work.glob("tutor.safetensors")}
        _write_parts(made | files, out)


def _write_parts(files: dict[str, Path], out: Path) -> None:
    parts, room = [], 0
    for name, path in files.items():
        size = path.stat().st_size + 1024  # with its header and padding
        if size > room:
            parts.append({})
            room = PART_BYTES
        parts[-1][name] = path
        room -= size
    out.mkdir(parents=True, exist_ok=True)
    for number, part in enumerate(parts, 1):
        with tarfile.open(out / f"{number}.tar", "w", format=tarfile.GNU_FORMAT, dereference=True) as archive:
            for name, path in part.items():
                archive.add(path, name)


if __name__ == "__main__":
    bundle(*map(Path, sys.argv[1:]))
