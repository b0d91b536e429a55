"""Reading a voyage log."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from masthead.errors import InputError
from masthead.media.video import read_shot_at
from masthead.voyage.log import APPLICATION_ID, FILE, FORMAT_VERSION, JSON_COLUMNS, SINCE_VERSION_2


class Voyage:
    """A log, for reading. It may still be being written, or have been cut short."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self.facts = {row["key"]: row["value"] for row in self.query("SELECT * FROM voyage")}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def query(self, statement: str, *values: object) -> list[dict[str, Any]]:
        cursor = self._db.execute(statement, values)
        names = [column[0] for column in cursor.description]
        return [
            {
                name: v
                if v is None
                else json.loads(v)
                if name in JSON_COLUMNS
                else bool(v)
                if name == "has_ais"
                else v
                for name, v in zip(names, row, strict=True)
            }
            for row in cursor
        ]

    def rows(self, statement: str) -> list[tuple[Any, ...]]:
        """As they are stored, which is several times as fast as `query`."""
        return self._db.execute(statement).fetchall()

    def tracks(self) -> list[dict[str, Any]]:
        """Each one's last sighting, with `first_s`, `last_s` and `nearest_m` of its time in sight."""
        return self.query(
            """SELECT last.*, first_s, last_s, nearest_m FROM (
                SELECT track, max(frame) AS frame, min(seconds) AS first_s, max(seconds) AS last_s,
                    min(range_m) AS nearest_m
                FROM sightings JOIN moments USING (frame) WHERE box NOT NULL GROUP BY track
            ) JOIN sightings AS last USING (track, frame) ORDER BY track"""
        )

    def alerts(self) -> list[dict[str, Any]]:
        return self.query("SELECT * FROM alerts ORDER BY id")

    def pictures(self, track: int) -> list[dict[str, Any]]:
        """The best first."""
        return self.query("SELECT * FROM pictures WHERE track = ? ORDER BY merit DESC", track)

    def frame_at(self, camera: str, seconds: float) -> np.ndarray:
        """From the camera's video, while that is where it was. An InputError says why not."""
        sources = {each["name"]: each.get("source") for each in self.facts["rig"]["camera"]}
        if not (source := sources.get(camera)):
            raise InputError("A live camera's video is not kept.")
        if not (video := Path(source)).is_file():
            raise InputError(f"The video is no longer at {video}.")
        if self.facts.get("video_bytes", {}).get(camera) not in (None, video.stat().st_size):
            raise InputError(f"The file at {video} is no longer the video of this voyage.")
        return read_shot_at(video, seconds).image


@contextmanager
def damage_told(folder: Path) -> Iterator[None]:
    """Around reading a log. SQLite keeps no checksums, so damage may show only as a senseless value."""
    try:
        yield
    except InputError:
        raise
    except (sqlite3.Error, ValueError, TypeError, LookupError) as error:
        raise InputError(f"{folder / FILE}: cannot be read: {str(error).partition('\n')[0]}") from error


def open_voyage(folder: str | Path) -> Voyage:
    """The log in a voyage's folder, of any released version."""
    if not (path := Path(folder, FILE)).is_file():
        raise InputError(f"{folder}: not a voyage; it holds no {FILE}")
    with damage_told(Path(folder)), ExitStack() as on_failure:
        connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
        on_failure.callback(connection.close)
        application, version = (
            connection.execute(f"PRAGMA {key}").fetchone()[0] for key in ("application_id", "user_version")
        )
        if application != APPLICATION_ID:
            raise InputError(f"{path}: not a voyage log")
        if version > FORMAT_VERSION:
            raise InputError(f"{path}: made by a newer masthead; upgrade to read it")
        if version < 2:
            connection.executescript(SINCE_VERSION_2.replace("CREATE", "CREATE TEMP"))
        voyage = Voyage(connection)
        on_failure.pop_all()
    return voyage
