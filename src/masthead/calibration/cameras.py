"""Calibrating one camera of a rig, with a picture of the fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import cv2
import numpy as np

from masthead.calibration.mount import Fit, fit_to_horizon, fit_to_sightings
from masthead.calibration.sightings import Sighting
from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.geometry.camera import View, rays_along, rig_from_camera
from masthead.geometry.earth import bearing_of, dip_at, horizon_dip, offset_between
from masthead.media.sources import read_frames
from masthead.navigation.logbook import Logbook
from masthead.rig.camera import Polygon
from masthead.rig.file import Rig
from masthead.rig.moments import files_of
from masthead.scene.voyage import Pose
from masthead.tracking.eye import USUAL_HEIGHT
from masthead.tracking.skyline import see_level
from masthead.voyage.watch import pose_of

_SECONDS, _APART = 60.0, 0.45  # of a video that are looked at, and between its frames
_LEAST_SHARE = 0.3  # of those frames, that must show the horizon
_LEAST_SIGHTINGS = 3
_FITTED, _KEPT, _OUTLYING = (255, 196, 0), (130, 255, 140), (255, 70, 60)


@dataclass(frozen=True)
class Calibration:
    camera: int
    fit: Fit
    picture: np.ndarray

    def applied_to(self, rig: Rig) -> Rig:
        yaw, pitch, roll, doubt = np.degrees([*self.fit.angles, self.fit.tilt_doubt]).round(3).tolist()
        return rig.with_camera(
            self.camera, yaw_deg=round(yaw % 360, 3), pitch_deg=pitch, roll_deg=roll, tilt_doubt_deg=doubt
        )


def by_horizon(
    rig: Rig, number: int, logbook: Logbook | None = None, start: float | None = None
) -> Calibration:
    """Without a tilt sensor, the boat is taken to be level on average."""
    camera, detector, seen, felt, looks = rig.cameras[number], Detector(fast=True, kinds=False), [], [], 0
    height = camera.height_m or USUAL_HEIGHT
    for frame in takewhile(lambda frame: (frame.time or 0) < _SECONDS, read_frames(files_of(rig)[number])):
        if (frame.time or 0) >= looks * _APART:
            view, pose, looks = (
                camera.view(*frame.image.shape[1::-1]),
                pose_of(rig, logbook, start, frame.time or 0),
                looks + 1,
            )
            level = see_level(
                frame.image, detector(frame.image), view.lens, view.rotation[1], height, anywhere=True
            )
            if level and level.is_horizon:
                seen.append(level.down)
                felt.append((tilt := rotation_of(pose, heading=0))[1])
                shown = frame.image, tilt
    if len(seen) < max(1, _LEAST_SHARE * looks):
        raise InputError(
            f"camera {camera.name}: the open sea's horizon is clear in {len(seen)} of {looks} frames;"
            " a shore or fog will not do, so try another recording, or --sightings"
        )
    fit = fit_to_horizon(view, np.array(seen), np.array(felt))
    return Calibration(
        number, fit, with_horizon(shown[0], View(view.lens, shown[1] @ rig_from_camera(*fit.angles)), height)
    )


def by_sightings(
    rig: Rig, number: int, sightings: Sequence[Sighting], logbook: Logbook | None = None
) -> Calibration:
    camera, image = rig.cameras[number], next(read_frames(files_of(rig)[number])).image
    view = camera.view(*image.shape[1::-1])
    if not camera.height_m:
        raise InputError(f"camera {camera.name}: sightings need its height above the water")
    if len(sightings) < _LEAST_SIGHTINGS:
        raise InputError(
            f"calibrating takes at least {_LEAST_SIGHTINGS} sightings, and there are {len(sightings)}"
        )
    pixels = np.array([[sighting.x, sighting.y] for sighting in sightings])
    if (is_outside := ((pixels < 0) | (pixels > image.shape[1::-1])).any(axis=1)).any():
        line = sightings[int(is_outside.argmax())].line
        raise InputError(f"the sighting on line {line} lies outside the picture")
    rays = np.array([direction_of(sighting, rig, logbook, camera.height_m) for sighting in sightings])
    fit = fit_to_sightings(view, pixels, rays)
    if (agreeing := (~fit.is_outlier).sum()) < max(_LEAST_SIGHTINGS, 0.4 * len(sightings)):
        raise InputError(
            f"only {agreeing} of {len(sightings)} sightings agree; check the position and the field of view"
        )
    fitted = View(view.lens, rig_from_camera(*fit.angles))
    picture = with_horizon(image, fitted, camera.height_m)
    for pixel, expected, is_outlier in zip(
        pixels, np.column_stack(fitted.pixels(rays)), fit.is_outlier, strict=True
    ):
        cv2.circle(picture, pixel.astype(int), 6, _OUTLYING if is_outlier else _KEPT, 2, cv2.LINE_AA)
        if np.isfinite(expected).all():
            cv2.line(
                picture,
                pixel.astype(int),
                expected.astype(int),
                _OUTLYING if is_outlier else _KEPT,
                1,
                cv2.LINE_AA,
            )
    return Calibration(number, fit, picture)


def direction_of(sighting: Sighting, rig: Rig, logbook: Logbook | None, height: float) -> np.ndarray:
    """Of its ship's waterline, in the rig's frame."""
    pose = pose_of(rig, logbook, sighting.posix_time if logbook and not rig.position else None, 0)
    if not pose.place or pose.heading is None:
        raise InputError(
            f"the sighting on line {sighting.line} needs a --position, or a --nav log that covers its time"
        )
    offset = offset_between(pose.place, (sighting.lat, sighting.lon))
    return rays_along(
        np.array(bearing_of(offset)), -np.array(dip_at(math.hypot(*offset), height))
    ) @ rotation_of(pose, pose.heading)


def rotation_of(pose: Pose, heading: float) -> np.ndarray:
    return rig_from_camera(heading, pose.pitch or 0, pose.roll or 0)


def with_horizon(image: np.ndarray, view: View, height: float, mask: Sequence[Polygon] = ()) -> np.ndarray:
    """Dotted, so that the real one shows. A mask is outlined."""
    picture, bearings = image.copy(), np.linspace(view.span[0], view.span[2], 90)
    cv2.polylines(picture, [np.array(polygon, np.int32) for polygon in mask], True, _OUTLYING, 2, cv2.LINE_AA)
    points = np.column_stack(view.pixels(rays_along(bearings, np.array(-horizon_dip(height)))))
    for point in points[np.isfinite(points).all(axis=1)]:
        cv2.circle(
            picture,
            (16 * (point - 0.5)).astype(int),
            16 * max(1, image.shape[1] // 800),
            _FITTED,
            cv2.FILLED,
            cv2.LINE_AA,
            4,
        )
    return picture
