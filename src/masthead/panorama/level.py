"""Which way is down for a fitted rig: from the horizon, or else from how upright its cameras stand."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from masthead.geometry.camera import View, rig_from_camera
from masthead.imaging.horizon import find_horizon

_MOUNTING = math.radians(2)  # by which a camera is usually rolled
_LOOKING = math.radians(15)  # and pitched
_SIGHTING = math.radians(0.08)  # the error of a point on the horizon
_MOST_TILT = math.radians(6)  # between the horizon and the rig's own level, past which it is some other edge
_LEAST_ARC = math.radians(30)
_LEAST_POINTS, _MOST_POINTS = 5, 100


def level(views: Sequence[View], images: Sequence[np.ndarray]) -> tuple[list[View], bool]:
    """The views with the first at yaw 0, and whether the horizon levelled them."""
    across, ahead = (np.array([view.rotation[:, axis] for view in views]) for axis in (0, 2))
    upright = np.vstack([across / _MOUNTING, ahead / _LOOKING])  # directions that should be level
    down = _normal_to(upright)
    # Cameras that agree well on their own level are not overruled by a straight shore, which tilts too.
    scatter = math.sqrt((((across @ down) ** 2).sum() + (_MOUNTING / 2) ** 2) / max(1, len(views) - 1))
    most_tilt = min(4 * scatter, _MOST_TILT)
    seen = [_horizon_rays(view, image, down, most_tilt) for view, image in zip(views, images, strict=True)]
    points = _on_one_circle(np.vstack(seen), down, most_tilt)
    if len(points):
        down = _normal_to(np.vstack([upright, points / _SIGHTING]))
    down *= np.sign(sum(view.rotation[:, 1] @ down for view in views)) or 1
    x, y, z = views[0].rotation.T @ down
    turn = rig_from_camera(0, math.atan2(-z, math.hypot(x, y)), math.atan2(x, y)) @ views[0].rotation.T
    return [replace(view, rotation=turn @ view.rotation) for view in views], bool(len(points))


def _horizon_rays(view: View, image: np.ndarray, down: np.ndarray, most_tilt: float) -> np.ndarray:
    horizon = find_horizon(image, lambda pixels: abs(view.rays(pixels) @ down) < most_tilt)
    return view.rays(horizon.points) if horizon else np.zeros((0, 3))


def _normal_to(directions: np.ndarray) -> np.ndarray:
    return np.linalg.eigh(directions.T @ directions)[1][:, 0]


def _on_one_circle(rays: np.ndarray, down: np.ndarray, most_tilt: float) -> np.ndarray:
    """The most rays that share a great circle near the level. A shore in one picture fits no other's."""
    if len(rays) < _LEAST_POINTS:
        return rays[:0]
    few = rays[:: -(-len(rays) // _MOST_POINTS)]
    normals = np.cross(*few[np.array(list(combinations(range(len(few)), 2))).T])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    near = abs(normals @ rays.T) < 2 * _SIGHTING
    tilts = np.arccos(abs(normals @ down).clip(max=1))
    counts = near.sum(axis=1) * (1 - (tilts / most_tilt) ** 2)
    best = rays[near[counts.argmax()]]
    is_enough = counts.max() >= _LEAST_POINTS and (best @ best.T).min() < math.cos(_LEAST_ARC)
    return best if is_enough else rays[:0]
