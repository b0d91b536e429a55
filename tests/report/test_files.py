import csv
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
import shapely
from shapely.geometry import shape

from masthead.errors import InputError
from masthead.inspection.plane import Plane
from masthead.report.exports import coverage_geojson, findings_csv, records_of
from masthead.report.files import write_report

NAMES = ["report.html", "findings.csv", "findings.geojson", "coverage.geojson"]


@pytest.fixture(scope="module")
def folder(river, tmp_path_factory):
    return write_report(river, tmp_path_factory.mktemp("report"), "zh").parent


def features(path):
    return json.loads(path.read_text("utf-8"))["features"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_table_keeps_text_as_text_and_numbers_as_numbers(folder, awkward):
    assert (folder / "findings.csv").read_bytes().startswith(b"\xef\xbb\xbfnumber,")
    with (folder / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["number"] for row in rows] == list("1234567")
    assert rows[0]["title"] == "人员落水"
    assert rows[1]["name"] == rows[1]["note"] == f"'{awkward}"
    assert float(rows[1]["lat"]) < -33 and rows[3]["lat"] == ""


@pytest.mark.parametrize("name", ["=A1", "+A1", "-1", "@A1", "  =A1", "\t1", "\uff1dA1"])
def test_no_name_is_a_formula(river, name):
    named = replace(river, findings=(replace(river.findings[0], name=name),))
    assert f",'{name}," in findings_csv(records_of(named))


def test_findings_are_longitude_first_or_have_no_geometry(folder, awkward):
    found = features(folder / "findings.geojson")
    assert found[0]["geometry"]["coordinates"] == pytest.approx([-70.6, -33.5], abs=0.01)
    assert found[1]["properties"]["name"] == awkward
    assert found[3]["geometry"] is None


def test_coverage_is_wound_anticlockwise(folder):
    areas = features(folder / "coverage.geojson")
    assert [area["properties"]["kind"] for area in areas] == ["stretch"] * 6 + ["seen"] * 2
    assert areas[4]["properties"]["safety"] == "unseen"
    assert all(shape(area["geometry"]).is_valid and shape(area["geometry"]).exterior.is_ccw for area in areas)


def test_coverage_is_split_at_the_antimeridian(river):
    seen = json.loads(coverage_geojson(replace(river, plane=Plane((-17, 180)))))["features"][-1]
    parts = shapely.get_parts(shape(seen["geometry"]))
    assert len(parts) > 1 and all(part.bounds[2] - part.bounds[0] < 0.01 for part in parts)


def test_no_file_tells_where_the_voyages_lie(folder, voyages):
    assert not any(voyages[0].parent.name.encode() in content for content in contents(folder).values())


def test_no_findings_and_no_positions_still_give_every_file(nowhere, folder, tmp_path):
    write_report(nowhere, tmp_path)
    [columns] = (tmp_path / "findings.csv").read_bytes().splitlines()
    assert columns == (folder / "findings.csv").read_bytes().splitlines()[0]
    assert features(tmp_path / "findings.geojson") == []
    assert [area["geometry"] for area in features(tmp_path / "coverage.geojson")] == [None]


def test_it_replaces_its_own_report(nowhere, tmp_path):
    for language in ("en", "zh", "zh"):
        page = write_report(nowhere, tmp_path, language)
    assert "航道巡查报告" in page.read_text("utf-8")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("was_its_own", [False, True])
def test_it_leaves_a_file_that_it_did_not_write(nowhere, tmp_path, name, was_its_own):
    if was_its_own:
        write_report(nowhere, tmp_path)
    (tmp_path / name).write_text("the inspector's own")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name):
        write_report(nowhere, tmp_path, "zh")
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_earlier_report(nowhere, river, tmp_path, monkeypatch):
    def write_bytes(path, content, write=Path.write_bytes):
        if path.suffix == ".geojson":
            raise OSError(28, "No space left on device")
        write(path, content)

    write_report(nowhere, tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(OSError, match="No space"):
        write_report(river, tmp_path)
    assert contents(tmp_path) == before


def test_a_report_stopped_between_two_files_can_be_replaced(nowhere, river, tmp_path, monkeypatch):
    def refusing_the_table(source, target, rename=os.replace):
        if str(target).endswith(".csv"):
            raise PermissionError(13, "It is open in a spreadsheet")
        rename(source, target)

    write_report(nowhere, tmp_path)
    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(os, "replace", refusing_the_table)
        write_report(river, tmp_path)
    write_report(nowhere, tmp_path)
