"""Whether each charted mark is where it should be."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from masthead.inspection.mission import Mark
from masthead.inspection.pairing import nearest_first
from masthead.inspection.results import MarkState
from masthead.inspection.rules import Limits
from masthead.inspection.things import Thing

_SEEN = 0.7  # the share of a station's circle that must have been seen, with its middle, to call it empty
_IN_SIGHT = 120.0  # metres


class Station(NamedTuple):
    mark: Mark
    state: MarkState
    buoy: Thing | None


def check_marks(
    marks: Sequence[Mark],
    buoys: Sequence[Thing],
    disowned: set[Thing],
    doubtful: Sequence[Thing],
    seen: Geometry,
    limits: Limits,
) -> list[Station]:
    """No station is called empty where one of the `doubtful` things may lie.

    An inspector has `disowned` some buoys, which are then no mark adrift.
    """
    real = [mark for mark in marks if not mark.is_virtual]
    radii = {mark: mark.radius_m or limits.on_station_m for mark in real}
    kept = _paired(radii, buoys)
    eyes = shapely.STRtree([shapely.Point(t.lead.best["x"], t.lead.best["y"]) for t in doubtful])
    shapely.prepare(seen)
    empty = [m for m in real if m not in kept and _was_seen(m, radii[m], seen)]
    empty = [
        mark
        for mark in empty
        if not any(
            doubtful[row].may_be_at(np.array([mark.point.x, mark.point.y]))
            for row in eyes.query(mark.point, "dwithin", _IN_SIGHT)
        )
    ]
    taken = disowned | set(kept.values())
    adrift = _paired({m: max(limits.adrift_m, radii[m]) for m in empty}, [b for b in buoys if b not in taken])
    states: dict[Mark, MarkState] = dict.fromkeys(real, "unseen")
    states |= dict.fromkeys(empty, "missing") | dict.fromkeys(adrift, "off-station")  # type: ignore[arg-type]
    states |= dict.fromkeys(kept, "on-station")
    return [Station(mark, states.get(mark, "virtual"), kept.get(mark) or adrift.get(mark)) for mark in marks]


def _paired(radii: dict[Mark, float], things: Sequence[Thing]) -> dict[Mark, Thing]:
    """The nearest first, each within the mark's radius and its own doubt."""
    if not (radii and things):
        return {}
    marks, points = list(radii), shapely.points([thing.lead.fix.point for thing in things])
    stations, reaches = np.array([mark.point for mark in marks]), np.array(list(radii.values()))
    doubts = np.array([thing.lead.fix.doubt for thing in things])
    rows, columns = shapely.STRtree(points).query(stations, "dwithin", reaches + doubts.max())
    distances = shapely.distance(stations[rows], points[columns])
    is_near = distances < reaches[rows] + doubts[columns]
    pairs = nearest_first(zip(distances[is_near], rows[is_near], columns[is_near], strict=True))
    return {marks[row]: things[column] for row, column in pairs.items()}


def _was_seen(mark: Mark, radius: float, seen: Geometry) -> bool:
    turns, reaches = 2.4 * np.arange(40), radius * np.sqrt(np.arange(40) / 40)  # evenly over its circle
    is_seen = shapely.contains_xy(
        seen, mark.point.x + reaches * np.cos(turns), mark.point.y + reaches * np.sin(turns)
    )
    return bool(is_seen[0] and is_seen.mean() >= _SEEN)
