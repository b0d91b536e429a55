"""Contrast stretching."""

import cv2
import numpy as np

_SAMPLES_A_SIDE = 64


def stretch(image: np.ndarray, max_gain: float) -> np.ndarray:
    """Spread a uint8 picture over the whole range, all colours alike, by at most `max_gain`.

    Models see pictures this way, so that a hull a few grey levels from the fog survives INT8.
    """
    height, width = image.shape[:2]
    sample = image[:: max(1, height // _SAMPLES_A_SIDE), :: max(1, width // _SAMPLES_A_SIDE)]
    low, high = float(sample.min()), float(sample.max())
    # The margin keeps small things that the sample missed from being clipped.
    low, high = max(low - 8, 0), min(high + 8, 255)
    gain = min(255 / (high - low), max_gain)
    if gain < 1.05:
        return image
    return cv2.addWeighted(image, gain, image, 0, 127.5 - gain * (low + high) / 2)
