"""A mission's route as a file for a ground station."""

from pathlib import Path

from masthead.errors import InputError
from masthead.files import written_aside
from masthead.inspection.mission import Mission

_WAYPOINT = 16  # MAV_CMD_NAV_WAYPOINT
_ABOVE_SEA, _ABOVE_HOME = 0, 3  # MAV_FRAME_GLOBAL and MAV_FRAME_GLOBAL_RELATIVE_ALT


def write_waypoints(mission: Mission, path: Path, altitude_m: float = 0) -> int:
    """QGC WPL 110, which Mission Planner and QGroundControl open. Gives the count of waypoints.

    ArduPilot takes row 0 for home and does not go there, so the route's start comes twice.
    """
    if not mission.route:
        raise InputError(f"the mission {mission.name} has no route")
    points = list(mission.route.coords)
    rows = ["QGC WPL 110"]
    for n, (lon, lat) in enumerate([points[0], *points]):
        command = f"{n} {int(not n)} {_ABOVE_HOME if n else _ABOVE_SEA} {_WAYPOINT} 0 0 0 0"
        place = f"{lat:.8f} {(lon + 180) % 360 - 180:.8f} {altitude_m * bool(n):g}"
        rows.append(f"{command} {place} 1".replace(" ", "\t"))
    with written_aside(path) as aside:
        aside.write_text("\n".join(rows) + "\n", "ascii")
    return len(points)
