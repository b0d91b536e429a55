"""Which of a patrol's things are hazards."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry, Point

from masthead.inspection.marks import check_marks
from masthead.inspection.mission import Mission
from masthead.inspection.passage import Passage
from masthead.inspection.results import Evidence, Finding, Gap, MarkState
from masthead.inspection.reviews import Review, review_of
from masthead.inspection.rules import HAZARDS, ROLES_FOR, Hazard, Role, Rules
from masthead.inspection.things import VESSELS, Thing

_PERSON = (2.0, 1.3)  # metres: the most that is seen of one in the water, wide and high
_WIDEST_BUOY = 4.0  # metres, unless it is tall
_CURRENT = 2.5  # m/s: nothing drifts faster. A part of the own boat seems to
_VAGUE = 40.0  # metres of doubt, from which a place says nothing of a zone or a station
_PATCH = 10.0  # metres within which rubbish is one finding
_NEEDS: dict[Hazard, Gap] = {
    "large-ship": "channel",
    "mark-missing": "marks",
    "mark-off-station": "marks",
    "uncharted-float": "marks",
    "illegal-mooring": "zones",
}


class Survey(NamedTuple):
    """A patrol's findings, without their risk or history."""

    findings: list[Finding]
    marks: dict[str, MarkState]
    occupied: shapely.STRtree  # where anything lay but a mark on its station, whatever it was taken for
    gaps: dict[Hazard, Gap]


def _gaps(passages: Sequence[Passage], chart: Mission, rules: Rules) -> dict[Hazard, Gap]:
    roles = set.intersection(*({rules.role_of(label) for label in each.classes} for each in passages))
    drawn = {gap for gap in _NEEDS.values() if getattr(chart, gap)}
    gaps: dict[Hazard, Gap] = {}
    for hazard in HAZARDS:
        need = None if hazard == "uncharted-float" and "float" in roles else _NEEDS.get(hazard)
        if not roles & set(ROLES_FOR[hazard]):
            gaps[hazard] = "model"
        elif need and not any(len(each.views.seconds) for each in passages):
            gaps[hazard] = "positions"
        elif need and need not in drawn:
            gaps[hazard] = need
    return gaps


def survey(
    things: Sequence[Thing], passages: Sequence[Passage], seen: Geometry, chart: Mission, rules: Rules
) -> Survey:
    """`chart` is the mission in metres."""
    shapely.prepare(seen)
    roles = {thing: _role_of(thing, seen, rules) for thing in things}
    placed = [thing for thing in things if thing.lead.fix.is_placed and thing.lead.fix.doubt < _VAGUE]
    gaps = _gaps(passages, chart, rules)
    can_see_marks = gaps.get("mark-missing") != "model"
    buoys = [thing for thing in placed if roles[thing] in ("mark", "float")]
    is_placed = set(placed)
    doubtful = [
        thing
        for thing in things
        if (thing not in is_placed if roles[thing] in ("mark", "float") else _is_buoy_like(thing))
    ]
    disowned = {buoy for buoy in buoys if _is_no_mark(review_of(each.evidence for each in buoy.traces))}
    stations = check_marks(
        chart.marks, buoys, disowned, doubtful, seen if can_see_marks else Point(), rules.limits
    )

    findings, charted = [], {station.buoy for station in stations}
    for mark, state, buoy in stations:
        if buoy and state == "off-station":
            found = _finding("mark-off-station", buoy)
            findings.append(replace(found, name=mark.name, off_station_m=mark.point.distance(found.point)))
        elif state == "missing":
            evidence = tuple(_views_of(mark.name, mark.point, passages))
            findings.append(Finding("", "mark-missing", evidence, (), mark.point, name=mark.name))
    zones = shapely.union_all(list(chart.zones.values()))
    shapely.prepare([zones, chart.channel])
    for thing in (thing for thing in things if thing not in charted):
        hazards = _hazards(thing, roles[thing], thing in is_placed, chart, zones, rules)
        if hazard := next(hazards, None):
            findings.append(_finding(hazard, thing))
    states = {station.mark.name: station.state for station in stations}
    for found in findings:  # the inspector knows better
        if found.hazard.startswith("mark") and (review := review_of(found.evidence)) and review.dismisses:
            states[found.name or ""] = "on-station"
    kept = {station.buoy for station in stations if station.state == "on-station"}
    points = [Point(t.lead.fix.point) for t in placed if t not in kept and not t.lead.fix.velocity.any()]
    return Survey(_in_patches(findings), states, shapely.STRtree(points), gaps)


def _is_no_mark(review: Review | None) -> bool:
    return bool(review and (review.verdict == "nothing" or review.hazard not in (None, "mark-off-station")))


def _is_buoy_like(thing: Thing) -> bool:
    width, height = thing.size
    return width < 4 and height > max(1, 0.8 * width)


def _role_of(thing: Thing, seen: Geometry, rules: Rules) -> Role | None:
    """The model's class, unless its size or its speed rules that out."""
    (width, height), fix, role = thing.size, thing.lead.fix, rules.role_of(thing.label)
    if thing.raised_alarm and not (width > _PERSON[0] or height > _PERSON[1]):
        return "person"  # though it was called something else for longer
    if role == "person":
        # Only for the class `person` does a voyage tell the water from a deck or a bank.
        is_wet = thing.raised_alarm or (thing.is_small and shapely.contains_xy(seen, *fix.point))
        return role if is_wet or thing.label != "person" else None
    if role == "mark" and width > max(_WIDEST_BUOY, 0.75 * height):
        return "vessel"
    if thing.is_small and (role in VESSELS or (role == "mark" and height < width / 2)):
        return "rubbish" if "rubbish" in map(rules.role_of, thing.lead.passage.classes) else None
    return role if role in VESSELS or math.hypot(*fix.velocity) < _CURRENT else None


def _hazards(
    thing: Thing, role: Role | None, is_placed: bool, chart: Mission, zones: Geometry, rules: Rules
) -> Iterator[Hazard]:
    """The gravest first."""
    fix = thing.lead.fix
    # Where near things are placed, one that is not lies beyond the water that was seen, or ashore.
    is_near = is_placed or np.isnan(thing.lead.sights["x"]).any() or not len(thing.lead.passage.views.seconds)
    if role == "person":
        yield "person-in-water"
    if role in VESSELS and is_placed and fix.is_ranged:
        # A wide hull is placed a little too near.
        if chart.channel and chart.channel.contains(Point(fix.point).buffer(min(thing.size[0] / 4, 5), 2)):
            length = thing.length
            if length >= rules.limits.large_ship_m if length else role == "ship":
                yield "large-ship"
        if thing.is_still and shapely.contains_xy(zones, *fix.point):
            yield "illegal-mooring"
    if (role == "float" and is_near) or (
        role == "mark" and is_placed and chart.marks and not thing.identity[1]
    ):
        yield "uncharted-float"
    if role in ("aquaculture", "rubbish") and is_near:
        yield role


def _finding(hazard: Hazard, thing: Thing) -> Finding:
    fix, best, (name, mmsi, _) = thing.lead.fix, thing.lead.best, thing.identity
    is_vessel = hazard in ("large-ship", "illegal-mooring")
    return Finding(
        "",
        hazard,
        tuple(trace.evidence for trace in thing.traces),
        (),
        Point(fix.point) if fix.is_placed else None,
        doubt_m=fix.doubt if fix.is_placed else None,
        seen_from=None if math.isnan(best["x"]) else (best["x"], best["y"]),
        label=thing.label,
        name=name if is_vessel else None,
        mmsi=mmsi,
        length_m=thing.length if hazard == "large-ship" else thing.identity[2],
    )


def _views_of(name: str, station: Point, passages: Sequence[Passage]) -> Iterator[Evidence]:
    for passage in sorted(passages, key=lambda passage: passage.seen.distance(station)):
        if passage.seen.intersects(station):
            views, row = passage.views, passage.views.best_of(station)
            yield passage.evidence(f"mark:{name}", None, views.cameras[row], float(views.seconds[row]))


def _in_patches(findings: list[Finding]) -> list[Finding]:
    """Each piece of rubbish or gear joins the best seen one beside it."""
    kept: dict[int, Finding] = {}
    tree = shapely.STRtree([each.point for each in findings])
    for number, found in enumerate(findings):
        is_piece = found.point and found.hazard in ("rubbish", "aquaculture")
        near = sorted(tree.query(found.point, "dwithin", _PATCH)) if is_piece and found.point else []
        first = next((n for n in near if n in kept and kept[n].hazard == found.hazard), None)
        if first is None:
            kept[number] = found
        else:
            kept[first] = replace(kept[first], evidence=kept[first].evidence + found.evidence)
    return list(kept.values())
