"""Between pixels and directions. Angles are in radians, and a pixel's centre is at +0.5.

| frame | x | y | z |
| --- | --- | --- | --- |
| camera | right | down | along the lens |
| rig | starboard | down | ahead |

Yaw and bearing run clockwise from ahead, pitch and elevation upwards, and roll lowers the right side.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

_UNDISTORT_STEPS = 30


def rig_from_camera(yaw: float, pitch: float, roll: float) -> np.ndarray:
    (cy, cp, cr), (sy, sp, sr) = np.cos([yaw, pitch, roll]), np.sin([yaw, pitch, roll])
    turn = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    tilt = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    return turn @ tilt @ np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])


def levelled(down: np.ndarray, yaw: float = 0) -> np.ndarray:
    """The rotation to a level frame, from one in which gravity points along `down`."""
    x, y, z = down.tolist()
    return rig_from_camera(yaw, math.atan2(-z, math.hypot(x, y)), math.atan2(x, y))


def turn_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(..., 3, 3) that best takes the `second` (..., N, 3) rays to the `first`, by Kabsch's method."""
    left, _, right = np.linalg.svd(first.mT @ second)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def angles_of(rotation: np.ndarray) -> tuple[float, float, float]:
    """Yaw, pitch and roll: the inverse of `rig_from_camera`."""
    yaw, pitch = bearings_of(rotation[:, 2])
    level = rig_from_camera(yaw, pitch, 0).T @ rotation
    return float(yaw), float(pitch), math.atan2(level[1, 0], level[0, 0])


def bearings_of(rays: np.ndarray) -> np.ndarray:
    """(..., 2): bearing from -pi to pi, and elevation."""
    x, y, z = np.moveaxis(rays, -1, 0)
    return np.stack([np.arctan2(x, z), np.arctan2(-y, np.hypot(x, z))], axis=-1)


def rays_along(bearings: np.ndarray, elevations: np.ndarray) -> np.ndarray:
    """(..., 3) unit vectors, for two arrays that broadcast."""
    level = np.cos(elevations)
    parts = level * np.sin(bearings), -np.sin(elevations), level * np.cos(bearings)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def wrapped[Angle: (float, np.ndarray)](angle: Angle) -> Angle:
    """From -pi up to pi."""
    return (angle + math.pi) % math.tau - math.pi


@dataclass(frozen=True)
class Lens:
    """A pinhole with OpenCV's distortion."""

    width: int
    height: int
    focal: tuple[float, float]  # in pixels, across and down
    centre: tuple[float, float]
    distortion: tuple[float, ...] = ()  # k1, k2, p1, p2, k3

    @classmethod
    def spanning(cls, hfov: float, width: int, height: int, k1: float = 0) -> Self:
        """A centred lens that would span `hfov` if it had no distortion."""
        focal = width / 2 / math.tan(hfov / 2)
        return cls(width, height, (focal, focal), (width / 2, height / 2), (k1, 0, 0, 0, 0) if k1 else ())

    @property
    def hfov(self) -> float:
        left, right = bearings_of(self.rays(np.array([[0, self.centre[1]], [self.width, self.centre[1]]])))[
            :, 0
        ]
        return float(right - left)

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 3) unit vectors in the camera's frame."""
        x, y = seen = np.moveaxis((pixels - self.centre) / self.focal, -1, 0)
        for _ in range(_UNDISTORT_STEPS if self.distortion else 0):
            miss = seen - self._distorted(x, y)
            x, y = (moved := np.add((x, y), miss)) / np.maximum(1, np.hypot(*moved) / self._reach)
            if abs(miss).max(initial=0) < 1e-9:
                break
        rays = np.stack([x, y, np.ones_like(x)], axis=-1)
        return rays / np.linalg.norm(rays, axis=-1, keepdims=True)

    def pixels(self, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """x and y of each ray; NaN for one that is behind, or so far off that distortion folds it back."""
        x, y, z = np.moveaxis(rays, -1, 0)
        depth = np.where(z > self._least_depth, z, np.nan)
        x, y = self._distorted(x / depth, y / depth) if self.distortion else (x / depth, y / depth)
        return x * self.focal[0] + self.centre[0], y * self.focal[1] + self.centre[1]

    def outline(self, points_a_side: int = 16) -> np.ndarray:
        """(N, 2) pixels along the picture's edge."""
        return outlines(np.array([[0, 0, self.width, self.height]]), points_a_side)[0]

    @cached_property
    def _least_depth(self) -> float:
        return max(0.9 * float(self.rays(self.outline())[:, 2].min()), 1 / math.hypot(1, self._reach))

    @cached_property
    def _reach(self) -> float:
        """The tangent of the angle off the axis at which distortion begins to fold the picture back."""
        tangents = np.geomspace(0.05, 50, 400)
        if not self.distortion:
            return tangents[-1]
        return tangents[np.r_[np.diff(self._distorted(tangents, 0 * tangents)[0]) <= 0, True].argmax()]

    def _distorted(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (k1, k2, p1, p2, k3), square = self.distortion, x * x + y * y
        gain = 1 + square * (k1 + square * (k2 + square * k3)) + 2 * (p1 * y + p2 * x)
        return x * gain + p2 * square, y * gain + p1 * square


def outlines(boxes: np.ndarray, points_a_side: int) -> np.ndarray:
    """(N, 4 * points_a_side, 2) along each upright box, from its top left corner clockwise."""
    along, ones = np.linspace(0, 1, points_a_side, endpoint=False), np.ones(points_a_side)
    shares = np.column_stack(
        [np.r_[along, ones, 1 - along, 0 * ones], np.r_[0 * ones, along, ones, 1 - along]]
    )
    return boxes[:, None, :2] + shares * (boxes[:, None, 2:] - boxes[:, None, :2])


@dataclass(frozen=True, eq=False)
class View:
    """A lens, and where on a rig it points."""

    lens: Lens
    rotation: np.ndarray  # rig from camera

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        return self.lens.rays(pixels) @ self.rotation.T

    def pixels(self, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.lens.pixels(rays @ self.rotation.astype(rays.dtype))

    def sees(self, rays: np.ndarray) -> np.ndarray:
        x, y = self.pixels(rays)
        return (x >= 0) & (x <= self.lens.width) & (y >= 0) & (y <= self.lens.height)

    def spans(self, boxes: np.ndarray) -> np.ndarray:
        """(N, 4) of upright boxes: bearing left, elevation below, bearing right, elevation above.

        Bearings are unwrapped around the view's own, so that left is always less than right.
        """
        angles, ahead = bearings_of(self.rays(outlines(boxes, 16))), angles_of(self.rotation)[0]
        angles[..., 0] = wrapped(angles[..., 0] - ahead) + ahead
        return np.hstack([angles.min(axis=1), angles.max(axis=1)])

    @cached_property
    def span(self) -> np.ndarray:
        """(4,) of the whole picture, as in `spans`. A view of the zenith or the nadir spans all bearings."""
        span = self.spans(np.array([[0, 0, self.lens.width, self.lens.height]]))[0]
        for side, sign in ((1, -1), (3, 1)):
            if self.sees(np.array([0.0, -sign, 0.0])):
                span[[0, 2, side]] = -math.pi, math.pi, sign * math.pi / 2
        return span


def turned_near(spans: np.ndarray, to: np.ndarray) -> np.ndarray:
    """(N, 4) spans, each moved by whole turns to lie near the span `to`."""
    apart = spans[:, ::2].mean(axis=1) - to[::2].mean()
    return spans + np.outer(wrapped(apart) - apart, [1, 0, 1, 0])
