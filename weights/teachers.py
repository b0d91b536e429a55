"""The pretrained models that teach ours, and how they take pixels. None of their weights ship."""

import numpy as np
import torch

DETR, DINO = "facebook/detr-resnet-50", "facebook/dinov2-small"
DINO_PATCH = 14
MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def normalised(image: np.ndarray) -> torch.Tensor:
    """(1, 3, H, W), of an RGB picture."""
    return (
        torch.from_numpy((image.astype(np.float32) / 255 - MEAN) / STD).to(DEVICE)[None].permute(0, 3, 1, 2)
    )
