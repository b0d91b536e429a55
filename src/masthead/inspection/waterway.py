"""From the voyages on one waterway to its inspection."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import shapely
from pyproj import Geod
from shapely import Geometry, LineString, Point

from masthead.errors import InputError
from masthead.inspection.hazards import Survey, survey
from masthead.inspection.history import followed
from masthead.inspection.mission import Mission, mission_of
from masthead.inspection.passage import Heading, read_heading, read_passage
from masthead.inspection.plane import Plane
from masthead.inspection.results import Finding, Inspection, Patrol, Safety, Stretch
from masthead.inspection.rules import HAZARDS, Rules, read_rules
from masthead.inspection.stretches import Reach, cut
from masthead.inspection.things import things_of
from masthead.voyage.log import FILE

_SAME_PATROL = 3600  # seconds between two voyages
_ELSEWHERE_KM, _BESIDE_M = 200, 500  # from a mission to a voyage, and from a stretch to its findings


def find_voyages(paths: Iterable[str | Path]) -> list[Path]:
    """Each path is a voyage, or a folder of them."""
    voyages: dict[Path, Path] = {}
    for path in map(Path, paths):
        logs = [path] if path.name == FILE else [*path.glob(FILE)] or sorted(path.glob(f"*/{FILE}"))
        if not logs:
            raise InputError(f"{path}: not a voyage, nor a folder of voyages; `masthead run` makes one")
        voyages |= {log.resolve(): log.absolute().parent for log in logs}
    return list(voyages.values())


def inspect(
    voyages: str | Path | Iterable[str | Path], mission: Mission | None = None, rules: Rules | None = None
) -> Inspection:
    """Without a `mission`, it takes the one that the latest voyage was run with."""
    folders = find_voyages([voyages] if isinstance(voyages, str | Path) else voyages)
    if not (headings := sorted(map(read_heading, folders), key=lambda heading: heading.began or -math.inf)):
        raise InputError("no voyage was given")
    mission, rules = mission or _stored_mission(headings), rules or read_rules()
    if mission:
        _refuse_elsewhere(headings, mission)
    origin = mission.origin if mission else next(filter(None, (each.place for each in headings)), None)
    plane = Plane(origin) if origin else None
    chart = mission.on(plane) if mission and plane else Mission("", None, None, {}, ())
    outings = enumerate(_outings(headings), 1)
    patrols, surveys = zip(*(_surveyed(n, each, plane, chart, rules) for n, each in outings), strict=True)

    reaches, seen = _reaches(chart, patrols, rules), patrols[-1].seen
    tree = shapely.STRtree([reach.water for reach in reaches])
    findings = [_assessed(each, plane, chart, tree, rules) for each in followed(patrols, surveys)]
    findings.sort(
        key=lambda each: (
            not each.is_open,
            -each.risk,
            HAZARDS.index(each.hazard),
            each.stretch or 0,
            each.evidence[0].seconds,
        )
    )
    stretches = []
    for number, (from_m, to_m, water) in enumerate(reaches, 1):
        share = _share(water, seen)
        stretches.append(
            Stretch(number, from_m, to_m, water, share, *_safety(findings, number, share, rules))
        )
    areas = [each.water.area for each in stretches]
    unplaced, _ = _safety(findings, None, 1, rules)
    risk = max(filter(None, [unplaced, *(each.risk for each in stretches)]), default=None)
    return Inspection(
        plane,
        mission,
        rules,
        patrols,
        tuple(findings),
        tuple(stretches),
        surveys[-1].marks,
        {name: _share(zone, seen) for name, zone in chart.zones.items()},
        math.sumprod(areas, [each.seen_share for each in stretches]) / sum(areas) if areas else None,
        risk,
        _level(risk, min((each.seen_share for each in stretches), default=0), rules),
    )


def _stored_mission(headings: Sequence[Heading]) -> Mission | None:
    stored = {each.facts["mission"]["name"]: each for each in headings if each.facts.get("mission")}
    if len(stored) > 1:
        names = " and ".join(map(repr, list(stored)[:2]))
        raise InputError(
            f"these voyages are of different missions, {names}; if it is one waterway, give --mission"
        )
    return next((mission_of(each.facts["mission"], each.folder) for each in stored.values()), None)


def _outings(headings: Sequence[Heading]) -> list[list[Heading]]:
    """The voyages of each patrol."""
    outings: list[list[Heading]] = [[]]
    for heading in headings:
        ends = [each.began + each.seconds for each in outings[-1] if each.began]
        if not (ends and heading.began and heading.began - max(ends) < _SAME_PATROL):
            outings.append([])
        outings[-1].append(heading)
    return outings[1:]


def _refuse_elsewhere(headings: Sequence[Heading], mission: Mission) -> None:
    lons, lats = shapely.get_coordinates(mission.shapes).T
    for heading in headings:
        if place := heading.place:
            km = Geod(ellps="WGS84").inv(lons, lats, 0 * lons + place[1], 0 * lats + place[0])[2].min() / 1000
            if km > _ELSEWHERE_KM:
                raise InputError(
                    f"{heading.folder} begins {km:.0f} km from the mission {mission.name};"
                    " is that another waterway's, or has it latitude before longitude?"
                )


def _surveyed(
    number: int, headings: Sequence[Heading], plane: Plane | None, chart: Mission, rules: Rules
) -> tuple[Patrol, Survey]:
    passages = [read_passage(heading.folder, plane) for heading in headings]
    things, seen = things_of(passages, rules), shapely.union_all([each.seen for each in passages])
    surveyed = survey(things, passages, seen, chart, rules)
    patrol = Patrol(
        number,
        tuple(heading.folder for heading in headings),
        ", ".join(dict.fromkeys(filter(None, (each.facts.get("craft") for each in headings)))) or None,
        headings[0].began,
        sum(heading.seconds for heading in headings),
        sum(passage.blind_seconds for passage in passages),
        all(heading.facts["finished"] and not heading.facts.get("dropped") for heading in headings),
        shapely.MultiLineString([line for passage in passages for line in passage.path]),
        seen,
        surveyed.gaps,
        dict(Counter(thing.label for thing in things).most_common()),
    )
    return patrol, surveyed


def _reaches(chart: Mission, patrols: Sequence[Patrol], rules: Rules) -> list[Reach]:
    points = shapely.get_coordinates(max((patrol.path for patrol in patrols), key=shapely.length))
    route = chart.route or (LineString(points) if len(points) > 1 else None)
    is_a_run = route and (chart.route or route.length > 100)  # and not a camera ashore
    corridor = route.buffer(rules.limits.corridor_m) if route and is_a_run else None
    return cut(chart.channel or corridor, route, rules.limits.stretch_m)


def _assessed(
    found: Finding, plane: Plane | None, chart: Mission, tree: shapely.STRtree, rules: Rules
) -> Finding:
    in_channel = chart.channel.contains(found.point) if chart.channel and found.point else None
    odds, raises = rules.risk[found.hazard], rules.raises
    frequency = (
        odds.frequency + raises.in_channel * bool(in_channel) + raises.found_again * (len(found.patrols) > 1)
    )
    eye = found.seen_from and Point(found.seen_from)
    nearest = tree.query_nearest(found.point or eye, _BESIDE_M, all_matches=False)
    return replace(
        found,
        place=plane.place_of(found.point) if plane and found.point else None,
        seen_from=plane.place_of(eye) if plane and eye else None,
        in_channel=in_channel,
        stretch=int(nearest[0]) + 1 if len(nearest) else None,
        frequency=min(7, frequency),
        severity=odds.severity,
        level=rules.level_of(min(7, frequency) + odds.severity),
    )


def _share(water: Geometry, seen: Geometry) -> float:
    near = shapely.clip_by_rect(seen, *water.bounds).buffer(0)
    return min(1.0, (water & near).area / water.area)


def _safety(
    findings: Sequence[Finding], stretch: int | None, share: float, rules: Rules
) -> tuple[float | None, Safety]:
    """Indices are logarithms, so ten findings of one risk count as one of the next."""
    total = sum(10**each.risk for each in findings if each.stretch == stretch and each.is_open)
    risk = round(math.log10(total), 2) if total else None
    return risk, _level(risk, share, rules)


def _level(risk: float | None, share: float, rules: Rules) -> Safety:
    level = rules.level_of(risk or 0)
    return "unseen" if level == "low" and share < rules.limits.seen_share else level
