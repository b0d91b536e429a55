"""A short simulated clip of boats at sea, for a first run with no file at hand."""

from pathlib import Path

import cv2
import numpy as np

from masthead.media.encoding import video_writer

WIDTH, HEIGHT, HORIZON = 1280, 720, 330
_SECONDS, _RATE = 4, 25
_HAZE = np.array([196, 210, 222])
_WHITE, _GLASS = (232, 232, 226), (40, 52, 62)


def _block(left: float, right: float, low: float, high: float) -> list[tuple[float, float]]:
    return [(left, low), (right, low), (right, high), (left, high)]


# Side views as coloured polygons, in lengths of the vessel: x from stern to bow, y up from the water.
_FREIGHTER = [
    ((28, 36, 52), [(0.02, 0), (0.95, 0), (1, 0.095), (0.9, 0.09), (0.88, 0.07), (0, 0.07)]),
    ((120, 44, 38), _block(0.02, 0.95, 0, 0.015)),
    (_WHITE, _block(0.07, 0.2, 0.07, 0.19)),
    (_WHITE, _block(0.11, 0.22, 0.19, 0.21)),
    *[(_GLASS, _block(0.1, 0.195, y, y + 0.007)) for y in (0.11, 0.14, 0.17, 0.197)],
    ((40, 70, 130), _block(0.04, 0.08, 0.07, 0.215)),
    ((90, 90, 90), _block(0.16, 0.165, 0.21, 0.26)),
    ((90, 90, 90), _block(0.94, 0.945, 0.09, 0.17)),
    *[
        (
            [(150, 62, 48), (52, 92, 136), (150, 146, 136)][k % 3],
            _block(x, x + 0.085, 0.07, 0.115 + 0.02 * (k % 2)),
        )
        for k, x in enumerate(np.arange(0.25, 0.85, 0.09).tolist())
    ],
]
_LAUNCH = [
    (_WHITE, [(0.02, 0), (0.86, 0), (1, 0.17), (0.5, 0.13), (0, 0.11)]),
    ((30, 44, 84), [(0.02, 0), (0.86, 0), (0.89, 0.035), (0.015, 0.03)]),
    ((215, 216, 212), [(0.22, 0.12), (0.72, 0.145), (0.58, 0.27), (0.25, 0.27)]),
    (_GLASS, [(0.3, 0.18), (0.66, 0.18), (0.58, 0.245), (0.3, 0.245)]),
    (_WHITE, _block(0.15, 0.6, 0.27, 0.285)),
    ((90, 90, 90), _block(0.36, 0.372, 0.285, 0.38)),
]
# Shape, length in pixels, starting x, pixels below the horizon, pixels a second; farthest first.
_VESSELS = [(_FREIGHTER, 90, 1010, 2, -3), (_FREIGHTER, 330, 170, 12, 9), (_LAUNCH, 120, 880, 105, -38)]


def write_clip(path: Path) -> Path:
    with video_writer(path, WIDTH, HEIGHT) as write:
        sea = _empty_sea(np.random.default_rng(0))
        for time in np.arange(_SECONDS * _RATE) / _RATE:
            image = sea[:, round(12 * time) :][:, :WIDTH].copy()
            for shape, length, x, below_horizon, speed in _VESSELS:
                _draw(image, shape, length, (x + speed * time, HORIZON + below_horizon), np.sign(speed))
            roll = cv2.getRotationMatrix2D((WIDTH / 2, HORIZON), 1.2 * np.sin(1.5 * time), 1)
            write(cv2.warpAffine(image, roll, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT), time)
    return path


def _empty_sea(rng: np.random.Generator) -> np.ndarray:
    """Wider than the frame, so that it can drift past."""
    width, depth = WIDTH + 64, HEIGHT - HORIZON
    clouds = cv2.resize(rng.normal(0, 5, (7, 6)), (width, HORIZON), interpolation=cv2.INTER_CUBIC)
    sky = np.linspace([112, 156, 206], _HAZE, HORIZON)[:, None] + clouds[..., None]
    nearness = np.linspace(0, 1, depth)[:, None]
    waves = sum(
        cv2.resize(
            rng.normal(size=(depth // size, width // (5 * size))),
            (width, depth),
            interpolation=cv2.INTER_CUBIC,
        )
        * 9
        * np.exp(-(((nearness - size / 8) / 0.45) ** 2))
        for size in (1, 2, 4, 7)
    )
    water = np.linspace([84, 116, 142], [36, 72, 96], depth)[:, None] + (waves * (0.3 + nearness))[..., None]
    return np.vstack([sky, water]).clip(0, 255).astype(np.uint8)


def _draw(image: np.ndarray, shape: list, length: float, stern: tuple[float, float], heading: float) -> None:
    clarity = min(1, 0.55 + (stern[1] - HORIZON) / 40)
    for colour, outline in shape:
        points = np.array(outline) * [heading * length, -length] + stern
        hazed = clarity * np.array(colour) + (1 - clarity) * _HAZE
        cv2.fillPoly(image, [(16 * points).astype(np.int32)], hazed.tolist(), cv2.LINE_AA, shift=4)
