"""Sunlight and the sensor. Pictures are (3, H, W) float32 here, from 0 to 255."""

import cv2
import numpy as np

from masthead.simulation.overhead.water import noise


def cast_shadows(rng: np.random.Generator, image: np.ndarray, heights: np.ndarray, depth: float) -> None:
    """Darken by up to `depth` whatever lies below the sun's rays over the `heights`."""
    azimuth, fall = rng.uniform(0, 2 * np.pi), np.tan(np.radians(rng.uniform(35, 72)))
    ceiling = heights
    for step in (1, 2, 4, 8):  # each doubles the reach
        shift = np.array([[1, 0, step * np.cos(azimuth)], [0, 1, step * np.sin(azimuth)]])
        ceiling = np.maximum(ceiling, cv2.warpAffine(ceiling, shift, heights.shape) - float(step * fall))
    image *= 1 - depth * np.minimum((ceiling - heights) / 1.5, 1)


def expose(rng: np.random.Generator, image: np.ndarray, infrared: bool) -> np.ndarray:
    """(H, W, 3) uint8, after haze, blur, noise and compression."""
    size, haze = image.shape[1], rng.uniform(0, 0.55) ** 2
    gain = rng.uniform(0.75, 1.2) * (1 - haze) * rng.normal(1, 0.03, 3)
    veil = haze * rng.normal([130, 145, 160], 8)
    grain = rng.uniform(0.3, 4 if infrared else 2.5) * noise(rng, size, rng.uniform(1.2, 2))
    if infrared:
        image = image[:1]
        grain += rng.normal(0, rng.uniform(0, 1.5), size)  # each column of the detector has its own offset
    blur = rng.uniform(0.4, 1.1) if infrared else rng.uniform(0.2, 0.85)
    planes = [
        cv2.addWeighted(cv2.GaussianBlur(plane, (5, 5), blur), scale, grain, 1, offset, dtype=cv2.CV_8U)
        for plane, scale, offset in zip(image, gain, veil, strict=False)
    ]
    picture = cv2.merge(planes)
    if rng.random() < 0.4:  # sharpened, as map imagery is
        picture = cv2.addWeighted(picture, 1.8, cv2.GaussianBlur(picture, (5, 5), 1.2), -0.8, 0)
    if rng.random() < 0.5:
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 95))])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if infrared else picture
