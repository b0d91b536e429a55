"""What a rig's cameras see of a scene."""

import math

import cv2
import numpy as np

from masthead.geometry.camera import View, bearings_of
from masthead.geometry.earth import dip_at
from masthead.rig.file import Rig
from masthead.simulation.voyage.backdrop import HAZE, REACH, TILE, backdrops
from masthead.simulation.voyage.scene import Craft, Scene
from masthead.simulation.voyage.shapes import SHAPES

_VISIBILITY = 6000  # metres, in which the haze takes over
_STEP = 32  # pixels between the points at which a picture's map is exact
_PHASES, _PHASES_A_SECOND = 6, 10  # of the waves
_SUN = np.array([0.5, -0.7])


class Cameras:
    def __init__(self, scene: Scene, rig: Rig, size: tuple[int, int] = (1280, 720)) -> None:
        self._scene, self._cameras, self._size = scene, rig.cameras, size
        self._mounts = [camera.view(*size) for camera in rig.cameras]
        self._scale = round(max(mount.lens.focal[0] for mount in self._mounts) * TILE) / TILE
        self._backdrops = backdrops(scene, self._scale, rig.cameras[0].height_m or 2.5, _PHASES)

    def __call__(self, time: float) -> list[np.ndarray]:
        return [
            self.through(self._view(mount, time), camera.height_m or 2.5, time)
            for camera, mount in zip(self._cameras, self._mounts, strict=True)
        ]

    def _view(self, mount: View, time: float) -> View:
        return View(mount.lens, self._scene.rotation(time) @ mount.rotation)

    def through(self, view: View, eye_height: float, time: float) -> np.ndarray:
        """The picture of any view, which is given from north and level."""
        (width, height), scene = self._size, self._scene
        knots = np.dstack(
            np.meshgrid(*((np.arange(-1, side // _STEP + 2) + 0.5) * _STEP for side in self._size))
        )
        angles = bearings_of(view.rays(knots))
        angles[..., 0] = np.unwrap(np.unwrap(angles[..., 0], axis=1), axis=0)
        places = ((angles * [1, -1] + [0, REACH]) * self._scale - 0.5).astype(np.float32)
        places = cv2.resize(places, None, fx=_STEP, fy=_STEP)[_STEP : _STEP + height, _STEP : _STEP + width]
        backdrop = self._backdrops[int(time * _PHASES_A_SECOND + 0.5) % _PHASES]
        image = cv2.remap(backdrop, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
        eye_height += scene.heave * scene.swing(time)[3]
        offsets = [(craft, scene.offset_of(craft, time)) for craft in scene.crafts]
        for craft, offset in sorted(offsets, key=lambda pair: -math.hypot(*pair[1])):
            if math.hypot(*offset) < (scene.far_side_at if scene.far_side != "horizon" else _VISIBILITY):
                _draw(image, view, craft, offset, eye_height)
        return image


def _draw(image: np.ndarray, view: View, craft: Craft, offset: np.ndarray, height: float) -> None:
    sin, cos = math.sin(course := math.radians(craft.course_deg)), math.cos(course)
    axes = craft.length * np.array([[sin, cos], [cos, -sin]])

    def placed(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """East and north of the eye, and pixels."""
        level = points[:, :2] @ axes + offset
        distances = np.hypot(*level.T)
        below = distances * np.tan(dip_at(distances, height)) - points[:, 2] * craft.length
        rays = np.column_stack([level[:, 0], below, level[:, 1]])
        return level, np.column_stack(view.pixels(rays / np.linalg.norm(rays, axis=1, keepdims=True))) - 0.5

    def fill(pixels: np.ndarray, colour: np.ndarray) -> None:
        if np.isfinite(pixels).all():
            cv2.fillPoly(
                image,
                [(16 * pixels).round().astype(np.int32)],
                (clarity * colour + (1 - clarity) * HAZE).tolist(),
                cv2.LINE_AA,
                4,
            )

    if np.isnan(placed(np.array([[0.5, 0, 0], [-0.5, 0, 0]]))[1]).all():
        return
    clarity, eye = math.exp(-math.hypot(*offset) / _VISIBILITY), -offset @ np.linalg.inv(axes)
    prisms = SHAPES[craft.shape]
    for number, prism in sorted(
        enumerate(prisms),
        key=lambda p: (
            p[1].low[:, 2].min() > 0.04,
            -np.linalg.norm(p[1].low[:, :2].mean(axis=0) - eye).round(1),
            p[0],
        ),
    ):
        (level, low), (_, high), colour = placed(prism.low), placed(prism.high), np.array(prism.colour)
        fill(high, colour)
        for one, other in zip(range(len(low)), np.roll(range(len(low)), -1), strict=True):
            outwards = (level[other] - level[one])[::-1] * [-1, 1]
            if outwards @ level[one] < 0:
                fill(
                    np.array([low[one], low[other], high[other], high[one]]),
                    colour * (0.82 + 0.18 * outwards @ _SUN / np.linalg.norm(outwards)),
                )
        if number == 1 and craft.painted:
            side = math.copysign(1, eye[1])
            _paint(
                image,
                craft.painted,
                placed(_name_board(prism.low, prism.high, side))[1],
                is_light=colour.mean() < 128,
            )


def _name_board(low: np.ndarray, high: np.ndarray, side: float) -> np.ndarray:
    """Its corners, clockwise from the top left as one faces that side."""
    (left, right), top, bottom = (-0.08, 0.24)[:: int(side)], 0.92 * high[2, 2], 1.35 * low[2, 2]
    return np.array(
        [[x, side * high[2, 1], z] for x, z in ((left, top), (right, top), (right, bottom), (left, bottom))]
    )


def _paint(image: np.ndarray, text: str, corners: np.ndarray, is_light: bool) -> None:
    if (
        not np.isfinite(corners).all()
        or (tall := np.ptp(corners[1:3, 1])) < 3
        or np.ptp(corners[:, 0]) < tall
    ):
        return
    ink = np.zeros((48, 64 * len(text)), np.uint8)
    cv2.putText(ink, text, (4, 40), (255, 255, 255), cv2.FontFace("sans"), 44, 600)
    left, top, width, height = cv2.boundingRect(ink)
    letters = np.array([[left, top], [left + width, top], [left + width, top + height], [left, top + height]])
    (x1, y1), (x2, y2) = (
        corners.min(axis=0).astype(int).clip(0),
        (corners.max(axis=0).astype(int) + 2).clip(0),
    )
    if (patch := image[y1:y2, x1:x2]).size:
        onto = cv2.getPerspectiveTransform(
            letters.astype(np.float32), (corners - [x1, y1]).astype(np.float32)
        )
        softened = cv2.GaussianBlur(ink, (0, 0), 0.35 * height / tall)
        cover = cv2.warpPerspective(softened, onto, patch.shape[1::-1]) / np.float32(255)
        cv2.blendLinear(np.full_like(patch, 235 if is_light else 25), patch, cover, 1 - cover, patch)
