"""Class activation maps: where in a picture a model finds its evidence."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn.functional import interpolate

from masthead.detection.close_up import crops_of
from masthead.detection.detector import Detector
from masthead.detection.models import load_model, locate_model
from masthead.detection.passes import fit_input, overview_scale
from masthead.errors import InputError
from masthead.imaging.contrast import stretch
from masthead.imaging.resample import warp
from masthead.media.annotated import AnnotatedCopies
from masthead.media.pictures import read_picture
from masthead.scene import Frame
from masthead.training.start import read_start

_CLOSE_PIXELS = 1920 * 1080  # at most, for a model whose closer look sees what its first pass cannot
_CLOSE_UP_ROWS = 1000
_NEAR_BEST = 0.8  # of the best score: where nothing is found, the rows above this are explained


class Explainer:
    """LayerCAM (Jiang et al., 2021) on every level of the backbone.

    Each cell counts by its own gradient. Grad-CAM's one mean gradient would also light up every
    look-alike that played no part.
    """

    def __init__(self, model: str | Path | None = None, label: str | None = None) -> None:
        """It explains the class `label`, or any class."""
        self.path, self.label = locate_model(model, int8=False), label
        self._network = read_start(self.path).network()
        self._model = load_model(self.path, "onnxruntime")
        if label is not None and label not in (classes := self._model.card.classes):
            raise InputError(f"the model has no class {label!r}; it has {', '.join(classes)}")

    def __call__(self, image: np.ndarray) -> np.ndarray:
        """(H, W) evidence from 0 to 1."""
        card, label, (height, width) = self._model.card, self.label, image.shape[:2]
        scale = overview_scale(self._model, width, height)
        if card.closer_look and not card.is_rotated:
            scale = max(scale, min(1, (_CLOSE_PIXELS / (width * height)) ** 0.5))
        pixels, to_frame = fit_input(self._model, image, scale)

        prediction = self._network(torch.tensor(stretch(pixels, card.max_gain))[None])
        scores = self._network.head.scores(prediction)[0]
        if label is not None and self._network.close_up:
            scores = self._by_class(scores[:, 0], prediction.boxes[0], pixels)
        scores = scores.amax(dim=1) if label is None else scores[:, card.classes.index(label)]
        levels = prediction.backbone_levels
        gradients = torch.autograd.grad(
            scores[scores >= min(card.min_score, _NEAR_BEST * scores.max().item())].sum(), levels
        )
        with torch.no_grad():
            maps = [
                (g.relu() * level).sum(1, keepdim=True).relu()
                for g, level in zip(gradients, levels, strict=True)
            ]
            heat = (
                torch.cat([interpolate(m, pixels.shape[:2], mode="bilinear") for m in maps])
                .sum((0, 1))
                .numpy()
            )
        # A map of what was not found stays faint.
        strength = min(1, scores.max().item() / card.min_score)
        return warp(heat * (strength / max(heat.max(), 1e-12)), to_frame, width, height)

    def _by_class(self, scores: torch.Tensor, boxes: torch.Tensor, pixels: np.ndarray) -> torch.Tensor:
        """The best rows' scores, each shared among the classes as the close-up sees its box."""
        assert self._network.close_up is not None
        best = scores.topk(min(len(scores), _CLOSE_UP_ROWS))
        with torch.no_grad():
            logits, _ = self._network.close_up(torch.tensor(crops_of(pixels, boxes[best.indices].numpy())))
        return best.values[:, None] * logits.softmax(dim=1)


def write_maps(
    explainer: Explainer, pictures: Sequence[Path], out: Path, on_error: Callable[[InputError], None]
) -> None:
    """Each picture's map, under what the model finds there, named as `detect` names its copies."""
    detector = Detector(explainer.path)
    with AnnotatedCopies(out, ".explained") as copies:
        for path in pictures:
            try:
                image = read_picture(path)
            except InputError as error:
                on_error(error)
                continue
            found = detector(image)
            found = found if explainer.label is None else found[found.labels == explainer.label]
            copies.add(Path(path.name), Frame(overlay(image, explainer(image)), str(path)), found)


def overlay(image: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """The picture in grey, coloured from blue to red where there is evidence."""
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    colours = cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1]
    opacity = 0.7 * np.minimum(4 * heat, 1).astype(np.float32)
    return cv2.blendLinear(np.ascontiguousarray(colours), grey, opacity, 1 - opacity)
