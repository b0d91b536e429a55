"""On logs that were written from the truth. benchmarks/hazards.py goes through the detector."""

import math
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

import masthead
from masthead import InputError, inspect
from masthead.geometry.earth import offset_between
from masthead.inspection.labels import export_labels
from masthead.inspection.pictures import pictures_of
from masthead.inspection.reviews import Review, write_review
from masthead.inspection.rules import Rules
from masthead.simulation.patrol import Waterway, any_waterway
from masthead.simulation.patrol.sketch import sketch
from masthead.simulation.patrol.waterway import PLANTED


def canal(*plants, **options):
    waterway = Waterway(**options)
    for plant in plants:
        waterway.extend(*([plant] if isinstance(plant, str) else plant))
    return waterway


def sailed(waterway, folder, patrol=0, is_homeward=False, **options):
    return sketch(waterway, waterway.scene(patrol, is_homeward), folder / f"{patrol}{is_homeward}", **options)


def edit(voyage, *statements):
    with closing(sqlite3.connect(voyage / "voyage.sqlite")) as log, log:
        for statement in statements:
            log.execute(statement)


def hazards(inspection):
    return sorted(each.hazard for each in inspection.findings if each.is_open)


@pytest.mark.parametrize("seed", range(3))
def test_each_hazard_is_one_finding_though_passed_twice(tmp_path, seed):
    waterway = any_waterway(seed, 1000)
    inspection = inspect([sailed(waterway, tmp_path, is_homeward=way) for way in (True, False)])
    plants = [plant for plant in waterway.plants if plant.what in PLANTED]
    assert hazards(inspection) == sorted(plant.what for plant in plants)
    assert len(inspection.patrols) == 1 and {each.change for each in inspection.findings} == {None}
    assert [each.risk for each in inspection.findings] == sorted(f.risk for f in inspection.findings)[::-1]
    for found in (each for each in inspection.findings if each.doubt_m and each.hazard != "large-ship"):
        at = offset_between(waterway.origin, found.place)
        assert min(math.dist(at, waterway.offset_of(plant.at)) for plant in plants) < found.doubt_m


def test_across_the_antimeridian(tmp_path):
    inspection = inspect(sailed(canal("rubbish", "mark", "mark-missing", origin=(-16.8, 179.999)), tmp_path))
    assert hazards(inspection) == ["mark-missing", "rubbish"] and inspection.seen_share > 0.9
    assert sorted(round(each.place[1]) for each in inspection.findings) == [-180, 180]


def test_what_was_not_seen_is_neither_clear_nor_missing(tmp_path):
    waterway = canal(*["mark"] * 7, "mark-missing")
    rules = Rules.model_validate({"limits": {"stretch_m": 100}})
    inspection = inspect(sailed(waterway, tmp_path, seconds=55), rules=rules)
    assert not inspection.findings and inspection.marks["M8"] == "unseen"
    assert [each.safety for each in inspection.stretches] == ["low", "low", "unseen", "unseen"]
    assert inspection.safety == "unseen" and not inspection.patrols[0].is_whole


def test_a_virtual_mark_is_never_missing(tmp_path):
    mission = (waterway := canal("mark-missing")).mission()
    virtual = replace(mission, marks=(mission.marks[0]._replace(is_virtual=True),))
    inspection = inspect(sailed(waterway, tmp_path), virtual)
    assert (inspection.marks, inspection.findings, inspection.safety) == ({"M1": "virtual"}, (), "low")


def test_change(tmp_path):
    waterway = canal(
        ("rubbish", [0]),
        ("illegal-mooring", [0, 1]),
        ("uncharted-float", [1]),
        *["mark"] * 4,
        ("person-in-water", [1]),
    )
    first, second = sailed(waterway, tmp_path, 0, seconds=55), sailed(waterway, tmp_path, 1)
    before, after = inspect(first), inspect(tmp_path)
    assert {each.hazard: each.change for each in after.findings} == {
        "rubbish": "gone",
        "illegal-mooring": "still-there",
        "uncharted-float": "new",
        "person-in-water": "first-look",
    }
    moored = [next(f for f in each.findings if f.hazard == "illegal-mooring") for each in (before, after)]
    assert moored[0].id == moored[1].id and moored[1].frequency == moored[0].frequency + 1
    assert moored[1].evidence[0].voyage == second

    sailed(waterway, tmp_path, 2, seconds=40)
    changes = {each.hazard: each.change for each in inspect(tmp_path).findings}
    assert (changes["person-in-water"], changes["illegal-mooring"]) == ("unchecked", "gone")


def test_without_positions(tmp_path):
    waterway = canal("rubbish", "mark-missing", "person-in-water", "illegal-mooring")
    inspection = inspect(sailed(waterway, tmp_path, is_placed=False))
    assert hazards(inspection) == ["person-in-water", "rubbish"]
    assert inspection.seen_share == 0 and inspection.patrols[0].gaps["illegal-mooring"] == "positions"
    assert inspection.safety == "critical" and not any(each.place for each in inspection.findings)


def test_a_track_that_breaks_is_still_one_finding(tmp_path):
    for is_placed in (True, False):
        voyage = sailed(canal("mark", "rubbish"), tmp_path / str(is_placed), is_placed=is_placed)
        edit(voyage, "UPDATE sightings SET track = 9 WHERE track = 2 AND frame > 20")
        (found,) = inspect(voyage).findings
        assert {each.track for each in found.evidence} == {2, 9}


def test_bearings_alone_place_what_is_passed(tmp_path):
    voyage = sailed(waterway := canal("mark", "uncharted-float"), tmp_path)
    edit(voyage, "UPDATE sightings SET range_m = NULL, range_interval_m = NULL, least_range_m = 5")
    (found,) = inspect(voyage).findings
    assert (
        math.dist(offset_between(waterway.origin, found.place), waterway.offset_of(waterway.plants[1].at)) < 5
    )


def test_another_models_classes(tmp_path):
    voyage = sailed(canal("rubbish", "mark-missing", "uncharted-float"), tmp_path)
    edit(
        voyage,
        """UPDATE voyage SET value = '["Ball", "网", "tree"]' WHERE key = 'classes'""",
        "UPDATE sightings SET label = iif(label = 'buoy', 'tree', '网')",
    )
    blind = inspect(voyage)
    assert not blind.findings and blind.marks == {"M1": "unseen"}
    assert Counter(blind.patrols[0].gaps.values()) == {"model": 7}
    assert hazards(inspect(voyage, rules=Rules.model_validate({"classes": {"aquaculture": "网"}}))) == [
        "aquaculture"
    ]


def test_verdicts_reach_the_findings_and_the_labels(tmp_path):
    waterway = canal("person-in-water", "rubbish", "illegal-mooring", "uncharted-float", "mark")
    voyage = sailed(waterway, tmp_path / "voyages")
    with pytest.raises(InputError, match="no finding"):
        export_labels([voyage], tmp_path / "labels")
    found = {each.hazard: each for each in inspect(voyage).findings}
    write_review(found["person-in-water"].evidence, Review(verdict="nothing"))
    write_review(found["rubbish"].evidence, Review(verdict="corrected", hazard="aquaculture", note="a net"))
    write_review(found["illegal-mooring"].evidence, Review(verdict="dismissed"))
    write_review(found["uncharted-float"].evidence, Review(verdict="confirmed"))
    assert hazards(inspection := inspect(voyage)) == ["aquaculture", "uncharted-float"]
    assert inspection.safety == "medium"

    count = export_labels([voyage], tmp_path / "labels")
    dataset = masthead.read_dataset(next((tmp_path / "labels").rglob("*.json")))
    boxed = [[dataset.classes[n] for n in each.class_ids[~each.crowd]] for each in dataset.pictures]
    assert len(boxed) == count == 9 and sorted(boxed) == [[]] * 3 + [["aquaculture"]] * 3 + [["buoy"]] * 3

    write_review(found["person-in-water"].evidence, None)
    assert inspect(voyage).safety == "critical"


def test_what_is_taken_for_something_else_is_not_gone(tmp_path):
    sailed(waterway := canal("mark", "person-in-water"), tmp_path)
    edit(
        sailed(waterway, tmp_path, 1),
        "UPDATE sightings SET label = 'vessel' WHERE track = 2",
        "DELETE FROM alerts",
    )
    changes = {each.hazard: each.change for each in inspect(tmp_path).findings}
    assert changes["person-in-water"] == "unchecked" and "rubbish" in changes


def test_verdicts_reach_the_marks(tmp_path):
    voyage = sailed(canal("mark-missing", "mark", "mark", "mark", "mark-off-station"), tmp_path)
    missing, adrift = inspect(voyage).findings
    write_review(missing.evidence, Review(verdict="dismissed"))
    write_review(adrift.evidence, Review(verdict="corrected", hazard="uncharted-float"))
    inspection = inspect(voyage)
    assert (inspection.marks["M1"], inspection.marks["M5"]) == ("on-station", "missing")
    opened = [(each.hazard, each.name) for each in inspection.findings if each.is_open]
    assert opened == [("mark-missing", "M5"), ("uncharted-float", None)]


def test_two_craft_share_a_patrol_and_a_far_mission_is_refused(tmp_path):
    sailed(waterway := canal("rubbish"), tmp_path)
    edit(
        sailed(waterway, tmp_path, is_homeward=True),
        """UPDATE voyage SET value = '"Egret"' WHERE key = 'craft' """,
    )
    assert [each.craft for each in inspect(tmp_path).patrols] == ["Heron, Egret"]
    with pytest.raises(InputError, match="latitude before longitude"):
        inspect(tmp_path, canal("mark", origin=(5.2, 53.1)).mission())


def test_what_is_found_again_is_judged_again(tmp_path):
    waterway = canal("person-in-water")
    write_review(inspect(sailed(waterway, tmp_path)).findings[0].evidence, Review(verdict="nothing"))
    sailed(waterway, tmp_path, 1)
    (found,) = inspect(tmp_path).findings
    assert found.is_open and found.change == "new"


def test_pictures(tmp_path):
    findings = inspect(sailed(canal("rubbish", "mark-missing"), tmp_path)).findings
    missing, rubbish = pictures_of(each.evidence[0] for each in findings)
    assert missing is None and max(cv2.imdecode(np.frombuffer(rubbish, np.uint8), 1).shape) == 240


def test_two_waterways_are_not_mixed(tmp_path):
    voyages = [sailed(canal("rubbish", name=name), tmp_path / name) for name in ("Rhine", "Meuse")]
    with pytest.raises(InputError, match="different missions"):
        inspect(voyages)
    with pytest.raises(InputError, match="not a voyage"):
        inspect(tmp_path / "none")
