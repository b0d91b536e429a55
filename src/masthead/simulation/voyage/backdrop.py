"""Sea and sky over a quarter of the compass, by bearing and elevation. They repeat sideways."""

import math

import cv2
import numpy as np

from masthead.geometry.earth import dip_at, horizon_dip
from masthead.simulation.voyage.scene import Scene

HAZE = np.array([196, 210, 222], np.float32)
TILE, REACH = math.pi / 2, math.radians(40)  # of bearing, and of elevation either way


def backdrops(scene: Scene, scale: float, eye_height: float, count: int) -> list[np.ndarray]:
    """With the waves in so many phases. `scale` is in pixels a radian."""
    rng, width, height = np.random.default_rng(scene.seed), round(TILE * scale), round(2 * REACH * scale)
    dips = ((np.arange(height, dtype=np.float32) + 0.5) / scale - REACH)[:, None, None]

    def noise(across: float, down: float, rows: int = height) -> np.ndarray:
        coarse = rng.standard_normal(
            (max(2, round(rows / down)), columns := max(2, round(width / across))), np.float32
        )
        size = round(width * (columns + 4) / columns), rows
        wide = cv2.resize(np.pad(coarse, ((0, 0), (2, 2)), "wrap"), size, interpolation=cv2.INTER_CUBIC)
        return wide[:, (size[0] - width) // 2 :][:, :width, None]

    upwards = (-dips / 0.5).clip(0, 1)
    sky = (
        HAZE
        + upwards * (np.array([100, 150, 206], np.float32) - HAZE)
        + (7 * noise(260, 60) + 4 * noise(70, 22)) * (0.2 + upwards)
    )
    edge = (
        horizon_dip(eye_height)
        if scene.far_side == "horizon"
        else float(dip_at(scene.far_side_at, eye_height))
    )
    if scene.far_side == "shore":
        skyline = -(8 + 2 * noise(150, 1, 1) + noise(12, 1, 1)) / scene.far_side_at
        land = np.array([58, 76, 54], np.float32) + 9 * noise(7, 4)
        sky = sky + ((dips - skyline) * scale + 0.5).clip(0, 1) * (land - sky)
    softness = 0.012 * scale if scene.far_side == "fog" else 1
    is_water, nearness = ((dips - edge) * scale / softness + 0.5).clip(0, 1), (dips / 0.35).clip(0, 1)
    still = sky + is_water * (
        np.array([84, 116, 142], np.float32) + nearness * np.array([-48, -44, -46], np.float32) - sky
    )
    first = height // 2 - 16  # above this row there are no waves
    strengths = {
        size: (8 * np.exp(-(((nearness - size / 8) / 0.45) ** 2)) * (0.3 + nearness) * is_water)[first:]
        for size in (1, 2, 4, 7)
    }
    one, other = (
        sum(noise(5 * size, size, height - first) * strength for size, strength in strengths.items())
        for _ in range(2)
    )
    sky_part = still[:first].clip(0, 255).astype(np.uint8)
    waves = (math.cos(phase) * one + math.sin(phase) * other for phase in np.arange(count) * math.tau / count)
    return [np.vstack([sky_part, (still[first:] + each).clip(0, 255).astype(np.uint8)]) for each in waves]
