"""Boats and people as DETR sees them, for pictures that have no boxes."""

import json
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from rich.progress import track
from teachers import DETR, DEVICE, normalised
from transformers import DetrForObjectDetection

CLASSES = {"boat": "vessel", "person": "person"}
INPUT_PIXELS = 416 * 560


def label_pictures(pictures: list[Path], cache: Path) -> dict[Path, list[dict]]:
    """Detections of each picture: a label, a score and a box. Resumes from `cache`."""
    lines = cache.read_text().splitlines() if cache.exists() else []
    found = dict(json.loads(line) for line in lines)
    missing = [path for path in pictures if path.name not in found]
    if missing:
        model = DetrForObjectDetection.from_pretrained(DETR, dtype=torch.float32).eval()
        model = model.to(DEVICE, memory_format=torch.channels_last)
        with cache.open("a", buffering=1) as log:
            for path in track(missing, "Teacher"):
                found[path.name] = _detect(model, np.asarray(Image.open(path).convert("RGB")))
                log.write(json.dumps([path.name, found[path.name]]) + "\n")
    return {path: found[path.name] for path in pictures}


@torch.inference_mode()
def _detect(model: DetrForObjectDetection, image: np.ndarray) -> list[dict]:
    height, width = image.shape[:2]
    scale = (INPUT_PIXELS / (height * width)) ** 0.5
    interpolation = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    resized = cv2.resize(image, None, fx=scale, fy=scale, interpolation=interpolation)
    output = model(pixel_values=normalised(resized))
    centres, sizes = output.pred_boxes[0].cpu().split(2, dim=1)
    boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clip(0, 1)
    boxes *= torch.tensor([width, height, width, height])
    scores = output.logits[0].cpu().softmax(dim=1)
    return [
        {"label": ours, "score": score, "box": box}
        for theirs, ours in CLASSES.items()
        for score, box in zip(scores[:, model.config.label2id[theirs]].tolist(), boxes.tolist(), strict=True)
        if score > 0.1
    ]
