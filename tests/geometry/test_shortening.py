import numpy as np
import shapely

from masthead.geometry.rotated import shortened_to


def test_a_keel_is_cut_to_the_picture_as_shapely_cuts_it():
    rng = np.random.default_rng(0)
    ships = rng.uniform([-40, -40, 5, 2, -4], [140, 100, 150, 5, 4], (300, 5))
    ships[::5, 4] = 0
    for (x, y, length, _, angle), cut in zip(ships, shortened_to(ships, 100, 60), strict=True):
        half = length / 2 * np.array([np.cos(angle), np.sin(angle)])
        inside = shapely.LineString(np.add([x, y], [-half, half])).intersection(shapely.box(0, 0, 100, 60))
        assert abs(cut[2] - inside.length) < 1e-3
        assert inside.is_empty or inside.centroid.distance(shapely.Point(cut[:2])) < 1e-3
