"""Lines of latitude and longitude across a chart."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString

from masthead.inspection.plane import Plane
from masthead.report.figures import degrees, round_step
from masthead.report.views import WIDTH, View, mirrored

_MOST_APART, _LABEL = 300, (64, 14)  # pixels


class Rule(NamedTuple):
    line: np.ndarray  # (N, 2), reaching well beyond the view
    label: str
    at: np.ndarray  # where it meets the view's top or left edge


def rules_of(plane: Plane, view: View) -> Iterator[Rule]:
    centre = np.array(plane.place_of(view.window.centroid))
    per_pixel = view.unit / 111_200 / np.array([1, max(math.cos(math.radians(centre[0])), 0.01)])
    reach = np.minimum(per_pixel * WIDTH, 60)
    labelled: list[np.ndarray] = []
    for axis, sides in enumerate(["NS", "EW"]):
        step = round_step(per_pixel[axis] * _MOST_APART)
        for angle in np.arange((centre - reach)[axis] // step + 1, (centre + reach)[axis] / step) * step:
            places = np.linspace(centre - reach, centre + reach, 9)
            places[:, axis] = angle
            line = mirrored(LineString(plane.points_of(places[:, 0].clip(-90, 90), places[:, 1])), view.turn)
            if len(within := shapely.get_coordinates(shapely.clip_by_rect(line, *view.bounds))):
                label = degrees((angle + 180) % 360 - 180, sides, max(0, -math.floor(math.log10(step))))
                is_upright = int(np.ptp(within, axis=0).argmax())
                at = within[within[:, is_upright].argmin()]
                if not any((abs(at - other) / view.unit < _LABEL).all() for other in labelled):
                    labelled.append(at)
                    yield Rule(shapely.get_coordinates(line), label, at)


def north_of(plane: Plane, view: View) -> float:
    """Degrees clockwise from the top, in the middle of the view."""
    lat, lon = plane.place_of(view.window.centroid)
    return math.degrees(plane.norths_at(np.array([lat]), np.array([lon]))[0] + view.turn)
