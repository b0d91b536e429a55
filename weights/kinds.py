"""Makes the built-in network that tells a vessel's kind. Running it again resumes."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from corpus import CREDITS, DATA
from install import install_helper
from kind_teacher import EMBEDDING, NAMES, UNKNOWN, large_vessels, teach
from learning import learn
from torch import Tensor, nn

import masthead
from masthead.detection.card import Card
from masthead.detection.kinds import HEIGHT, LEAST_LENGTH, WIDTH, portrait
from masthead.detection.models import BUILT_IN_FLOAT, built_in
from masthead.networks.blocks import conv
from masthead.networks.lookout import PlainBackbone
from masthead.networks.skeleton import Network
from masthead.training.augment.store import Store
from masthead.training.augment.tile import log_uniform
from masthead.training.augment.weather import WEATHER, degrade
from masthead.training.model_file import write_model
from masthead.training.quantize import quantize
from masthead.training.recipes import Recipe
from masthead.training.start import read_start

LEAST_SHARE = 0.4  # of the likeliest kind, below which none is given


class Lesson(NamedTuple):
    image: np.ndarray
    shares: np.ndarray
    embedding: np.ndarray


class Classifier(nn.Module):
    """The first stages of `lookout`, pooled. Deployed, it gives only each kind's share."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone, self.neck = PlainBackbone((32, 64, 96, 128), (2, 3, 2)), conv(128, 384, kernel=1)
        self.head, self.embedding = nn.Linear(384, len(NAMES)), nn.Linear(384, EMBEDDING)

    def forward(self, images: Tensor):
        pooled = self.neck(self.backbone(Network.pixels(images))[-1]).mean(dim=(2, 3))
        if self.training:
            return self.head(nn.functional.dropout(pooled, 0.2)), self.embedding(pooled)
        return self.head(pooled).softmax(dim=1)


class Portraits:
    def __init__(self, vessels: list, shares: np.ndarray, embeddings: np.ndarray, store: Store) -> None:
        self._vessels, self._shares, self._embeddings, self._store = vessels, shares, embeddings, store
        self._pools = [np.flatnonzero([(kind == UNKNOWN) == side for *_, kind in vessels]) for side in (0, 1)]

    def draw(self, rng: np.random.Generator) -> Lesson:
        row = rng.choice(self._pools[int(rng.random() < 0.35)])
        picture, box, kind = self._vessels[row]
        loose = box + np.tile(box[2:] - box[:2], 2) * rng.normal(0, 0.06, 4).clip(-0.2, 0.2)
        image = portrait(self._store.image(picture), loose)
        if rng.random() < 0.3:  # from afar
            scale = log_uniform(rng, LEAST_LENGTH / WIDTH, 0.8)
            image = cv2.resize(
                cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), (WIDTH, HEIGHT)
            )
        if rng.random() < 0.2:  # one source was equalised, which must not give its kinds away
            image = _equalised(image)
        image = degrade(image, WEATHER, 0.7, rng)
        image = cv2.flip(image, 1) if rng.random() < 0.5 else image
        shares = (
            self._shares[row] if kind == UNKNOWN else 0.2 * self._shares[row] + 0.8 * np.eye(len(NAMES))[kind]
        )
        return Lesson(image, shares.astype(np.float32), self._embeddings[row])


def _equalised(image: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2LAB)
    lab[..., 0] = cv2.createCLAHE(3, (4, 3)).apply(lab[..., 0].copy())
    return cv2.cvtColor(lab, cv2.COLOR_LAB2RGB)


@dataclass(frozen=True)
class KindRecipe(Recipe):
    name: str = "kinds"
    cpu_batch: int = 48
    gpu_batch: int = 128
    fine_tuning_rate: float = 4e-3
    weight_decay: float = 0.1
    teaching: tuple = ()  # vessels, shares and embeddings

    def _network(self, class_count: int):
        return Classifier()

    def _card(self, classes: tuple[str, ...]) -> Card:
        return Card(classes=classes, min_score=LEAST_SHARE, provenance={"credits": CREDITS})

    def canvases(self, dataset, store):
        return Portraits(*self.teaching, store)

    def targets(self, canvas):
        return canvas

    def losses(self, prediction, batch):
        logits, embedding = (output.float() for output in prediction)
        return {
            "kind": nn.functional.cross_entropy(logits, batch.shares),
            "imitation": 2 * nn.functional.mse_loss(embedding, batch.embedding),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("runs/kinds"))
    parser.add_argument("--minutes", type=float, default=14)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    dataset = masthead.read_dataset(DATA / "boxes/train.json")
    vessels = list(large_vessels(dataset))
    recipe = KindRecipe(teaching=(vessels, *teach(vessels, options.work / "dino.npy")))

    network, checkpoint = Classifier(), options.work / "checkpoint.safetensors"
    elder = read_start(BUILT_IN_FLOAT).network().backbone
    network.backbone.load_state_dict(elder.state_dict(), strict=False)
    seen = learn(network, recipe, dataset, options.minutes, checkpoint, is_fine_tuning=True)

    card = recipe._card(NAMES)
    card.provenance["portraits"] = seen
    portraits, rng = recipe.canvases(dataset, Store(dataset, 0)), np.random.default_rng(0)
    exact = install_helper("kinds", network, torch.zeros(1, HEIGHT, WIDTH, 3, dtype=torch.uint8), card)
    small = quantize(exact, [portraits.draw(rng).image for _ in range(128)])
    write_model(small, card, built_in("kinds", int8=True))


if __name__ == "__main__":
    main()
