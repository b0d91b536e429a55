"""Makes the built-in network that estimates haze, from clear pictures under simulated haze. It resumes."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from corpus import CREDITS, DATA
from install import install_helper
from learning import learn
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate

import masthead
from masthead.detection.card import Card
from masthead.haze.estimate import COLUMNS, ROWS, cells_of
from masthead.networks.blocks import Residual, conv
from masthead.scene import Dataset
from masthead.training.augment.tile import log_uniform
from masthead.training.recipes import Recipe

LEAST_TRANSMISSION = 0.13
CLEAR_DAY = 24  # the darkest level of a picture that is taken to have no haze of its own


class Lesson(NamedTuple):
    image: np.ndarray  # hazy cells
    clear: np.ndarray


class Estimator(nn.Module):
    """Starts from a contrast stretch, and learns where and how far the haze departs from it."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = conv(17, 24, kernel=2, stride=2)
        self.coarse = nn.Sequential(conv(48, 40, stride=2), Residual(40), Residual(40))
        self.whole = nn.Sequential(nn.Linear(80 + 6, 96), nn.ReLU(), nn.Linear(96, 40))
        self.place = nn.Sequential(Residual(40), Residual(40))
        self.head = nn.ModuleDict({"cells": nn.Conv2d(40, 1, 1), "all": nn.Linear(40, 6)})
        for parameter in self.head.parameters():
            nn.init.normal_(parameter, std=0.003)
        self.rows = nn.Buffer(torch.linspace(-1, 1, ROWS)[:, None], persistent=False)

    def forward(self, cells: Tensor) -> tuple[Tensor, Tensor]:
        """(B, ROWS, COLUMNS) transmissions and (B, 3) air, of (B, ROWS, COLUMNS, 9) levels."""
        cells = cells.permute(0, 3, 1, 2) / 255
        darks, brights = cells[:, :3].amin(1, keepdim=True), cells[:, 6:].amax(1, keepdim=True)
        lows, highs = cells[:, :3].amin((2, 3)), cells[:, 6:].amax((2, 3))
        low = darks.flatten(1).topk(4, largest=False).values.mean(1)[:, None]
        high = brights.flatten(1).topk(4).values.mean(1)[:, None].maximum(low + 0.04)
        spread = (torch.cat([cells, darks, brights], 1) - low[..., None, None]) / (high - low)[
            ..., None, None
        ]
        spread = spread.clamp(-0.1, 1.1)
        near_ends = (-8 * torch.cat([spread[:, 9:10], 1 - spread[:, 10:]], 1)).exp()
        ranges = 3 * (spread[:, 10:] - spread[:, 9:10])
        fine = self.fine(
            torch.cat([2 * spread - 1, near_ends, ranges, darks, brights, self.rows + 0 * darks], 1)
        )
        coarse = self.coarse(torch.cat([fine, fine.amax(3, keepdim=True).expand_as(fine)], 1))
        whole = self.whole(
            torch.cat([coarse.mean((2, 3)), coarse.amax((2, 3)), 4 * lows, 4 * (1 - highs)], 1)
        )
        local = self.head["cells"](self.place(coarse + whole[..., None, None]))
        thicker, to_stretch, *tints, sure = self.head["all"](whole.relu()).split(1, dim=1)

        stretch_air = (low + 0.01) / (1 - high + low + 0.012)
        air = high + (1 + 0.3 * to_stretch) * (stretch_air - high)
        air = air.maximum(low + 0.03).clamp(max=1.05)
        depth = -(1 - low / air).log() + 0.1 * thicker
        depth = (depth[..., None, None] + 0.1 * local) * (sure + 1).clamp(0, 1)[..., None, None]
        depth = avg_pool2d(
            interpolate(depth, scale_factor=4.0, mode="bilinear"), 3, 1, 1, count_include_pad=False
        )
        return (-depth[:, 0]).exp().clamp(LEAST_TRANSMISSION, 1.02), 255 * (air + 0.04 * torch.cat(tints, 1))


def clear_views(dataset: Dataset) -> np.ndarray:
    """The cells of each clear picture, and of parts of it, some of which hold only sky and water."""
    rng, views = np.random.default_rng(0), []
    for picture in dataset.pictures:
        image = masthead.read_picture(picture.path)
        is_lit = image[::4, ::4, 1] > 24  # some are padded square with black
        rows, columns = (4 * np.flatnonzero(is_lit.any(axis=side)) for side in (1, 0))
        if min(len(rows), len(columns)) < 32:
            continue
        image = image[rows[1] : rows[-2], columns[1] : columns[-2]]
        if np.sort(cells_of(image)[..., :3].min(axis=2), axis=None)[3] <= CLEAR_DAY:
            for share in (1, 0.85, 0.7, 0.5):
                height, width = (share * np.array(image.shape[:2])).astype(int)
                top, left = rng.integers(np.subtract(image.shape[:2], (height, width)) + 1)
                views.append(cells_of(image[top : top + height, left : left + width]))
    return np.array(views)


@dataclass(frozen=True)
class Hazes:
    """Haze is nearly even over a cell, so it is laid over the cells' levels rather than over pixels."""

    views: np.ndarray

    def draw(self, rng: np.random.Generator) -> Lesson:
        clear = self.views[rng.integers(len(self.views))][:, :: rng.choice([-1, 1])].astype(np.float32)
        transmission = _transmission(rng)[..., None]
        if transmission.min() < 1:  # what is left of its own haze goes with the rest
            clear = (clear - min(np.quantile(clear[..., :3], 0.01), 1.5 * CLEAR_DAY)).clip(0)
        if rng.random() < 0.75:  # as a camera meters it
            clear *= rng.uniform(245, 275) / max(np.quantile(clear[..., 6:], 0.99), 150)
        clear = 255 * (clear / 255).clip(max=1) ** log_uniform(rng, 0.85, 1.5)
        tint = rng.normal([-6, 0, 8], 6) * rng.choice([0, 0, 0.5, 1])
        air = np.tile((rng.uniform(170 if rng.random() < 0.8 else 120, 255) + tint).clip(max=255), 3)
        if rng.random() < 0.35 and (sky := clear[: ROWS // 3, :, 3:6].mean(axis=(0, 1))).min() > 110:
            air = np.tile((sky + sky.mean()) / 2, 3)  # at sea, the haze is the sky
        hazy = clear * transmission + air * (1 - transmission)
        if rng.random() < 0.15:  # a caption, which no haze touches
            row, column = rng.choice([0, 1, -2, -1]), rng.integers(COLUMNS)
            caption = row, slice(column, column + rng.integers(3, 12))
            hazy[caption][:, 6:] = 255
            hazy[caption][:, :3] *= rng.choice([0, 1])
        noise = rng.uniform(0, 1.5) * (rng.standard_normal((ROWS, COLUMNS, 1)) + np.repeat([-1, 0, 1], 3))
        hazy += noise * (1 - transmission)
        return Lesson(hazy.clip(0, 255).round().astype(np.float32), clear)


def _transmission(rng: np.random.Generator) -> np.ndarray:
    """None; even; thicker towards the top, evenly or as over flat water; in banks."""
    rows = np.linspace(0, 1, ROWS)[:, None] + np.linspace(-1, 1, COLUMNS) * rng.normal(0, 0.04)
    far = rng.uniform(LEAST_TRANSMISSION, 0.9)
    near = far + (1 - far) * rng.uniform(0.1, 0.9)
    shape = rng.choice(5, p=[0.16, 0.27, 0.17, 0.12, 0.28])
    if shape < 2:
        return np.full_like(rows, far if shape else 1)
    banks = cv2.resize(
        rng.standard_normal(rng.integers(2, 6, 2)), (COLUMNS, ROWS), interpolation=cv2.INTER_CUBIC
    )
    if shape == 4:
        return far ** np.exp(banks * rng.uniform(0.05, 0.35))
    if shape == 3:
        rows = 1 - np.exp(-(rows - rng.uniform(0.2, 0.7)).clip(0) / rng.uniform(0.08, 0.4))
    return (far + (near - far) * rows.clip(0, 1)) ** np.exp(
        banks * rng.uniform(-0.15, 0.15) * rng.integers(2)
    )


@dataclass(frozen=True)
class HazeRecipe(Recipe):
    name: str = "haze"
    cpu_batch: int = 64
    gpu_batch: int = 256
    learning_rate: float = 4e-3
    hazes: Hazes | None = None

    def _network(self, class_count: int):
        return Estimator()

    def _card(self, classes: tuple[str, ...]) -> Card:
        return Card(classes=classes, provenance={"credits": CREDITS})

    def canvases(self, dataset, store):
        return self.hazes

    def targets(self, canvas):
        return canvas

    def losses(self, prediction, batch):
        """As PSNR is, so that it commits to the likeliest haze rather than to the mean of several."""
        transmission, air = prediction[0][..., None], prediction[1].repeat(1, 3)[:, None, None]
        scene = (batch.image - air) / transmission + air
        errors = scene.lerp(scene.clamp(0, 255), 0.7) - batch.clear  # clipping hides most of an overshoot
        return {"decibels": (errors.clamp(-128, 128).square().mean((1, 2, 3)) + 9).log().mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("runs/haze"))
    parser.add_argument("--minutes", type=float, default=5)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    dataset = masthead.read_dataset(DATA / "boxes/train.json")
    if not (views := options.work / "views.npy").exists():
        np.save(views, clear_views(dataset))
    recipe, network = HazeRecipe(hazes=Hazes(np.load(views))), Estimator()
    seen = learn(network, recipe, dataset, options.minutes, options.work / "checkpoint.safetensors")
    card = recipe._card(("haze",))
    card.provenance["views"] = seen
    install_helper("haze", network, torch.zeros(1, ROWS, COLUMNS, 9), card)


if __name__ == "__main__":
    main()
