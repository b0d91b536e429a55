"""Contrast stretching."""

import cv2
import numpy as np

_SAMPLES_A_SIDE = 64
_LEAST_SPAN = 3  # levels


def is_blank(image: np.ndarray) -> bool:
    """Whether it shows nothing but, at most, a caption: from a camera that is dead, covered or dazzled."""
    patches = cv2.resize(_sample(image), (16, 16), interpolation=cv2.INTER_AREA).reshape(256, -1)
    low, high = np.percentile(patches, [10, 90], axis=0)
    return bool((high - low).max() < _LEAST_SPAN)


def stretch(image: np.ndarray, max_gain: float) -> np.ndarray:
    """Spread a uint8 picture over the whole range, all colours alike, by at most `max_gain`.

    Models see pictures this way, so that a hull a few grey levels from the fog survives INT8.
    """
    sample = _sample(image)
    low, high = float(sample.min()), float(sample.max())
    # The margin keeps small things that the sample missed from being clipped.
    low, high = max(low - 8, 0), min(high + 8, 255)
    gain = min(255 / (high - low), max_gain)
    if gain < 1.05:
        return image
    return cv2.addWeighted(image, gain, image, 0, 127.5 - gain * (low + high) / 2)


def _sample(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    return image[:: max(1, height // _SAMPLES_A_SIDE), :: max(1, width // _SAMPLES_A_SIDE)]
