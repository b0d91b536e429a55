"""The sea, wakes and cloud. Pictures are (3, H, W) float32 here, from 0 to 255."""

import cv2
import numpy as np

from masthead.simulation.overhead.canvas import Range, vary

_SEAS = [
    (14, 26, 42), (22, 36, 36), (26, 58, 84), (40, 78, 88), (54, 72, 70), (70, 92, 112), (30, 40, 66),
    (72, 104, 98), (58, 122, 128), (104, 106, 84), (128, 116, 92), (92, 102, 108), (34, 62, 66),
    (12, 20, 26), (24, 30, 28), (48, 58, 62), (18, 40, 58), (58, 70, 84),
]  # fmt: skip
_KELVIN = np.radians(19.5)


def noise(rng: np.random.Generator, size: int, *grains: float) -> np.ndarray:
    """(size, size), with a deviation near 1 and ever weaker features of each size in pixels."""
    total: np.ndarray = np.zeros((2, 2), np.float32)
    for octave, grain in enumerate(grains):
        side = round(size / grain) + 2
        finer = 0.6**octave * rng.standard_normal((side, side), np.float32)
        total = cv2.resize(total, (side, side), interpolation=cv2.INTER_CUBIC) + finer
    return cv2.resize(total, (size, size), interpolation=cv2.INTER_CUBIC)


def draw_sea(rng: np.random.Generator, size: int, infrared: bool) -> np.ndarray:
    colour = np.array([rng.uniform(30, 115)] * 3 if infrared else vary(rng, _SEAS), np.float32)
    patches = noise(rng, size, 200, 70, 25, 9)
    silt = np.ones(3) if infrared else rng.normal([1.2, 1, 0.5], 0.25)
    silt = (silt * rng.choice([0.8, 2, 4, 8])).astype(np.float32)
    waves, roughness = _waves(rng, size), float(np.exp(rng.uniform(-0.8, 2)))
    light = waves * (roughness * (1 + 0.25 * patches))
    if rng.random() < 0.3:  # glints on the steepest crests
        light += np.maximum(waves + 0.2 * patches - rng.uniform(1.6, 3.6), 0) * rng.uniform(40, 180)
    if rng.random() < 0.25:  # whitecaps: ragged patches as large as a boat
        crests = noise(rng, size, rng.uniform(5, 14), 4, 2) + 0.3 * waves
        light += np.clip(crests - rng.uniform(2.4, 3.6), 0, 1) * rng.uniform(60, 200)
    sea = silt[:, None, None] * patches
    sea += colour[:, None, None]
    sea += light
    return sea


def _waves(rng: np.random.Generator, size: int) -> np.ndarray:
    """Ripples on a swell with long crests."""
    wavelength, stretch, angle = rng.uniform(1.5, 6), rng.uniform(1.5, 4), rng.uniform(0, np.pi)
    field = rng.standard_normal((int(1.5 * size / wavelength) + 2,) * 2, np.float32)
    cos, sin = np.cos(angle) / wavelength, np.sin(angle) / wavelength
    onto_field = np.array([[cos, sin, 0], [-sin / stretch, cos / stretch, 0]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    slopes = np.diff(field, axis=1)
    swell = cv2.warpAffine(slopes, onto_field, (size, size), flags=flags, borderMode=cv2.BORDER_WRAP)
    return rng.uniform(0.2, 0.9) * swell + 0.7 * noise(rng, size, rng.uniform(1.5, 3))


def add_wake(rng: np.random.Generator, foam: np.ndarray, ship: np.ndarray) -> None:
    """Draw the white water of a ship under way on `foam`, which is (H, W) uint8."""
    x, y, length, breadth, angle = ship.tolist()
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    speed = rng.uniform(0.2, 1) * (1.4 if length < 50 else 1)  # a small boat's wake outshines it
    reach, bend = speed * rng.uniform(1, 3) * max(length, 70), rng.normal(0, 0.12)

    def streak(aft: np.ndarray, abeam: np.ndarray | float, wide: Range, strength: float) -> None:
        """Through points given in pixels from the bow, fading as it goes. The faint end is drawn first."""
        abeam = abeam + bend * np.maximum(aft - length, 0) ** 2 / reach
        points = (np.column_stack([length / 2 - aft, abeam]) @ axes + (x - 0.5, y - 0.5)).round()
        ends = points.astype(int).tolist()
        for step in reversed(range(len(ends) - 1)):
            far = step / (len(ends) - 1)
            thickness = max(1, round(wide[0] + far * (wide[1] - wide[0])))
            cv2.line(foam, ends[step], ends[step + 1], 255 * strength * (1 - far) ** 1.6, thickness)

    along = np.linspace(0, 1, 14)
    spread, arms, splash = np.tan(_KELVIN * rng.uniform(0.45, 1)), rng.uniform(0, 0.4), rng.uniform(0, 1)
    for side in (-1, 1):
        aft = along * (length + reach) * 0.6
        streak(aft + 0.05 * length, side * (spread * aft + 0.3 * breadth), (2, 4), speed * arms)
    streak(length + along * reach, 0, (0.75 * breadth, 1.3 * breadth), speed * rng.uniform(0.15, 0.9))
    for side in (-1, 1):
        aft = along * rng.uniform(0.5, 1.8) * length
        abeam = 0.55 * breadth * np.minimum(aft / (0.18 * length), 1) ** 0.6 + 0.05 * speed * aft
        streak(aft, side * abeam, (0.12 * breadth, 0.3 * breadth), speed * splash)
    streak(length + along * reach * 0.35, 0, (0.55 * breadth, 0.4 * breadth), speed * rng.uniform(0.4, 1))


def add_cloud(rng: np.random.Generator, image: np.ndarray, brightness: float) -> None:
    """Wisps, never so thick that a labelled ship is lost."""
    density = noise(rng, image.shape[1], 160, 60, 24, 10, 5) - rng.uniform(-0.3, 1.2)
    opacity = rng.uniform(0.25, 0.65) * np.tanh(np.maximum(density, 0) ** 2 / 2)
    whiten(image, opacity, brightness)


def whiten(image: np.ndarray, opacity: np.ndarray, brightness: float) -> None:
    """Lay a grey of that brightness over the picture, in place."""
    image *= 1 - opacity
    image += opacity * brightness
