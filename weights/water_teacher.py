"""Water masks for pictures that have none, from a small probe on DINOv2's features.

The probe learns from the labelled water pictures. DINOv2 carries it to beaches, harbours and open sea,
which those pictures do not show and our own network would not recognise.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from rich.progress import track
from teachers import DEVICE, DINO, DINO_PATCH, normalised
from torch import nn
from transformers import AutoModel

CELLS_A_PATCH = 4


def label_water(examples: list[Path], pictures: dict[Path, list[list[float]]], out: Path) -> None:
    """Write a mask into `out` for each of `pictures`, whose values are COCO boxes of objects. Resumes."""
    missing = [path for path in pictures if not (out / f"{path.stem}.png").exists()]
    if not missing:
        return
    out.mkdir(exist_ok=True)
    backbone = AutoModel.from_pretrained(DINO, dtype=torch.float32).to(DEVICE).eval()
    probe = _fit_probe(backbone, examples)
    for path in track(missing, "Water teacher"):
        image = np.asarray(Image.open(path).convert("RGB"))
        with torch.no_grad():
            water = probe(_features(backbone, image))[0, 0].sigmoid().cpu().numpy()
        Image.fromarray(_to_mask(water, image, pictures[path])).save(out / f"{path.stem}.png")


@torch.no_grad()
def _features(backbone: nn.Module, image: np.ndarray) -> torch.Tensor:
    height, width = image.shape[:2]
    patches = 600 if width > 1000 else 220
    rows, columns = round((patches * height / width) ** 0.5), round((patches * width / height) ** 0.5)
    resized = cv2.resize(image, (columns * DINO_PATCH, rows * DINO_PATCH), interpolation=cv2.INTER_AREA)
    tokens = backbone(normalised(resized)).last_hidden_state[0, 1:]
    return tokens.T.reshape(1, -1, rows, columns)


def _fit_probe(backbone: nn.Module, examples: list[Path]) -> nn.Module:
    """One 1x1 convolution that places the edge within a patch. It sees no neighbours and no position."""
    torch.manual_seed(0)
    pairs = []
    for path in track(examples, "Water probe"):
        image, mask = (
            np.asarray(Image.open(path).convert("RGB")),
            np.asarray(Image.open(path.with_suffix(".png"))),
        )
        if len(pairs) % 2:  # the top or bottom of a picture alone must not decide
            top = int(torch.randint(len(image) // 2, ()))
            image, mask = (array[top : top + len(array) // 2] for array in (image, mask))
        features = _features(backbone, image)
        cells = cv2.resize(
            mask,
            [side * CELLS_A_PATCH for side in features.shape[:1:-1]],
            interpolation=cv2.INTER_NEAREST_EXACT,
        )
        pairs.append((features, torch.tensor(cells, device=DEVICE)[None, None]))
    probe = nn.Sequential(
        nn.Dropout(0.2), nn.Conv2d(384, CELLS_A_PATCH**2, 1), nn.PixelShuffle(CELLS_A_PATCH)
    ).to(DEVICE)
    optimizer = torch.optim.AdamW(probe.parameters(), 1e-3, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, total_iters=3000)
    for row in torch.randint(len(pairs), (3000,)):
        features, mask = pairs[row]
        known, water = (mask != 128).float(), (mask == 255).float()
        nn.functional.binary_cross_entropy_with_logits(probe(features), water, known).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return probe.eval()


def _to_mask(water: np.ndarray, image: np.ndarray, boxes: list[list[float]]) -> np.ndarray:
    """255 and 0 where the probe is sure; 128 elsewhere, and for water in boxes, where it is too coarse."""
    water = cv2.resize(cv2.blur(water, (4, 2)), image.shape[1::-1])
    mask = np.select([water > 0.6, water < 0.3], [255, 0], 128).astype(np.uint8)
    for x, y, width, height in np.round(boxes).astype(int).reshape(-1, 4):
        inside = mask[y : y + height, x : x + width]
        inside[inside == 255] = 128
    return mask
