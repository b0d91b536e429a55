"""What users stored opens whole in every later release. Add files here, and never change one."""

from pathlib import Path

import pytest

import masthead
from masthead import Rig, open_voyage

HERE = Path(__file__).parent


def test_a_log_of_version_1_opens_whole():
    with open_voyage(HERE / "log-1") as voyage:
        (track,), (alert,) = voyage.tracks(), voyage.alerts()
        assert (track["name"], track["mmsi"], track["has_ais"]) == ("HARLINGEN", 244000001, True)
        assert track["range_interval_m"][0] < track["range_m"] < track["range_interval_m"][1]
        assert alert["kind"] == "name-mismatch" and voyage.facts["finished"]
        assert voyage.pictures(track["track"])[0]["jpeg"].startswith(b"\xff\xd8")
        assert Rig.model_validate(voyage.facts["rig"]).cameras[0].height_m == 4
    assert masthead.inspect(HERE / "log-1").safety == "unseen"


def test_a_log_of_version_2_with_its_mission_and_verdicts():
    inspection = masthead.inspect(HERE / "log-2")
    assert [each.hazard for each in inspection.findings] == ["mark-missing", "aquaculture", "illegal-mooring"]
    assert (inspection.mission.name, inspection.patrols[0].craft) == ("Old Rhine", "Heron")
    assert inspection.findings[1].review.note == "网箱" and inspection.seen_share > 0.95


def test_a_mission_and_rules():
    mission, rules = (
        masthead.read_mission(HERE / "mission-1.geojson"),
        masthead.read_rules(HERE / "rules-1.toml"),
    )
    inspection = masthead.inspect(HERE / "log-2", mission, rules)
    assert (list(mission.zones), inspection.marks, len(inspection.stretches)) == (
        ["Z1"],
        {"M1": "missing"},
        2,
    )
    assert next(each.risk for each in inspection.findings if each.name == "M1") == 7


def test_a_rig():
    rig = masthead.read_rig(HERE / "rig-1.toml")
    bow, side = rig.cameras
    assert (bow.name, bow.intrinsics.fx, len(bow.mask), side.yaw_deg) == ("船首", 900, 1, 70)
    assert (rig.alarms.cpa_m, rig.links.target_numbers, rig.pod.hfov_deg) == (80, (60, 90), (60, 3))


@pytest.mark.parametrize("runtime", ["auto", "onnxruntime"])
def test_a_model(scene, runtime):
    detector = masthead.Detector(HERE / "model-1.onnx", min_score=1e-4, runtime=runtime)
    assert detector.card.classes == ("vessel", "浮标") and detector.card.recipe == "lookout"
    assert len(detector(scene)) > 0
