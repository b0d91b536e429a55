from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely.ops import substring

from masthead.inspection.mission import Mark, Mission
from masthead.inspection.plane import Plane
from masthead.inspection.results import Finding, Inspection, Patrol, Stretch
from masthead.inspection.reviews import Review
from masthead.inspection.rules import Rules
from masthead.inspection.waterway import inspect
from masthead.simulation.patrol import sketch_patrols


@pytest.fixture(scope="session")
def awkward():
    return "=1+1 </title></script><img src=x onerror=\"alert(1)\">, '长江'\n{0} {{ 7*7 }}"


@pytest.fixture(scope="session")
def voyages(tmp_path_factory):
    return sketch_patrols(tmp_path_factory.mktemp("voyages"), km=0.5)


@pytest.fixture(scope="session")
def river(voyages, awkward):
    """3 km of bends in the south-west, of which the last third was not seen."""
    plane, along = Plane((-33.5, -70.6)), np.linspace(0, 2600, 60)
    route = shapely.LineString(np.c_[200 * np.sin(along / 260), along])
    ends = np.linspace(0, route.length, 7).tolist()
    waters = [substring(route, *ends[n : n + 2]).buffer(30, cap_style="flat") for n in range(6)]
    path = substring(route, 0, ends[4] + 100)
    levels = [(1, 10.0, "critical"), (1, 8.0, "high"), (1, 4.0, "low"), (1, None, "low")]
    levels += [(0.2, None, "unseen"), (0, 6.0, "medium")]
    mission = Mission(
        awkward,
        plane.lon_lat_of(route),
        plane.lon_lat_of(route.buffer(30, cap_style="flat")),
        {awkward: plane.lon_lat_of(route.interpolate(2400).buffer(50))},
        tuple(
            Mark(n, plane.lon_lat_of(route.interpolate(m)), None, False)
            for n, m in [(awkward, 2700), ("M2", 90)]
        ),
    )
    seen, gaps = path.buffer(34, cap_style="flat"), {"aquaculture": "model"}
    patrol = Patrol(2, (voyages[1],), awkward, 1.8e9, 700, 42, False, path, seen, gaps, {awkward: 3})
    evidence = next(each.evidence for each in inspect(voyages).findings if each.evidence[0].track)

    def finding(hazard, metres, level, frequency, severity, change, **more):
        point = None if metres is None else route.interpolate(metres)
        place, stretch = (plane.place_of(point), int(metres // ends[1]) + 1) if point else (None, None)
        found = Finding(
            f"{hazard}{awkward}", hazard, evidence, (2,), point, place, point and 8, stretch=stretch
        )
        return replace(found, level=level, frequency=frequency, severity=severity, change=change, **more)

    noted = Review(verdict="confirmed", note=awkward)
    findings = (
        finding("person-in-water", 300, "critical", 7, 3, "new"),
        finding("large-ship", 800, "high", 5, 3, "new", name=awkward, mmsi=2440001, review=noted),
        finding("illegal-mooring", 2800, "medium", 4, 2, "unchecked", patrols=(1,)),
        finding("uncharted-float", None, "low", 4, 1, "first-look"),
        finding("rubbish", 1300, "low", 3, 1, "still-there", patrols=(1, 2)),
        finding("mark-missing", 90, "high", 5, 3, "gone", patrols=(1,)),
        finding("mark-off-station", 1700, "medium", 4, 3, "new", review=Review(verdict="nothing")),
    )
    return Inspection(
        plane,
        mission,
        Rules.model_validate({"risk": {"rubbish": {"frequency": 2, "severity": 4}}}),
        (replace(patrol, number=1, voyages=(voyages[0],), began=1.799e9, is_whole=True), patrol),
        findings,
        tuple(Stretch(n + 1, *ends[n : n + 2], waters[n], *levels[n]) for n in range(6)),
        {awkward: "unseen", "M2": "on-station"},
        {awkward: 0},
        0.7,
        10.0,
        "critical",
    )


@pytest.fixture(scope="session")
def nowhere(river):
    """No position, time, mission or finding."""
    empty, gaps = shapely.GeometryCollection(), {"mark-missing": "positions"}
    patrol = replace(river.patrols[0], craft=None, began=None, path=empty, seen=empty, gaps=gaps, counts={})
    return Inspection(None, None, river.rules, (patrol,), (), (), {}, {}, None, None, "unseen")
