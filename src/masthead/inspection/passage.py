"""What an inspection takes from one voyage's log."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from masthead.geometry import boxes as box_ops
from masthead.geometry.camera import bearings_of
from masthead.geometry.earth import Place
from masthead.inspection.coverage import Views, seen_water
from masthead.inspection.plane import Plane
from masthead.inspection.results import Evidence
from masthead.rig.file import Rig
from masthead.text import posix_time
from masthead.voyage.log import FILE
from masthead.voyage.logged import Voyage, damage_told, open_voyage

_LONGEST_STEP = 10.0  # seconds between two places that a path joins
# Each time that a track was seen. Its bearing is the chart's where `x` is known, and else from the bow.
SIGHT = np.dtype(
    [(name, float) for name in ("track", "seconds", "time", "x", "y", "bearing", "range", "near", "far")]
    + [(name, float) for name in ("width", "height", "pixels", "score", "label", "camera", "is_cut")]
)


class Heading(NamedTuple):
    """What is needed to put voyages in order, and on one chart."""

    folder: Path
    facts: dict[str, Any]
    began: float | None
    seconds: float
    place: Place | None


@dataclass(frozen=True, eq=False)
class Passage:
    heading: Heading
    cameras: list[str]
    blind_seconds: float
    path: list[Geometry]
    views: Views
    seen: Geometry
    sights: np.ndarray  # of SIGHT, by track and time
    names: dict[int, tuple[str | None, int | None, float | None]]  # a track's name, MMSI and length by AIS
    in_water: set[int]  # the tracks that raised that alert
    sails: set[int]  # and those that were last taken for sailing vessels

    @property
    def classes(self) -> list[str]:
        return self.heading.facts["classes"]

    def evidence(self, key: str, track: int | None, camera: int, seconds: float) -> Evidence:
        folder, began = self.heading.folder, self.heading.began
        return Evidence(folder, key, track, self.cameras[camera], seconds, began and began + seconds)


def read_heading(folder: Path) -> Heading:
    with damage_told(folder), open_voyage(folder) as voyage:
        first = voyage.rows("SELECT time, seconds FROM moments WHERE time NOT NULL ORDER BY frame LIMIT 1")
        last = voyage.rows("SELECT seconds FROM moments ORDER BY frame DESC LIMIT 1")
        places = voyage.rows("SELECT lat, lon FROM moments WHERE lat NOT NULL ORDER BY frame LIMIT 1")
        began = posix_time(first[0][0]) - first[0][1] if first else None
    return Heading(folder, voyage.facts, began, last[0][0] if last else 0, places[0] if places else None)


def read_passage(folder: Path, plane: Plane | None) -> Passage:
    files = (path.stat() for path in sorted(folder.glob(f"{FILE}*")) if not path.name.endswith("-shm"))
    with damage_told(folder):
        return _read(folder, plane and plane.origin, tuple((f.st_mtime_ns, f.st_size) for f in files))


@lru_cache(maxsize=32)
def _read(folder: Path, origin: Place | None, _version: object) -> Passage:
    heading = read_heading(folder)
    rig = Rig.model_validate(heading.facts["rig"])
    cameras = [camera.name for camera in rig.cameras]
    with open_voyage(folder) as voyage:
        voyage.rows("BEGIN")  # one state of a log that is still being written
        rows = voyage.rows("SELECT frame, seconds, health != 'ok', lat, lon FROM moments ORDER BY frame")
        frames, seconds, is_blind, lats, lons = np.array(rows, float).reshape(-1, 5).T
        own = np.full((len(frames), 3), np.nan)  # x, y, and north's bearing
        if origin and (known := ~np.isnan(lats)).any():
            plane, places = Plane(origin), (lats[known], lons[known])
            own[known] = np.column_stack([plane.points_of(*places), plane.norths_at(*places)])
        views = _views(voyage, cameras, frames, seconds, own)
        sights = _sights(voyage, rig, frames, seconds, own)
        sights["time"] = sights["seconds"] + (heading.began or 0)
        names = voyage.rows(
            """SELECT track, name, mmsi, length_m, max(frame) FROM sightings LEFT JOIN stations USING (mmsi)
            WHERE name NOT NULL OR mmsi NOT NULL GROUP BY track"""
        )
        in_water = voyage.rows("SELECT track FROM alerts WHERE kind = 'person-in-water'")
        kinds = voyage.rows(
            "SELECT track, kind, max(frame) FROM sightings WHERE kind NOT NULL GROUP BY track"
        )
    return Passage(
        heading,
        cameras,
        float(np.diff(seconds) @ is_blind[:-1]),
        _path(seconds, own[:, :2]),
        views,
        seen_water(views),
        sights,
        {row[0]: row[1:4] for row in names},
        {track for (track,) in in_water},
        {track for track, kind, _ in kinds if kind == "sail"},
    )


def _path(seconds: np.ndarray, points: np.ndarray) -> list[Geometry]:
    known = ~np.isnan(points[:, 0])
    parts = np.split(points[known], 1 + np.flatnonzero(np.diff(seconds[known]) > _LONGEST_STEP))
    return [shapely.LineString(part).simplify(3, preserve_topology=False) for part in parts if len(part) > 1]


def _views(
    voyage: Voyage, cameras: list[str], frames: np.ndarray, seconds: np.ndarray, own: np.ndarray
) -> Views:
    rows = voyage.rows("SELECT frame, camera, outline FROM views ORDER BY frame")
    at = np.searchsorted(frames, [row[0] for row in rows])
    outlines = np.array(json.loads(f"[{','.join(row[2] for row in rows)}]") or np.zeros((0, 2)), float)
    turned = (outlines[:, ::2] + 1j * outlines[:, 1::2]) * np.exp(-1j * own[at, 2:])
    outlines = np.dstack([turned.real, turned.imag]) + own[at, None, :2]
    return Views(seconds[at], np.array([cameras.index(row[1]) for row in rows]), own[at, :2], outlines)


def _sights(voyage: Voyage, rig: Rig, frames: np.ndarray, seconds: np.ndarray, own: np.ndarray) -> np.ndarray:
    rows = voyage.rows(
        """SELECT label, camera, box, track, frame, score, bearing_deg, range_m, least_range_m,
            range_interval_m ->> 1
        FROM sightings WHERE box NOT NULL ORDER BY track, frame"""
    )
    sights = np.zeros(len(rows), SIGHT)
    if not rows:
        return sights
    labels, cameras, boxes, *numbers = zip(*rows, strict=True)
    sights["track"], frame, sights["score"], true, sights["range"], sights["near"], sights["far"] = np.array(
        numbers, float
    )
    for field, values, known in (
        ("label", labels, voyage.facts["classes"]),
        ("camera", cameras, [camera.name for camera in rig.cameras]),
    ):
        sights[field] = list(map({name: number for number, name in enumerate(known)}.get, values))
    _measure(sights, np.array(json.loads(f"[{','.join(boxes)}]"), float), rig, voyage.facts["sizes"])
    at = np.searchsorted(frames, frame)
    is_placed = ~np.isnan(true + own[at, 0])
    sights["seconds"], (sights["x"], sights["y"]) = seconds[at], np.where(is_placed, own[at, :2].T, np.nan)
    sights["bearing"] = np.where(is_placed, np.radians(true) + own[at, 2], sights["bearing"])
    return sights


def _measure(sights: np.ndarray, boxes: np.ndarray, rig: Rig, sizes: list[list[int] | None]) -> None:
    """Fills in the angles of their boxes."""
    sights["pixels"] = np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))
    for number, (camera, size) in enumerate(zip(rig.cameras, sizes, strict=True)):
        if not (own := sights["camera"] == number).any():
            continue
        # A live camera may have been blind at first.
        lens = camera.intrinsics
        size = size or (
            [lens.width, lens.height] if lens else boxes[own, 2:].max(axis=0).astype(int).tolist()
        )
        (x1, y1, x2, y2), view = boxes[own].T, camera.view(*size)
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        left, right, top, foot = (view.rays(np.column_stack(p)) for p in ((x1, y), (x2, y), (x, y1), (x, y2)))
        sights["bearing"][own] = bearings_of(left + right)[:, 0]
        for field, one, other in (("width", left, right), ("height", top, foot)):
            sights[field][own] = 2 * np.arcsin(np.linalg.norm(one - other, axis=1) / 2).clip(1e-5)
        sights["is_cut"][own] = box_ops.are_cut(boxes[own], size[0])
