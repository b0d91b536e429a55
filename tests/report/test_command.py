import json
import shutil

import typer
from typer.testing import CliRunner

from masthead.cli.report import report
from masthead.simulation.patrol import any_waterway
from masthead.simulation.patrol.sketch import sketch


def run(*arguments):
    (app := typer.Typer()).command()(report)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_the_report_goes_in_the_newest_voyage(voyages, tmp_path):
    old, new = (shutil.copytree(voyage, tmp_path / voyage.name) for voyage in voyages)
    said = run(new, old)
    assert said.endswith(f"Report: {new / 'report' / 'report.html'}\n")
    assert "Safety level: " in said and "Not checked: aquaculture gear" in said
    assert (new / "report" / "report.html").exists() and not (old / "report").exists()


def test_json_with_a_mission_and_rules(voyages, tmp_path):
    mission, rules = tmp_path / "Elsewhere.geojson", tmp_path / "rules.toml"
    mission.write_text('{"type": "Point", "coordinates": [5.21, 53.1]}')
    rules.write_text("levels = { medium = 1, high = 1, critical = 1 }")
    options = ["--out", tmp_path, "--mission", mission, "--rules", rules, "--language", "zh", "--json"]
    said = json.loads(run(*voyages, *options))
    assert {finding["level"] for finding in said["findings"]} == {"critical"}
    assert said["not_checked"]["illegal-mooring"] == "zones"
    assert "航道巡查报告\uff1aElsewhere" in (tmp_path / "report.html").read_text("utf-8")


def test_a_voyage_cut_short_and_without_positions(tmp_path):
    waterway = any_waterway(0, 500)
    said = run(sketch(waterway, waterway.scene(), tmp_path, seconds=60, is_placed=False))
    assert "cut short" in said and "Water seen: 0%" in said and "level: Low" not in said
