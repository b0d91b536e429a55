"""Contrast: stretching it, and telling where there is none."""

import cv2
import numpy as np

from masthead.imaging.resample import resize

_SAMPLES_A_SIDE = 64
_LEAST_DETAIL, _LEAST_EDGE = 4, 7  # levels: of a speck, and across a level edge
_WIDEST_EDGE = 32  # pixels


def is_blank(image: np.ndarray) -> bool:
    """Whether it has no detail but in captions at top and bottom: its camera is dead, covered or dazzled."""
    middle = resize(image[len(image) // 8 : len(image) - len(image) // 8], 96, 40)
    detail = cv2.absdiff(middle, cv2.medianBlur(middle, 5)), cv2.absdiff(middle[2:], middle[:-2])
    return bool(detail[0][2:-2, 2:-2].max() < _LEAST_DETAIL and detail[1].max() < _LEAST_EDGE)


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


def edge_width(image: np.ndarray) -> float:
    """The pixels over which its strongest level edges rise: under 2 in focus, more through a misted lens."""
    columns = image[:, :: max(1, image.shape[1] // 80), 1].astype(np.int16)
    if len(columns) <= 2 * _WIDEST_EDGE:
        return 1.0
    fine, whole = (abs(columns[step:] - columns[:-step]).max(axis=0) for step in (1, _WIDEST_EDGE))
    return float(np.quantile((whole + 1) / (fine + 1), 0.25))
