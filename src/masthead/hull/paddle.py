"""PaddleOCR's two networks, from the files that the rapidocr package installs. None of its code is run."""

from importlib.metadata import distribution
from pathlib import Path

import cv2
import numpy as np

from masthead.detection.runtimes import RuntimeName, open_session

SIDE_MULTIPLE, LINE_HEIGHT = 32, 48  # of the finder's input, and the recogniser's
_PADDING = 24  # of grey after a line, as it had in training


class Paddle:
    def __init__(self, runtime: RuntimeName, parallel: bool = False) -> None:
        # Every input has a shape of its own, and OpenVINO would only add the time to compile.
        runtime = "onnxruntime" if runtime == "openvino" else runtime
        folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
        self._finder, self._recogniser = (
            open_session(folder / f"PP-OCRv6_{part}_small.onnx", runtime, parallel) for part in ("det", "rec")
        )
        self.letters = ("", *self._recogniser.metadata["character"].split("\n"), " ")  # the first is a blank

    def text_map(self, image: np.ndarray) -> np.ndarray:
        """(H, W): the probability that a pixel lies in the core of a line of text."""
        return self._finder.run(_tensor(image))[0][0, 0]

    def letter_odds(self, line: np.ndarray) -> np.ndarray:
        """(steps, letters): the probability of each letter at each step along a line."""
        padded = cv2.copyMakeBorder(line, 0, 0, 0, _PADDING, cv2.BORDER_CONSTANT, value=(128, 128, 128))
        return self._recogniser.run(_tensor(padded))[0][0]


def _tensor(image: np.ndarray) -> np.ndarray:
    """They learnt from BGR, from -1 to 1."""
    return cv2.dnn.blobFromImage(image, 1 / 127.5, mean=(127.5, 127.5, 127.5), swapRB=True)
