"""How large a track's object is."""

import math

import numpy as np

from masthead.inspection.fixes import Fix

_LENGTH, _BREADTH = 3.4, 1.2  # a ship's least length in breadths, and its greatest breadth in heights
_PASSING = 2.5  # m/s: the least by which a hull must pass, to be measured by the time that it takes


def size_of(sights: np.ndarray, fix: Fix) -> tuple[float, float]:
    """Metres wide and high, at its nearest. NaN without a distance."""
    distances = sights["range"]
    if not fix.is_ranged:
        distances = np.hypot(fix.point[0] - sights["x"], fix.point[1] - sights["y"])
    rows = np.flatnonzero(np.isfinite(distances))
    rows = rows[np.argsort(distances[rows] * (1 + 2 * sights["is_cut"][rows]))[:7]]
    sizes = (np.sort(sights[side][rows] * distances[rows]) for side in ("width", "height"))
    width, height = (float(each[len(each) // 2]) if len(each) else math.nan for each in sizes)
    return width, height


def length_of(sights: np.ndarray, fix: Fix, size: tuple[float, float], has_sails: bool) -> float | None:
    """Of a ship, roughly, and if anything too short.

    In a channel one is seen from ahead or astern, so its width in the picture is little more than its beam.
    A low barge tells its length only by how long it takes to pass the picture's edge.
    """
    if not (fix.is_ranged and size[0] > 0):
        return None
    ranged = sights[np.argsort(sights["range"])[:25]]  # close by, its bridge lies far beyond its range
    height = float(np.nanquantile(ranged["height"] * ranged["range"], 0.7))
    lengths = [size[0], 0 if has_sails else _LENGTH * min(size[0], _BREADTH * height)]
    if len(cut := sights[sights["is_cut"] > 0]) > 2 and not has_sails:
        run = np.array([cut[axis][-1] - cut[axis][0] for axis in "xy"])
        seconds = cut["time"][-1] - cut["time"][0]
        passed = math.hypot(*run - fix.velocity * seconds)
        is_passed = (fix.is_still or fix.velocity.any()) and np.diff(cut["time"]).max() < 3
        lengths += [passed - size[0]] if is_passed and passed > _PASSING * seconds else []
    return max(lengths)
