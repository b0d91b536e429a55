"""Which way is down for a fitted rig: from the horizon, or else from how upright its cameras stand."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from masthead.geometry.camera import View, levelled
from masthead.imaging.horizon import find_horizon

_MOUNTING = math.radians(1)  # by which a camera is usually rolled
_LOOKING = math.radians(10)  # by which all of them are usually pitched
_SIGHTING = math.radians(0.08)  # the error of a point on the horizon
_DOUBTS = 3  # standard deviations from the rig's own level, past which a line is some other edge
_MAJORITY = 0.6  # of what the cameras took for the horizon: a straight shore is a tilted circle, seen by few
_LEAST_ARC = math.radians(30)
_LEAST_POINTS, _MOST_POINTS = 5, 100


def level(views: Sequence[View], images: Sequence[np.ndarray]) -> tuple[list[View], bool]:
    """The views with the first at yaw 0, and whether the horizon levelled them."""
    upright = _upright(views)
    down, doubt = _down_of(upright)
    seen = [_horizon_rays(view, image, down, doubt) for view, image in zip(views, images, strict=True)]
    points = _on_one_circle(seen, upright)
    if len(points):
        down, _ = _down_of(np.vstack([upright, points / _SIGHTING]))
    down *= np.sign(sum(view.rotation[:, 1] @ down for view in views)) or 1
    turn = levelled(views[0].rotation.T @ down) @ views[0].rotation.T
    return [replace(view, rotation=turn @ view.rotation) for view in views], bool(len(points))


def _upright(views: Sequence[View]) -> np.ndarray:
    """Directions that should be level, each over its error, which a rig shares and cannot average out."""
    across, ahead = (np.array([view.rotation[:, axis] for view in views]) for axis in (0, 2))
    down, _ = _down_of(np.vstack([across / _MOUNTING, ahead / _LOOKING]))
    scatter = math.sqrt(((across @ down) ** 2).mean() + _MOUNTING**2)
    return np.vstack([across / scatter, ahead / _LOOKING]) / math.sqrt(len(views))


def _down_of(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The direction square to them, and its two axes of doubt (3, 2), each one standard deviation long."""
    sureness, axes = np.linalg.eigh(levels.T @ levels)
    return axes[:, 0], axes[:, 1:] / np.sqrt(sureness[1:])


def _horizon_rays(view: View, image: np.ndarray, down: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    def may_lie(pixels: np.ndarray) -> np.ndarray:
        rays = view.rays(pixels)
        return abs(rays @ down) < _DOUBTS * np.linalg.norm(rays @ doubt, axis=-1)

    horizon = find_horizon(image, may_lie)
    return view.rays(horizon.points) if horizon else np.zeros((0, 3))


def _on_one_circle(seen: Sequence[np.ndarray], upright: np.ndarray) -> np.ndarray:
    """The most rays that share a great circle near the level, if two cameras see it."""
    rays, owners = np.vstack(seen), np.repeat(range(len(seen)), [len(each) for each in seen])
    if len(rays) < _LEAST_POINTS:
        return rays[:0]
    few = rays[:: -(-len(rays) // _MOST_POINTS)]
    normals = np.cross(*few[np.array(list(combinations(range(len(few)), 2))).T])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    near = abs(normals @ rays.T) < 2 * _SIGHTING
    counts = near.sum(axis=1) * (1 - ((normals @ upright.T) ** 2).sum(axis=1) / _DOUBTS**2)
    best = near[counts.argmax()]
    is_enough = (
        counts.max() >= _LEAST_POINTS
        and best.mean() > _MAJORITY
        and (np.bincount(owners[best]) >= 3).sum() >= 2
    )
    return rays[best & (is_enough and (rays[best] @ rays[best].T).min() < math.cos(_LEAST_ARC))]
