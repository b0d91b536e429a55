"""The voyage log: one SQLite file, written as the voyage goes. docs/voyage-log.md describes it."""

import json
import math
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from masthead.errors import InputError
from masthead.files import written_aside
from masthead.geometry import boxes as box_ops
from masthead.imaging.resample import resize
from masthead.imaging.rgb import jpeg_of
from masthead.rig.file import Rig
from masthead.scene import Shot
from masthead.scene.voyage import Alert, Moment, Track

FILE, FORMAT_VERSION, APPLICATION_ID = "voyage.sqlite", 2, 0x4D535448
_EVERY = 1.0  # seconds between rows, and commits, while nothing changes
_PICTURES, _BETTER, _MOST_SIDE = 3, 1.2, 640  # kept of a track; by how much a new one must beat the best
_SCHEMA = """
CREATE TABLE voyage (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE moments (
    frame INTEGER PRIMARY KEY, seconds REAL, time TEXT, health TEXT, cameras TEXT,
    lat REAL, lon REAL, heading_deg REAL, course_deg REAL, speed_m_s REAL);
CREATE TABLE sightings (
    track INTEGER, frame INTEGER, label TEXT, kind TEXT, score REAL, camera TEXT, box TEXT,
    relative_bearing_deg REAL, bearing_deg REAL, range_m REAL, range_interval_m TEXT, least_range_m REAL,
    lat REAL, lon REAL, course_deg REAL, speed_m_s REAL, cpa_m REAL, tcpa_s REAL,
    name TEXT, hull_name TEXT, ais_name TEXT, mmsi INTEGER, has_ais INTEGER,
    PRIMARY KEY (track, frame)) WITHOUT ROWID;
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY, kind TEXT, track INTEGER, camera TEXT, message TEXT, began_s REAL, ended_s REAL);
CREATE TABLE pictures (
    track INTEGER, frame INTEGER, camera TEXT, merit REAL, crop TEXT, box TEXT, jpeg BLOB,
    PRIMARY KEY (track, frame));
"""
SINCE_VERSION_2 = """
CREATE TABLE views (frame INTEGER, camera TEXT, outline TEXT, PRIMARY KEY (frame, camera)) WITHOUT ROWID;
CREATE TABLE stations (mmsi INTEGER PRIMARY KEY, length_m REAL);
"""
JSON_COLUMNS = {"value", "cameras", "box", "range_interval_m", "crop", "outline"}


class LogWriter:
    """It makes the folder's log, and never opens one that exists."""

    def __init__(self, folder: Path, rig: Rig, classes: Sequence[str]) -> None:
        with written_aside(path := folder / FILE, durable=False) as aside:  # a kill leaves it whole, or none
            self._db = sqlite3.connect(aside)
            with closing(self._db):
                self._db.executescript(
                    f"BEGIN; {_SCHEMA} {SINCE_VERSION_2}"
                    f" PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
                )
                self.note("rig", rig.without_secrets())
                self.note("video_bytes", _video_bytes(rig))
                self.note("classes", list(classes))
                self.note("finished", False)
                self._db.commit()
                self._db.execute("PRAGMA journal_mode = WAL")
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                raise InputError(f"{folder} holds an earlier voyage; choose another --out") from None
        self._db = sqlite3.connect(path)
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._names = [camera.name for camera in rig.cameras]
        self._written: Moment | None = None
        self._latest: Moment | None = None
        self._alerts: dict[Alert, int | None] = {}
        self._merits: dict[int, float] = {}
        self._viewed_at = -math.inf

    def note(self, key: str, value: object) -> None:
        self._insert("voyage", {"key": key, "value": value})

    def add(
        self, moment: Moment, shots: Sequence[Shot | None], views: Callable[[], dict[str, np.ndarray]] = dict
    ) -> None:
        """`views` gives the outline of the water that each camera sees, when it is wanted."""
        last, self._latest = self._written, moment
        if not last or moment.seconds - last.seconds >= _EVERY or moment.outline != last.outline:
            self._keep_pictures(moment, shots)
            if moment.pose.place and moment.pose.heading is not None:
                self._keep_views(moment, views)
            self._write(moment)

    @property
    def size(self) -> int:
        """In bytes, without the room that is free for reuse."""
        pages, free, page = (
            self._db.execute(f"PRAGMA {key}").fetchone()[0]
            for key in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free) * page)

    def drop_oldest(self) -> tuple[str, float] | None:
        """A few pictures, or where none is left a few moments. Gives which, and up to what second.

        Alerts stay, and so do the pictures of their tracks.
        """
        oldest = """SELECT rowid, frame FROM pictures
            WHERE track NOT IN (SELECT track FROM alerts WHERE track) ORDER BY rowid LIMIT 32"""
        what, rows = "pictures", self._db.execute(oldest).fetchall()
        self._db.executemany("DELETE FROM pictures WHERE rowid = ?", [row[:1] for row in rows])
        if not rows:
            what, rows = (
                "sightings",
                self._db.execute("SELECT 0, frame FROM moments ORDER BY frame LIMIT 200").fetchall()[:-1],
            )
        if not rows:
            return None
        last = rows[-1][1]
        until = self._db.execute(
            "SELECT seconds FROM moments WHERE frame >= ? ORDER BY frame LIMIT 1", [last]
        ).fetchone()
        if what == "sightings":
            self._db.execute("CREATE INDEX IF NOT EXISTS sightings_by_frame ON sightings (frame)")
            for table in ("sightings", "views", "moments"):
                self._db.execute(f"DELETE FROM {table} WHERE frame <= ?", [last])
        return what, until[0] if until else 0.0

    def close(self) -> None:
        with closing(self._db):
            if self._latest and self._latest is not self._written:
                self._write(self._latest)
            self._db.commit()
            with suppress(sqlite3.OperationalError):  # somebody is reading it
                self._db.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on a read-only disk

    def _write(self, moment: Moment) -> None:
        record, self._written = moment.record(), moment
        self._insert(
            "moments",
            {key: record[key] for key in ("frame", "seconds", "time", "health", "cameras")} | record["own"],
        )
        for row in record["tracks"]:
            self._insert("sightings", {"track": row.pop("id"), "frame": moment.frame} | row)
        for track in (track for track in moment.tracks if track.ais_length):
            self._insert("stations", {"mmsi": track.mmsi, "length_m": track.ais_length})
        for alert in self._alerts.keys() - set(moment.alerts):
            self._db.execute(
                "UPDATE alerts SET ended_s = ? WHERE id = ?", (moment.seconds, self._alerts.pop(alert))
            )
        for alert in moment.alerts:
            if alert not in self._alerts:
                self._alerts[alert] = self._insert("alerts", alert.record() | {"began_s": moment.seconds})
        self._db.commit()

    def _keep_views(self, moment: Moment, views: Callable[[], dict[str, np.ndarray]]) -> None:
        if moment.seconds - self._viewed_at >= 0.7 * _EVERY:
            self._viewed_at = moment.seconds
            for camera, outline in views().items():
                metres = outline.round().astype(int).ravel().tolist()
                self._insert("views", {"frame": moment.frame, "camera": camera, "outline": metres})

    def _keep_pictures(self, moment: Moment, shots: Sequence[Shot | None]) -> None:
        self._merits = {track.id: self._merits.get(track.id, 0) for track in moment.tracks}
        for track in moment.tracks:
            shot = shots[self._names.index(track.camera)]
            if track.box and shot and (merit := _merit(track, shot)) > _BETTER * self._merits[track.id]:
                self._merits[track.id] = merit
                crop, jpeg = _picture(shot.image, np.array(track.box))
                place = {"track": track.id, "frame": moment.frame, "camera": track.camera, "crop": crop}
                self._insert("pictures", place | {"merit": merit, "box": track.record()["box"], "jpeg": jpeg})
                self._db.execute(
                    "DELETE FROM pictures WHERE track = :id AND frame NOT IN"
                    " (SELECT frame FROM pictures WHERE track = :id ORDER BY merit DESC LIMIT :most)",
                    {"id": track.id, "most": _PICTURES},
                )

    def _insert(self, table: str, row: dict[str, Any]) -> int | None:
        values = [json.dumps(v) if key in JSON_COLUMNS and v is not None else v for key, v in row.items()]
        statement = f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self._db.execute(statement, values).lastrowid


def _video_bytes(rig: Rig) -> dict[str, int]:
    """By camera. A card that is wiped gives the next day's video the same name."""
    files = {
        camera.name: Path(camera.source) for camera in rig.cameras if camera.source and not camera.is_live
    }
    return {name: file.stat().st_size for name, file in files.items() if file.is_file()}


def _merit(track: Track, shot: Shot) -> float:
    x1, y1, x2, y2 = track.box or (0, 0, 0, 0)
    is_doubtful = track.was_missed or box_ops.are_cut(np.array([track.box]), shot.size[0])[0]
    return track.score * math.sqrt((x2 - x1) * (y2 - y1)) * (0.5 if is_doubtful else 1)


def _picture(image: np.ndarray, box: np.ndarray) -> tuple[list[int], bytes]:
    margin = max(24, 0.25 * (box[2:] - box[:2]).max())
    x1, y1, x2, y2 = (
        (box + margin * np.array([-1, -1, 1, 1])).clip(0, image.shape[1::-1] * 2).astype(int).tolist()
    )
    scale = min(1, _MOST_SIDE / max(x2 - x1, y2 - y1))
    crop = resize(image[y1:y2, x1:x2], math.ceil(scale * (x2 - x1)), math.ceil(scale * (y2 - y1)))
    return [x1, y1, x2, y2], jpeg_of(crop, 88)
