"""Bringing thermal and other deep pictures down to eight bits."""

import cv2
import numpy as np

_MAX_SAMPLES = 500_000


def to_eight_bits(values: np.ndarray) -> np.ndarray:
    """Stretch integers or floats by percentiles. NaN becomes black, and a flat picture mid-grey.

    A far boat is too few pixels to move a percentile, so the range reaches on towards the extremes,
    by at most its own width: the boat keeps its shape, and a dead pixel cannot flatten the scene.
    """
    values = values.astype(np.float32)
    sample = values.ravel()[:: values.size // _MAX_SAMPLES + 1]
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return np.zeros(values.shape, np.uint8)
    least, low, high, most = np.percentile(sample, [0, 0.5, 99.5, 100])
    reach = high - low or np.inf
    low, high = max(least, low - reach), min(most, high + reach)
    if high == low:
        return np.full(values.shape, 128, np.uint8)
    return cv2.convertScaleAbs(np.nan_to_num(values, nan=low).clip(low, high) - low, alpha=255 / (high - low))
