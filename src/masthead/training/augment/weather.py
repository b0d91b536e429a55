"""What air, light and cameras do to a picture. Each effect takes and gives RGB uint8."""

from collections.abc import Callable

import cv2
import numpy as np

from masthead.training.augment.tile import log_uniform

type Effects = tuple[
    tuple[Callable[[np.ndarray, np.random.Generator], np.ndarray], float], ...
]  # and chances
_LEVELS = np.linspace(0, 1, 256)[:, None]


def degrade(image: np.ndarray, effects: Effects, frequency: float, rng: np.random.Generator) -> np.ndarray:
    """Apply a random few of the effects, `frequency` times as often as their chances say."""
    for effect, chance in effects:
        if rng.random() < chance * frequency:
            image = effect(image, rng)
    return image


def veil(image: np.ndarray, transmission: np.ndarray, air: np.ndarray) -> np.ndarray:
    """Blend each row towards the colour of the air, keeping that row's `transmission` of it."""
    height, width = image.shape[:2]
    kept = np.repeat(transmission.astype(np.float32)[:, None], width, axis=1)
    row = np.tile(air.clip(0, 255).astype(np.uint8), (1, width, 1))
    return cv2.blendLinear(image, np.repeat(row, height, axis=0), kept, 1 - kept)


def _recolour(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turn the hue a little and change the saturation: seas are blue, green, grey and brown."""
    grey = np.full((3, 3), 1 / 3)
    turn = rng.normal(0, 0.25)
    quarter_turn = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / np.sqrt(3)
    chroma = np.cos(turn) * (np.eye(3) - grey) + np.sin(turn) * quarter_turn
    return cv2.transform(image, grey + log_uniform(rng, 0.5, 1.7) * chroma)


def _haze(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Thicker towards the top, where things are farther."""
    far = log_uniform(rng, 0.3, 0.8)
    transmission = np.linspace(far, min(1, far * rng.uniform(1, 2.2)), len(image))
    return veil(image, transmission, rng.uniform(130, 230) + rng.normal(0, 3, 3))


def _glare(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    glow = rng.random((2, 5, 1)) ** 4 * rng.uniform(60, 170) * [1, rng.uniform(0.85, 1), rng.uniform(0.6, 1)]
    return cv2.add(image, cv2.resize(glow.astype(np.uint8), image.shape[1::-1]))


def _expose(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Gamma, white balance and gain, down to dusk."""
    gain = log_uniform(rng, 0.3, 0.6) if rng.random() < 0.1 else rng.uniform(0.75, 1.25)
    curve = 255 * gain * rng.normal(1, 0.025, 3) * _LEVELS ** log_uniform(rng, 0.65, 1.6)
    return cv2.LUT(image, curve.clip(0, 255).astype(np.uint8)[None])


def _monochrome(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Grey, and sometimes inverted as a thermal camera shows it."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return cv2.cvtColor(255 - grey if rng.random() < 0.3 else grey, cv2.COLOR_GRAY2RGB)


def _invert(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return 255 - image


def _defocus(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(image, (5, 5), sigmaX=rng.uniform(0.4, 1.2), sigmaY=rng.uniform(0.4, 0.9))


def _sharpen(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    amount = rng.uniform(0.3, 1.2)
    return cv2.addWeighted(image, 1 + amount, cv2.blur(image, (3, 3)), -amount, 0)


def _grain(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    noise = np.frombuffer(rng.bytes(image.size), np.uint8).reshape(image.shape)
    strength = rng.uniform(2, 12) / 255
    return cv2.addWeighted(image, 1, noise, strength, -127.5 * strength)


def _compress(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


# Each in the order in which light meets them.
WEATHER: Effects = (
    (_recolour, 0.7),
    (_haze, 0.12),
    (_glare, 0.08),
    (_expose, 0.8),
    (_monochrome, 0.08),
    (_defocus, 0.15),
    (_sharpen, 0.12),
    (_grain, 0.15),
    (_compress, 0.25),
)
COLOUR: Effects = ((_recolour, 0.8), (_expose, 0.8))
SENSOR: Effects = ((_expose, 0.8), (_defocus, 0.15), (_grain, 0.15))
INVERSION: Effects = ((_invert, 0.2),)
OVERHEAD: Effects = ((_recolour, 0.5), (_haze, 0.08), (_monochrome, 0.08), *SENSOR, (_compress, 0.1))
