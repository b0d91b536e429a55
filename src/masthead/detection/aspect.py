"""Pictures whose pixels are not square, which no model has learnt from."""

from collections.abc import Callable

import numpy as np

from masthead.detection.passes import moved
from masthead.imaging.resample import resize
from masthead.scene import Detections


def unsqueezed(
    detect: Callable[[np.ndarray], Detections], image: np.ndarray, pixel_aspect: float
) -> Detections:
    """What is found in the picture as a player shows it, in the picture's own pixels."""
    if pixel_aspect == 1:
        return detect(image)
    height, width = image.shape[:2]
    shown = max(1, round(width * pixel_aspect))
    return moved(detect(resize(image, shown, height)), np.array([[width / shown, 0, 0], [0, 1, 0]]))
