"""Fitting a mount's yaw, pitch and roll."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from masthead.geometry.camera import View, angles_of, bearings_of, rig_from_camera, wrapped

_SIGHTING = math.radians(0.4)  # the usual error of a ship's pixel and report together
_OUTLIER = 4  # times that
_LEANING = math.radians(3)  # by which a stated pitch or roll is usually off
_LEAST_DOUBT = math.radians(0.1)


class Fit(NamedTuple):
    angles: tuple[float, float, float]  # yaw, pitch and roll
    misses: np.ndarray  # (N, 2) of each sighting, across and up, in radians
    is_outlier: np.ndarray
    tilt_doubt: float


def fit_to_horizon(view: View, seen: np.ndarray, felt: np.ndarray) -> Fit:
    """From (N, 3) downs as the camera saw them, and as the rig had them. The yaw stays."""
    yaw, *tilt = angles_of(view.rotation)

    def misses(tilt: np.ndarray) -> np.ndarray:
        return (seen - felt @ rig_from_camera(yaw, *tilt))[:, ::2]

    pitch, roll = _solved(misses, np.array(tilt), "soft_l1", _LEANING).tolist()
    left = misses(np.array([pitch, roll]))
    doubt = math.hypot(_LEAST_DOUBT, float(left.std()) / math.sqrt(max(1, len(seen) / 8)))
    return Fit((yaw, pitch, roll), left, np.zeros(len(seen), bool), doubt)


def fit_to_sightings(view: View, pixels: np.ndarray, rays: np.ndarray) -> Fit:
    """From ships' (N, 2) pixels and (N, 3) directions in the rig's frame. The stated yaw plays no part."""
    truth, (_, *tilt) = bearings_of(rays), angles_of(view.rotation)

    def misses(angles: np.ndarray) -> np.ndarray:
        return wrapped(bearings_of(View(view.lens, rig_from_camera(*angles)).rays(pixels)) - truth)

    # Each sighting alone gives a mount, and the one that most others agree with is the start.
    own = -misses(np.array([0, *tilt]))
    votes = np.exp(-((wrapped(own[:, None, 0] - own[:, 0]) / (2 * _SIGHTING)) ** 2)).sum(axis=1)
    start = np.array([own[votes.argmax(), 0], tilt[0] + np.median(own[:, 1]), tilt[1]])
    leaning = _SIGHTING / _LEANING  # ships near the middle say little of the roll
    angles, is_outlier = start, np.zeros(len(pixels), bool)

    def kept_misses(angles: np.ndarray) -> np.ndarray:
        return np.append(misses(angles)[~is_outlier], leaning * (angles[2] - tilt[1]))

    for _ in range(2):  # a ship at the wrong bearing must not tilt the fit by its height either
        left = misses(angles := _solved(kept_misses, angles, "cauchy", _SIGHTING))
        is_outlier = np.linalg.norm(left, axis=1) > _OUTLIER * _SIGHTING
    doubt = math.hypot(_LEAST_DOUBT, float(np.median(abs(left[:, 1]))))
    return Fit(tuple(angles.tolist()), left, is_outlier, doubt)


def _solved(
    misses: Callable[[np.ndarray], np.ndarray], start: np.ndarray, loss: str, usual: float
) -> np.ndarray:
    return least_squares(lambda angles: misses(angles).ravel() / usual, start, loss=loss).x
