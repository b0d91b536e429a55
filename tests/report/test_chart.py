from dataclasses import replace
from string import Formatter
from typing import get_args
from xml.etree import ElementTree

import pytest
import shapely

from masthead.errors import InputError
from masthead.inspection.plane import Plane
from masthead.inspection.results import Change, Gap, MarkState
from masthead.inspection.rules import Hazard, Role
from masthead.report.chart import chart_of, chart_svg
from masthead.report.figures import Figures
from masthead.report.graticule import north_of, rules_of
from masthead.report.views import mirrored, sheets_of, view_of
from masthead.report.words import words


def test_findings_lie_at_the_planes_metres_with_y_negated(river):
    pins = {
        g.get("data-finding"): g
        for g in ElementTree.fromstring(chart_svg(river)).iterfind(".//*[@data-finding]")
    }
    placed = [finding for finding in river.findings if finding.point]
    assert len(pins) == len(placed) == 6
    for finding in placed:
        assert (
            pins[finding.id.replace("\n", " ")]
            .get("transform")
            .startswith(f"translate({finding.point.x:.1f} {-finding.point.y:.1f})")
        )


def test_without_positions_there_is_no_chart(nowhere):
    assert chart_svg(nowhere) == chart_svg(replace(nowhere, plane=Plane((0, 0)))) == ""


def test_a_lone_point_is_a_chart(nowhere, river):
    assert "data-finding" in chart_svg(replace(nowhere, plane=river.plane, findings=river.findings[:1]))


def test_sheets_run_from_left_to_right_and_hold_every_stretch(river):
    whole = view_of(chart_of(river, "en").shapes)
    sheets = sheets_of(river, whole)
    assert [stretch for run, _ in sheets for stretch in run] == list(river.stretches)
    for run, view in sheets:
        first, last = (mirrored(stretch.water, view.turn).centroid.x for stretch in (run[0], run[-1]))
        assert view.unit < whole.unit / 2 and first < last
        assert all(view.window.contains(stretch.water) for stretch in run)
        assert north_of(river.plane, view) == pytest.approx(90, abs=30)  # the river runs north


@pytest.mark.parametrize("origin", [(53.1, 5.2), (-17, 180), (78, -0.001)])
@pytest.mark.parametrize("turn", [0, 2])
def test_lines_of_latitude_and_longitude_lie_where_they_say(origin, turn):
    plane, view = Plane(origin), view_of([shapely.box(-900, -500, 900, 500)], turn=turn)
    axes = set()
    for rule in rules_of(plane, view):
        angle, side = rule.label.split("°")
        axes.add(axis := int(side in "EW"))
        true = plane.place_of(mirrored(shapely.Point(rule.at), turn))[axis]
        off = true - float(angle) * (-1 if side in "SW" else 1)
        assert (off + 180) % 360 - 180 == pytest.approx(0, abs=2e-5)
    assert axes == {0, 1}


def test_rounding_flatters_nothing():
    say = Figures("en")
    assert [say.share(0.999), say.share(0.29), say.share(None)] == ["99%", "29%", "unknown"]
    assert [say.risk(7.98), say.length(0.2), say.duration(0.2)] == ["7.9", "1 m", "1 s"]


def test_the_languages_have_the_same_keys_and_fields():
    def outline(table):
        if isinstance(table, str):
            return sorted(field for _, field, _, _ in Formatter().parse(table) if field is not None)
        return [(k, outline(v)) for k, v in (table.items() if isinstance(table, dict) else enumerate(table))]

    assert outline(words("en")) == outline(words("zh"))
    with pytest.raises(InputError, match="en, zh"):
        words("fr")


def test_every_value_has_its_words():
    kinds = {
        "hazard": Hazard,
        "action": Hazard,
        "role": Role,
        "change": Change,
        "gap": Gap,
        "mark": MarkState,
    }
    for table, kind in kinds.items():
        assert set(words("en")[table]) == set(get_args(kind.__value__))
