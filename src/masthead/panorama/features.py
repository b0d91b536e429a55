"""Features of a picture, and matches between two: SIFT, or the published SURF, through a k-d tree."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import cv2
import numpy as np

from masthead.imaging.resample import resize

type Method = Literal["sift", "surf"]
_PIXELS = 600_000  # to which a larger picture is shrunk
_GRID, _PER_CELL = 12, 20  # features are kept cell by cell, lest a shore leave none for the sea
_SURF_POINTS = 3000
_RATIO = 0.8  # of the distances to the nearest and the second nearest feature
TOLERANCE = 2.5  # pixels of the shrunken picture, within which a match agrees


class Features(NamedTuple):
    points: np.ndarray  # (N, 2) in the picture's pixels
    descriptors: np.ndarray  # (N, length) float32
    size: tuple[int, int]  # of the picture
    scale: float  # at which they were found


class Matches(NamedTuple):
    first: np.ndarray  # (N, 2) in the pixels of one picture
    second: np.ndarray  # and of the other

    def kept(self, rows: np.ndarray) -> Matches:
        return Matches(self.first[rows], self.second[rows])


def find_features(image: np.ndarray, method: Method = "sift") -> Features:
    height, width = image.shape[:2]
    scale = min(1, math.sqrt(_PIXELS / (width * height)))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    grey = cv2.cvtColor(resize(image, *size), cv2.COLOR_RGB2GRAY)
    points, descriptors = (_sift if method == "sift" else _surf)(grey)
    return Features((points + 0.5) * [width, height] / size, descriptors, (width, height), scale)


def _sift(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Down to the faintest ripples, and as RootSIFT (Arandjelović and Zisserman, 2012)."""
    sift = cv2.SIFT.create(contrastThreshold=0.003, edgeThreshold=15, enable_precise_upscale=True)
    keypoints = sorted(sift.detect(grey), key=lambda keypoint: -keypoint.response)
    if not keypoints:
        return np.zeros((0, 2)), np.zeros((0, 128), np.float32)
    cells = (_places(keypoints) * _GRID // grey.shape[::-1]) @ [1, _GRID]
    kept = np.concatenate([np.flatnonzero(cells == cell)[:_PER_CELL] for cell in np.unique(cells)])
    described, descriptors = sift.compute(grey, [keypoints[row] for row in kept])
    return _places(described), np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1e-6))


def _places(keypoints: Sequence[cv2.KeyPoint]) -> np.ndarray:
    return np.asarray(cv2.KeyPoint.convert(keypoints))


def _surf(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from mahotas.features import surf

    rows = surf.surf(grey, max_points=_SURF_POINTS)
    return rows[:, 1::-1], np.nan_to_num(rows[:, 6:]).astype(np.float32)


def match(first: Features, second: Features) -> Matches:
    """Nearest neighbours that stand out from the second nearest, each place at most once."""
    if min(len(first.points), len(second.points)) < 2:
        return Matches(np.zeros((0, 2)), np.zeros((0, 2)))
    cv2.setRNGSeed(0)
    tree = cv2.flann.Index(second.descriptors, {"algorithm": 1, "trees": 4})
    nearest, squares = tree.knnSearch(first.descriptors, 2, params={"checks": 64})
    rows = np.flatnonzero(squares[:, 0] < _RATIO**2 * squares[:, 1])
    rows = rows[squares[rows, 0].argsort()]
    matches = Matches(first.points[rows], second.points[nearest[rows, 0]])
    for side in (0, 1):
        matches = matches.kept(np.sort(np.unique(matches[side].round(), axis=0, return_index=True)[1]))
    return matches


def agreeing_on_a_homography(matches: Matches, tolerance: float) -> Matches:
    """By MSAC. `tolerance` is in the second picture's pixels."""
    if len(matches.first) < 5:
        return matches.kept(np.zeros(0, int))
    settings = cv2.UsacParams()
    settings.score, settings.threshold = cv2.SCORE_METHOD_MSAC, tolerance
    homography, agrees = cv2.findHomography(matches.first, matches.second, settings)
    return matches.kept(np.zeros(0, int) if homography is None else agrees.ravel() > 0)
