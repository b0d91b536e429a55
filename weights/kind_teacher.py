"""Every vessel that is large enough to have a type, with what DINOv2 makes of it."""

from pathlib import Path

import cv2
import numpy as np
import torch
from common import KINDS
from rich.progress import track
from teachers import DEVICE, DINO, DINO_PATCH, normalised
from torch import nn
from transformers import AutoModel

import masthead
from masthead.detection.kinds import is_large_enough, portrait
from masthead.scene import Dataset

NAMES = tuple(dict.fromkeys(KINDS.values()))
UNKNOWN = -1
EMBEDDING = 128  # principal components of DINOv2's features that the pupil imitates


def large_vessels(dataset: Dataset):
    """Picture, box and kind, or UNKNOWN."""
    for picture in dataset.pictures:
        is_vessel = (picture.class_ids == dataset.classes.index("vessel")) & ~picture.crowd
        for row in np.flatnonzero(is_vessel & is_large_enough(picture.boxes)):
            kind = None if picture.kinds is None else picture.kinds[row]
            yield picture, picture.boxes[row], NAMES.index(KINDS[kind]) if kind else UNKNOWN


def teach(vessels: list, cache: Path) -> tuple[np.ndarray, np.ndarray]:
    """(N, kinds) model-labelled shares, from a linear probe on the labelled vessels, and (N, EMBEDDING)."""
    if not cache.exists():
        dino = AutoModel.from_pretrained(DINO, dtype=torch.float32).to(DEVICE).eval()
        np.save(cache, [_features(dino, picture, box) for picture, box, _ in track(vessels, "Kind teacher")])
    features = torch.tensor(np.load(cache))
    features = (features - features.mean(0)) / features.std(0)
    kinds = torch.tensor([kind for *_, kind in vessels])
    probe = nn.Linear(features.shape[1], len(NAMES))
    optimizer = torch.optim.AdamW(probe.parameters(), 2e-3, weight_decay=1)
    for _ in range(300):
        logits = probe(nn.functional.dropout(features[kinds != UNKNOWN], 0.5))
        nn.functional.cross_entropy(logits, kinds[kinds != UNKNOWN]).backward()
        optimizer.step()
        optimizer.zero_grad()
    embeddings = features @ torch.linalg.svd(features, full_matrices=False).Vh[:EMBEDDING].T
    return probe(features).softmax(1).detach().numpy(), (embeddings / embeddings.std()).numpy()


@torch.no_grad()
def _features(dino: nn.Module, picture, box: np.ndarray) -> np.ndarray:
    pixels = cv2.resize(portrait(masthead.read_picture(picture.path), box), (13 * DINO_PATCH, 7 * DINO_PATCH))
    tokens = dino(normalised(pixels)).last_hidden_state[0]
    return torch.cat([tokens[0], tokens[1:].mean(0)]).cpu().numpy()
