"""One moment of a logged voyage."""

import math
from pathlib import Path

import numpy as np

from masthead.console.pictures import Record, camera_picture
from masthead.errors import InputError
from masthead.inspection.plane import Plane
from masthead.scene.voyage import Alert
from masthead.voyage.logged import Voyage, open_voyage


def alerts_of(voyage: Voyage) -> list[Record]:
    return [row | {"is_urgent": Alert(row["kind"], "").is_urgent} for row in voyage.alerts()]


def moment_at(path: Path, seconds: float, camera: str, plane: Plane | None) -> Record:
    """The nearest that was logged, so that its tracks fit its frame. `boat` is in the chart's units."""
    with open_voyage(path) as voyage:
        if not (rows := voyage.query("SELECT * FROM moments ORDER BY abs(seconds - ?) LIMIT 1", seconds)):
            raise InputError("This voyage's log is empty")
        moment, seconds = rows[0], rows[0]["seconds"]
        moment["tracks"] = voyage.query(
            "SELECT track AS id, * FROM sightings WHERE frame = ?", moment["frame"]
        )
        moment["alerts"] = [
            a for a in alerts_of(voyage) if a["began_s"] <= seconds < (a["ended_s"] or math.inf)
        ]
        moment["boat"] = _on_chart(moment, plane) if plane and moment["lat"] is not None else None
        if moment["cameras"].get(camera) == "blind":
            return moment | {"no_picture": "The camera gave no picture."}
        try:
            return moment | {
                "picture": camera_picture(voyage.frame_at(camera, seconds), camera, moment["tracks"])
            }
        except InputError as error:
            return moment | {"no_picture": str(error)}


def _on_chart(moment: Record, plane: Plane) -> Record:
    place, heading = np.array([[moment["lat"]], [moment["lon"]]]), moment["heading_deg"]
    x, y = plane.points_of(*place)[0].tolist()
    turn = None if heading is None else heading + math.degrees(plane.norths_at(*place)[0])
    return {"x": x, "y": -y, "turn_deg": turn}
