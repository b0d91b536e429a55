import numpy as np
import pytest

from masthead import InputError
from masthead.calibration.mount import fit_to_sightings
from masthead.calibration.sightings import read_sightings
from masthead.geometry.camera import Lens, View, rig_from_camera


def test_a_mount_is_found_from_any_stated_yaw_with_a_third_of_outliers():
    rng, lens, angles = np.random.default_rng(0), Lens.spanning(0.6, 1920, 1080), np.radians([-179, -3, 2])
    pixels = rng.uniform([0, 500], [1920, 700], (30, 2))
    rays = View(lens, rig_from_camera(*angles)).rays(pixels + rng.normal(0, 8, pixels.shape))
    pixels[:10, 0] = (pixels[:10, 0] + 700) % 1920
    fit = fit_to_sightings(View(lens, np.eye(3)), pixels, rays)
    assert np.degrees(np.exp(1j * np.subtract(fit.angles, angles)).imag) == pytest.approx(0, abs=0.3)
    assert fit.is_outlier.tolist() == [True] * 10 + [False] * 20


@pytest.mark.parametrize(
    "text",
    ["lat,lon,x,y\n53.5,5,10,20\n", "\ufeffShips\r\n\r\nY; X ;Latitude;Longitude\r\n20;10;53,5;5\r\n;;;\r\n"],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, newline="")
    assert [(each.lat, each.lon, each.x, each.y) for each in read_sightings(tmp_path / "a.csv")] == [
        (53.5, 5, 10, 20)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n", "no header"),
        ('lat,lon,x,y\n53.5,5,"1,050",2', "no separator"),
        ("lat,lon,x,y\n95,5,1,2", "line 2.lat"),
        ("lat,lon,x,y\n53,5,5,1,2", "more cells"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_sightings(tmp_path / "a.csv")
