"""A ring of cameras, cut from a sphere."""

import math

import cv2
import numpy as np

from masthead.geometry.camera import Lens, View, bearings_of, rig_from_camera


def uneven_ring(lens: Lens, count: int, rng: np.random.Generator, slack_deg: float = 6) -> list[View]:
    """Clockwise, each up to `slack_deg` off its even place, and pitched and rolled by up to half of that."""
    errors = np.radians(rng.uniform(-slack_deg, slack_deg, (count, 3))) * [1, 0.5, 0.5]
    errors[:, 0] += rng.uniform(0, math.tau) + np.arange(count) * math.tau / count
    return [View(lens, rig_from_camera(*angles)) for angles in errors]


def cut_view(sphere: np.ndarray, view: View, gain: float = 1) -> np.ndarray:
    """What the view sees of an equirectangular picture whose middle lies ahead."""
    height, width = sphere.shape[:2]
    pixels = np.dstack(np.meshgrid(np.arange(view.lens.width), np.arange(view.lens.height))) + 0.5
    places = (bearings_of(view.rays(pixels)) / [math.tau, -math.pi] + 0.5) * [width, height] - 0.5
    cut = cv2.remap(sphere, places.astype(np.float32), None, cv2.INTER_CUBIC, None, cv2.BORDER_WRAP)
    return cv2.convertScaleAbs(cut, alpha=gain)
