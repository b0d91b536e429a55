"""An inspection as SVG, for static/chart.css to style and static/chart.js to bring to life."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry, Point
from shapely.ops import nearest_points

from masthead.inspection.mission import Mission
from masthead.inspection.plane import Plane
from masthead.inspection.results import Finding, Inspection
from masthead.inspection.rules import LEVELS
from masthead.report.figures import Figures, round_step
from masthead.report.graticule import north_of, rules_of
from masthead.report.markup import render
from masthead.report.paths import path_of, paths_of
from masthead.report.views import WIDTH, View, mirrored, view_of
from masthead.report.words import words

_SMOOTH_M = 0.25


class Pin(NamedTuple):
    """What keeps its size on the screen."""

    point: Point
    kind: str  # finding, stretch, mark or area
    state: str
    label: str
    avoid: Point | None = None  # its label goes best on the other side
    finding: Finding | None = None


def chart_svg(inspection: Inspection, language: str = "en") -> str:
    """User units are the plane's metres with y negated. Empty where nothing has a position.

    A finding has `data-finding`, and is numbered by its place in `inspection.findings`, from 1.
    """
    chart = chart_of(inspection, language)
    return chart.svg() if chart else ""


def legend_html(language: str = "en") -> str:
    return render("legend.html", language, {})


def chart_of(inspection: Inspection, language: str) -> Chart | None:
    chart = Chart(inspection, inspection.plane, language) if inspection.plane else None
    return chart if chart and chart.shapes else None


class Chart:
    def __init__(self, inspection: Inspection, plane: Plane, language: str) -> None:
        self._plane, self._language = plane, language
        mission = inspection.mission and inspection.mission.on(plane)
        layers = _layers(inspection, mission)
        self._layers = [(kind, shapely.simplify(shape, _SMOOTH_M)) for kind, shape in layers if shape]
        self._pins = list(_pins(inspection, mission, language))
        self.shapes = [*(shape for _, shape in self._layers), *(pin.point for pin in self._pins)]
        self._tree = shapely.STRtree(self.shapes)

    def svg(self, sheet: View | None = None, name: str = "chart") -> str:
        """The whole, or one sheet of it. `name` tells the charts of one page apart."""
        view = sheet or view_of(self.shapes)
        window = view.window.buffer(10 * view.unit).bounds
        layers, pins = defaultdict(list), []
        for index in sorted(self._tree.query(view.window)):
            if index < len(self._layers):
                kind, shape = self._layers[index]
                shape = shapely.clip_by_rect(shape, *window) if sheet else shape
                layers[kind].append(mirrored(shape, view.turn))
            else:
                pins.append(self._pins[index - len(self._layers)])
        places, sides = (
            shapely.get_coordinates(mirrored(shapely.MultiPoint(points), view.turn))
            for points in ([pin.point for pin in pins], [pin.avoid or pin.point for pin in pins])
        )
        angles = np.degrees(np.arctan2(*(places - sides).T[::-1])).round()
        bar_m = round_step(view.unit * WIDTH / 5)
        values = {
            "name": name,
            "view": view,
            "width": WIDTH,
            "is_sheet": bool(sheet),
            "layers": [(kind, path) for kind, shapes in layers.items() for path in paths_of(shapes)],
            "pins": list(zip(pins, places.round(1).tolist(), angles.tolist(), strict=True))[::-1],
            "rules": [(path_of(rule.line), rule) for rule in rules_of(self._plane, view)],
            "north": north_of(self._plane, view),
            "bar": (bar_m / view.unit, Figures(self._language).length(bar_m)),
        }
        return render("chart.svg", self._language, values)


def _layers(inspection: Inspection, mission: Mission | None) -> Iterator[tuple[str, Geometry | None]]:
    """From the bottom up, with their classes."""
    latest = inspection.patrols[-1]
    zones = list(mission.zones.values()) if mission else []
    waters = [stretch.water for stretch in inspection.stretches]
    yield "seen", latest.seen
    for safety in ("unseen", *LEVELS):  # so that from afar the worst is what shows
        yield from (
            (f"border {safety}", each.water) for each in inspection.stretches if each.safety == safety
        )
    yield from (("water", water) for water in waters)
    yield "hatch", shapely.union_all([*waters, *zones]).difference(latest.seen)
    yield from (("zone", zone) for zone in zones)
    if mission:
        yield "channel", mission.channel and shapely.boundary(mission.channel)
        yield "route", mission.route
    yield "path", latest.path


def _pins(inspection: Inspection, mission: Mission | None, language: str) -> Iterator[Pin]:
    """The most important first."""
    said = words(language)
    for number, finding in enumerate(inspection.findings, 1):
        if finding.point:
            state = finding.level if finding.is_open else "closed"
            yield Pin(finding.point, "finding", state, str(number), finding=finding)
    for stretch in inspection.stretches:
        if stretch.water:
            inside = shapely.point_on_surface(stretch.water)
            edge = nearest_points(shapely.boundary(stretch.water), inside)[0]
            label = f"{said['chart']['stretch'].format(stretch.number)} {said['level'][stretch.safety]}"
            yield Pin(edge, "stretch", stretch.safety, label, inside)
    if not mission:
        return
    route = mission.route

    def ashore(shape: Geometry, kind: str, state: str, label: str) -> Pin:
        point = shapely.point_on_surface(shape)
        return Pin(point, kind, state, label, nearest_points(route, point)[0] if route else None)

    for mark in mission.marks:
        station = inspection.marks.get(mark.name, "unseen")
        label = _short(mark.name) + ("" if station == "on-station" else f" {said['mark'][station]}")
        yield ashore(mark.point, "mark", station, label)
    yield from (ashore(zone, "area", "", _short(name)) for name, zone in mission.zones.items())


def _short(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:23]}…"
