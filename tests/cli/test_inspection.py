import json
import re
from pathlib import Path

from masthead.simulation.patrol import any_waterway


def test_the_demo_finds_what_was_planted_and_the_guides_go_on_from_it(masthead, tmp_path):
    assert masthead("demo").returncode == 0
    assert "P120" in (tmp_path / "masthead-demo/report/report.html").read_text("utf-8")
    findings = json.loads(masthead("report", "masthead-demo/voyages", "--json").stdout)["findings"]
    assert {each["hazard"]: each["change"] for each in findings} == {
        "person-in-water": "first-look",
        "mark-missing": "first-look",
        "mark-off-station": "first-look",
        "illegal-mooring": "still-there",
        "rubbish": "new",
        "uncharted-float": "gone",
    }
    assert "earlier demo" in masthead("demo", "--out", "masthead-demo").stderr
    guides = (Path(__file__).parents[2] / "docs/guides.md").read_text("utf-8")
    commands = re.findall(r"^    masthead (.*masthead-demo.*)", guides, re.MULTILINE)
    assert [masthead(*command.split()).returncode for command in commands] == [0] * 5


def test_a_mission_is_shown_and_exported(masthead, tmp_path):
    (tmp_path / "canal.geojson").write_text(json.dumps(any_waterway(0, 900).mission().geojson()))
    assert {"route", "channel", "Z1", "M1"} <= set(
        masthead("mission", "check", "canal.geojson").stdout.split()
    )
    export = "mission", "export", "canal.geojson", "--out", "canal.waypoints"
    assert masthead(*export).returncode == 0
    assert (tmp_path / "canal.waypoints").read_text().startswith("QGC WPL 110\n")
    assert "--replace" in masthead(*export).stderr
