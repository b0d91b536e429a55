import math

import numpy as np
import pytest
from pyproj import Geod

from masthead.geometry.earth import (
    bearing_of,
    dip_at,
    distance_at,
    horizon_dip,
    offset_between,
    place_at,
    towards,
)


def test_places_agree_with_pyproj_at_any_latitude_and_across_the_antimeridian():
    rng = np.random.default_rng(0)
    for lat, lon, bearing, distance in zip(
        rng.uniform(-85, 85, 200),
        [179.99, -179.99, 5, 0] * 50,
        rng.uniform(0, 360, 200),
        rng.uniform(1, 2e4, 200),
        strict=True,
    ):
        there = Geod(ellps="WGS84").fwd(lon, lat, bearing, distance)[1::-1]
        offset = offset_between((lat, lon), there)
        assert math.hypot(*offset) == pytest.approx(distance, abs=0.05)
        assert math.degrees(bearing_of(offset)) == pytest.approx(bearing, abs=1e-3)
        assert place_at((lat, lon), towards(math.radians(bearing), distance)) == pytest.approx(
            there, abs=1e-5
        )


@pytest.mark.parametrize("height", [0.5, 2, 37, 120])
def test_a_distance_comes_back_from_its_dip_up_to_the_horizon(height):
    for distance in (1, 30, 500, 3500 * height**0.5):
        assert distance_at(dip_at(distance, height), height) == pytest.approx(distance)
    assert distance_at(0.999 * horizon_dip(height), height) == distance_at(-0.1, height) == math.inf
    assert math.degrees(horizon_dip(height)) * 60 == pytest.approx(
        1.76 * height**0.5, rel=0.02
    )  # the almanac's
