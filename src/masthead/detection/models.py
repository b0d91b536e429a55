"""A model file as a function from input pixels to candidate boxes: ours, or a user's YOLO export."""

import ast
import json
from base64 import b64decode
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from masthead.detection import close_up
from masthead.detection.card import FORMAT_VERSION, METADATA_KEY, Card
from masthead.detection.runtimes import RuntimeName, Session, open_session, prefers_int8
from masthead.errors import InputError
from masthead.geometry.boxes import from_centres
from masthead.imaging.contrast import stretch

BUILT_IN = ("lookout", "aerial")
MODEL = "model.onnx"  # in a run's folder


def built_in(name: str, int8: bool) -> Path:
    return Path(__file__).with_name("weights") / f"{name}{'-int8' * int8}.onnx"


def locate_model(model: str | Path | None, int8: bool) -> Path:
    """A file, a run's folder, or the name of a built-in model. By default `lookout`."""
    path = Path(model or BUILT_IN[0])
    if str(path) in BUILT_IN and not path.is_file():
        return built_in(str(path), int8)
    return path / MODEL if path.is_dir() else path


BUILT_IN_FLOAT, BUILT_IN_INT8 = built_in("lookout", int8=False), built_in("lookout", int8=True)


class Output(NamedTuple):
    boxes: np.ndarray  # (N, 4) in input pixels, or (N, 5) rotated
    scores: np.ndarray  # (N, classes)
    water: np.ndarray | None = None  # probabilities on a grid that spans the input


class Model:
    """A model in masthead's own format."""

    max_iou = 0.45  # between two boxes of a class that both survive suppression
    max_distortion = 1.0  # of the aspect ratio, by which a picture may fill the input
    padding: int | None = 114  # the grey around a picture; None repeats its edge
    fixed_size: tuple[int, int] | None = None  # width and height, where the graph allows no other
    close_up: Session | None = None  # the second graph, where the card names one

    def __init__(self, session: Session, card: Card) -> None:
        self._session, self.card = session, card
        if card.suppression == "mean":  # `lookout` learns from stretched pictures, and never sees padding
            self.max_distortion, self.padding = 1.15, None
        if card.is_rotated:  # seen from above, hulls do not hide one another
            self.max_iou = 0.25
        _, height, width, _ = session.input_shape
        if width and height:
            self.fixed_size = width, height

    def __call__(self, image: np.ndarray) -> Output:
        boxes, scores, *water = self._session.run(stretch(image, self.card.max_gain)[None])
        return Output(boxes[0], scores[0], water[0][0] if self.card.sees_water else None)


class YoloModel(Model):
    """An ONNX export of YOLOv5, v8 or 26, told apart by the shape of its output."""

    def __init__(self, session: Session) -> None:
        metadata, shape = session.metadata, session.input_shape
        if (task := metadata.get("task", "detect")) != "detect":
            raise ValueError(f"an export for the task {task!r}, where a YOLO detector is needed")
        if len(shape) != 4 or shape[1] not in (3, None):
            raise ValueError("neither a masthead model nor a YOLO detector")
        self._session, self._batch = session, shape[0] or 1
        height, width = ast.literal_eval(metadata.get("imgsz", "[640, 640]"))
        if shape[2] and shape[3]:
            self.fixed_size = width, height = shape[3], shape[2]
        sample = self._run(np.zeros((height, width, 3), np.uint8))
        if sample.ndim != 2:
            raise ValueError("its first output is not a table of boxes")
        self._is_transposed = sample.shape[0] < sample.shape[1]  # v8 has a column for each cell
        cell_count = sum((width // stride) * (height // stride) for stride in (8, 16, 32))
        self._is_final = not self._is_transposed and sample.shape[1] == 6 and len(sample) < 3 * cell_count
        self.max_iou = 1.0 if self._is_final else 0.7 if self._is_transposed else 0.45  # each family's own
        names = ast.literal_eval(metadata.get("names", "[]"))
        if not names:
            if self._is_final:
                raise ValueError("it names no classes: export it again with its metadata")
            names = range(min(sample.shape) - (4 if self._is_transposed else 5))
        names = [names[key] for key in sorted(names)] if isinstance(names, dict) else names
        if not self._is_final and min(sample.shape) != len(names) + (4 if self._is_transposed else 5):
            raise ValueError(f"an output of shape {sample.shape} does not fit its {len(names)} classes")
        classes = tuple(map(str, names))
        self.card = Card(
            classes=classes,
            overview_pixels=width * height,
            closer_look=False,
            suppression="greedy",
            min_score=0.25,
        )

    def __call__(self, image: np.ndarray) -> Output:
        rows = self._run(image)
        if self._is_final:  # 26, or any export with suppression inside: corners, score, class
            is_class = rows[:, 5:].round() == np.arange(len(self.card.classes))
            return Output(rows[:, :4], rows[:, 4:5] * is_class)
        rows = rows.T if self._is_transposed else rows
        scores = rows[:, 4:] if self._is_transposed else rows[:, 4:5] * rows[:, 5:]  # v5 has an objectness
        likeliest = scores * (scores == scores.max(axis=1, keepdims=True))
        return Output(from_centres(rows[:, :2], rows[:, 2:4]), likeliest)

    def _run(self, image: np.ndarray) -> np.ndarray:
        tensor = cv2.dnn.blobFromImages([image] * self._batch, 1 / 255)
        tensor = tensor.astype(np.float16) if self._session.input_is_half else tensor
        return self._session.run(tensor)[0][0].astype(np.float32, copy=False)


def load_model(model: str | Path | None, runtime: RuntimeName, parallel: bool = False) -> Model:
    path = locate_model(model, prefers_int8(runtime))
    session = open_session(path, runtime, parallel)
    try:
        if METADATA_KEY not in session.metadata:
            return YoloModel(session)
        stated = json.loads(session.metadata[METADATA_KEY])
        if stated["format_version"] > FORMAT_VERSION:
            raise ValueError("made by a newer masthead; upgrade to run it")
        loaded = Model(session, Card.model_validate(stated))
        if loaded.card.close_up:
            loaded.close_up = open_session(
                path, runtime, parallel, b64decode(session.metadata[close_up.METADATA_KEY])
            )
        return loaded
    except (ValueError, SyntaxError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
