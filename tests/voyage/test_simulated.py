"""Simulated voyages through the real detector."""

import math

import numpy as np
import pytest

from masthead import Watch
from masthead.calibration.cameras import by_horizon
from masthead.errors import InputError
from masthead.geometry.earth import bearing_of, offset_between
from masthead.navigation.nmea import read_nmea
from masthead.navigation.traffic import Station
from masthead.rig.camera import Camera
from masthead.rig.file import Rig, read_rig
from masthead.simulation.voyage import Cameras, Craft, Scene, nmea_lines, write_voyage
from masthead.voyage.ais import names_disagree

RIG, SIZE = Rig(cameras=[Camera(name="bow", hfov_deg=60, height_m=4)]), (960, 540)


def sail(scene, seconds, true_rig=RIG, rate=3):
    cameras, watch = (
        Cameras(scene, true_rig, SIZE),
        Watch(RIG, read_nmea(nmea_lines(scene, seconds), None), scene.start),
    )
    return [watch.update(time, cameras(time)) for time in np.arange(seconds * rate) / rate]


def test_vessels_are_placed_named_and_matched_to_ais():
    near = Craft("trawler", 22, (-22, 85), 90, 1.0, painted="HARLINGEN", mmsi=244000001, ais_name="NOORDSTER")
    silent, far = (
        Craft("launch", 12, (45, 150), 270, 1.5),
        Craft("freighter", 160, (250, 2200), mmsi=244000002, ais_name="FAR"),
    )
    scene = Scene((near, silent, far), speed=1, roll_deg=5)
    last = sail(scene, 16)[-1]
    by_bearing = sorted(last.tracks, key=lambda track: math.sin(track.bearing))
    assert [(t.mmsi, t.name, t.has_ais) for t in by_bearing] == [
        (244000001, "HARLINGEN", True),
        (244000002, "FAR", True),
        (None, None, False),
    ]
    for track, craft in zip(by_bearing, (near, far, silent), strict=True):
        offset = scene.offset_of(craft, last.seconds)
        assert math.cos(track.bearing - bearing_of(offset)) > math.cos(
            0.005 + 0.06 * craft.length / math.hypot(*offset)
        )
        assert track.range_interval[0] < math.hypot(*offset) < track.range_interval[1]
        if craft is far:
            assert track.range is track.place is track.velocity is None
        else:
            assert math.dist(offset_between(last.pose.place, track.place), offset) < 0.2 * math.hypot(*offset)
            assert math.dist(track.velocity, craft.velocity) < 0.8
    assert "name-mismatch" in [alert.kind for alert in last.alerts]


@pytest.mark.parametrize(("abeam", "alerts"), [(20, {"closest-approach"}), (130, set())])
def test_only_a_close_approach_is_alarmed_and_in_good_time(abeam, alerts):
    moments = sail(Scene((Craft("trawler", 22, (abeam, 400), 180, 4),), seed=3), 22)  # nearest after 57 s
    assert (
        {alert.kind for moment in moments for alert in moment.alerts}
        == {a.kind for a in moments[-1].alerts}
        == alerts
    )


@pytest.mark.parametrize("far_side", ["shore", "fog"])
def test_a_shore_or_a_fog_bank_is_not_taken_for_the_horizon(far_side):
    scene = Scene(
        (Craft("launch", 12, (0, 90)),),
        speed=0,
        far_side=far_side,
        far_side_at=150,
        roll_deg=1,
        pitch_deg=0.5,
    )
    (track,) = (track for track in sail(scene, 2)[-1].tracks if abs(math.sin(track.bearing)) < 0.05)
    assert track.range_interval[0] < 89 < track.range_interval[1]


def test_a_wrong_mount_keeps_the_bearing_loses_the_range_and_says_so():
    last = sail(Scene((Craft("launch", 12, (20, 120)),), speed=0), 5, RIG.with_camera(0, pitch_deg=-6))[-1]
    (track,) = last.tracks
    assert [alert.kind for alert in last.alerts] == ["mount"] and track.range is None
    assert math.degrees(track.bearing) == pytest.approx(9.46, abs=0.5)


def test_the_horizon_calibrates_a_mount_and_a_shore_does_not(tmp_path):
    askew, scene = RIG.with_camera(0, pitch_deg=-5, roll_deg=2), Scene()
    rig = read_rig(write_voyage(scene, askew, tmp_path, 6, rate=2, size=SIZE)).with_camera(
        0, pitch_deg=0, roll_deg=0
    )
    fitted = (
        by_horizon(rig, 0, read_nmea(nmea_lines(scene, 6, 5), None), scene.start).applied_to(rig).cameras[0]
    )
    assert (fitted.pitch_deg, fitted.roll_deg) == pytest.approx((-5, 2), abs=0.15)
    with pytest.raises(InputError, match="a shore or fog will not do"):
        by_horizon(read_rig(write_voyage(Scene(far_side="shore"), RIG, tmp_path, 2, rate=2, size=SIZE)), 0)


@pytest.mark.parametrize(
    ("painted", "ais", "disagree"),
    [
        ("PRIWALL", "ZOLLBOOT PRIWALL", False),
        ("PRIWAIL", "PRIWALL", False),
        ("P120", "HMS PUNCHER", False),
        ("国平866", "GUO PING 866", False),
        ("国平866", "GUO PING 18", True),
        ("HOPE", "NOORDSTER", True),
    ],
)
def test_names_that_disagree(painted, ais, disagree):
    assert names_disagree(painted, Station(1, ais)) == disagree
