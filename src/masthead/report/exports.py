"""An inspection for other programs: GeoJSON (RFC 7946) and CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import shapely
from shapely import Geometry, Point

from masthead.inspection.results import Evidence, Finding, Inspection
from masthead.report.words import words
from masthead.scene.voyage import iso_time

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")  # full-width signs too
_BLANK = Finding("", "rubbish", (Evidence(Path(), "", None, "", 0, None),), ())
_GRID_DEG = 1e-7


def records_of(inspection: Inspection, language: str = "en") -> list[dict[str, Any]]:
    """Numbered and named as in the page."""
    return [_record(number, finding, language) for number, finding in enumerate(inspection.findings, 1)]


def findings_csv(records: list[dict[str, Any]]) -> str:
    """With the byte-order mark by which Excel knows UTF-8. Text that it would run follows an apostrophe."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(_record(0, _BLANK, "en"))
    for record in records:
        table.writerow(f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in record.values())
    return "\ufeff" + text.getvalue()


def findings_geojson(records: list[dict[str, Any]]) -> str:
    return _collection((None if r["lat"] is None else Point(r["lon"], r["lat"]), r) for r in records)


def coverage_geojson(inspection: Inspection) -> str:
    """Each stretch, and the water that each patrol saw."""

    def area(shape: Geometry) -> Geometry | None:
        if not (inspection.plane and shape):
            return None
        valid = shapely.make_valid(
            inspection.plane.lon_lat_of(shape), method="structure", keep_collapsed=False
        )
        return shapely.orient_polygons(shapely.set_precision(valid, _GRID_DEG))

    rows: list[tuple[Geometry | None, dict[str, Any]]] = []
    for stretch in inspection.stretches:
        properties = {
            "kind": "stretch",
            "stretch": stretch.number,
            "from_m": round(stretch.from_m),
            "to_m": round(stretch.to_m),
            "seen_share": round(stretch.seen_share, 4),
            "risk": stretch.risk and round(stretch.risk, 2),
            "safety": stretch.safety,
        }
        rows.append((area(stretch.water), properties))
    for patrol in inspection.patrols:
        properties = {
            "kind": "seen",
            "patrol": patrol.number,
            "craft": patrol.craft,
            "began": None if patrol.began is None else iso_time(patrol.began),
            "seconds": round(patrol.seconds, 1),
            "blind_seconds": round(patrol.blind_seconds, 1),
            "whole": patrol.is_whole,
            "not_checked": patrol.gaps,
        }
        rows.append((area(patrol.seen), properties))
    return _collection(rows)


def _record(number: int, finding: Finding, language: str) -> dict[str, Any]:
    return {"number": number, "title": words(language)["hazard"][finding.hazard]} | finding.record()


def _collection(rows: Iterable[tuple[Geometry | None, dict[str, Any]]]) -> str:
    features = [
        {
            "type": "Feature",
            "geometry": json.loads(shapely.to_geojson(shape)) if shape else None,
            "properties": properties,
        }
        for shape, properties in rows
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False) + "\n"
