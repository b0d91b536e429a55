"""A network to distil the built-in one from: a wider copy of it that also sees through DINOv2.

DINOv2 stays frozen, so what it knows of shores, buildings and ships is not worn away by so few pictures.
"""

from dataclasses import dataclass, field
from functools import cache

import torch
from teachers import DINO, DINO_PATCH, MEAN, STD
from torch import Tensor, nn
from torch.nn.functional import interpolate
from transformers import AutoModel

from masthead.networks.blocks import conv
from masthead.networks.lookout import PlainBackbone
from masthead.networks.skeleton import Network, Prediction
from masthead.training.augment.bands import Scenery
from masthead.training.recipes.lookout import Lookout

LAYERS, CHANNELS = (5, 9, 12), 384
PIXELS_A_PATCH = 12  # of the input, which is magnified to suit


@cache
def _dino(device: torch.device) -> nn.Module:
    return AutoModel.from_pretrained(DINO).to(device, torch.bfloat16).eval()


@torch.no_grad()
def _dino_features(images: Tensor) -> Tensor:
    """(B, layers * channels, rows, columns), of (B, 3, H, W) pixels from 0 to 1."""
    grid = [round(side / PIXELS_A_PATCH) for side in images.shape[2:]]
    mean, std = (torch.tensor(values).to(images.device)[:, None, None] for values in (MEAN, STD))
    pixels = interpolate((images - mean) / std, [DINO_PATCH * side for side in grid], mode="bilinear")
    dino = _dino(images.device)
    with torch.autocast(images.device.type, enabled=False):
        states = dino(pixels.bfloat16(), output_hidden_states=True).hidden_states
        tokens = torch.cat([dino.layernorm(states[layer][:, 1:]) for layer in LAYERS], dim=2)
    features = tokens.unflatten(1, grid).permute(0, 3, 1, 2)
    return features if torch.is_autocast_enabled(images.device.type) else features.float()


class DinoBackbone(PlainBackbone):
    """Adds DINOv2's features to each stage's. Also gives its last layer, for a pupil to imitate."""

    def __init__(self, widths: tuple[int, ...], depths: tuple[int, ...]) -> None:
        super().__init__(widths, depths)
        self.inlets = nn.ModuleList(conv(len(LAYERS) * CHANNELS, width, kernel=1) for width in widths[1:])

    def forward(self, images: Tensor) -> tuple[list[Tensor], Tensor]:
        dino, levels = _dino_features(images), [self.stem(images)]
        for stage, inlet in zip(self.stages, self.inlets, strict=True):
            level = stage[0](levels[-1])
            levels.append(stage[1:](level + _resized(inlet(dino), level)))
        return levels[1:], _resized(dino[:, -CHANNELS:], levels[2])


def _resized(features: Tensor, like: Tensor) -> Tensor:
    mode = "area" if features.shape[2] > 2 * like.shape[2] else "bilinear"
    return interpolate(features, like.shape[2:], mode=mode).to(like.dtype)


class Tutor(Network):
    def forward(self, images: Tensor) -> Prediction:
        levels, dino = self.backbone(self.pixels(images))
        merged = self.neck(levels)
        return self.head(merged)._replace(neck_levels=tuple(merged), backbone_levels=(dino,))


@dataclass(frozen=True)
class TutorRecipe(Lookout):
    name: str = "tutor"
    widths: tuple[int, ...] = (48, 112, 160, 192, 192)
    depths: tuple[int, ...] = (2, 3, 2, 1)
    finest_width: int = 96
    scenery: Scenery = field(default_factory=lambda: Scenery(whole_canvases=0.25))
    learning_rate: float = 4e-3

    def network(self, class_count: int) -> Network:
        plain = super().network(class_count)
        return Tutor(DinoBackbone(self.widths, self.depths), plain.neck, plain.head)
