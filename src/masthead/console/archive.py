"""The voyages in the console's folder. A request names one by its key, and never by a path."""

import hashlib
import os
import sqlite3
import time
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from pathlib import Path
from threading import Lock

from starlette.exceptions import HTTPException

from masthead.console.pictures import Record
from masthead.errors import InputError
from masthead.inspection.results import Inspection
from masthead.inspection.rules import Rules
from masthead.inspection.waterway import find_voyages, inspect
from masthead.voyage.log import FILE
from masthead.voyage.logged import open_voyage

_STILL_WRITTEN = 10  # seconds since its last change, within which an unfinished log is taken to be under way


class Archive:
    def __init__(self, folder: Path, rules: Rules | None = None) -> None:
        self._folder, self.rules, self._lock = folder.absolute(), rules, Lock()
        self._inspected: dict[str, Inspection] = {}

    def key_of(self, voyage: Path) -> str:
        return hashlib.sha256(os.fsencode(os.path.relpath(voyage, self._folder))).hexdigest()[:12]

    def path_of(self, key: str) -> Path:
        if not (path := self._voyages().get(key)):
            raise HTTPException(404, "There is no such voyage in the folder")
        return path

    def waterways(self) -> list[list[Record]]:
        """Voyages by their mission's name, the newest first. One without a mission stands alone."""
        groups = defaultdict(list)
        rows = [{"key": key} | _summary(path) for key, path in self._voyages().items()]
        for row in sorted(rows, key=lambda row: (row.get("began") or "", row["name"]), reverse=True):
            groups[row.get("mission") or (row["key"],)].append(row)
        return list(groups.values())

    def siblings_of(self, key: str) -> list[Record]:
        """The voyages of its waterway, itself among them."""
        self.path_of(key)
        return next(rows for rows in self.waterways() if any(row["key"] == key for row in rows))

    def paths_with(self, key: str) -> list[Path]:
        voyages = self._voyages()
        return [voyages[row["key"]] for row in self.siblings_of(key)]

    def mission_of(self, key: str) -> object:
        with open_voyage(self.path_of(key)) as voyage:
            return voyage.facts.get("mission")

    def inspection_of(self, key: str, afresh: bool = True) -> Inspection:
        """Of its waterway. Unless `afresh`, it is the one that the page was last given."""
        if not afresh and (known := self._inspected.get(key)):
            return known
        with self._lock:
            inspection = inspect(self.paths_with(key), rules=self.rules)
            self._inspected = dict([*self._inspected.items()][-3:]) | {key: inspection}
        return inspection

    def _voyages(self) -> dict[str, Path]:
        """The folder may be a voyage itself, and hold those that were added to it."""
        logs = chain(self._folder.glob(FILE), self._folder.glob(f"*/{FILE}"))
        return {self.key_of(path): path for path in find_voyages(logs)}


def _summary(path: Path) -> Record:
    name = os.fsencode(path.name).decode(errors="replace")
    try:
        changed = max(file.stat().st_mtime for file in path.glob(f"{FILE}*") if file.suffix != ".sqlite-shm")
        row = _read_summary(path, changed)
    except (InputError, OSError, ValueError, sqlite3.Error) as error:
        return {"name": name, "fault": str(error).removeprefix(f"{path / FILE}: ")}
    is_written = time.time() - changed < _STILL_WRITTEN
    state = "whole" if row["finished"] else "under way" if is_written else "cut short"
    return row | {"name": name, "state": state}


@lru_cache(4096)
def _read_summary(path: Path, changed: float) -> Record:
    with open_voyage(path) as voyage:
        first, last = (
            next(iter(voyage.query(f"SELECT time, seconds FROM moments ORDER BY frame {order} LIMIT 1")), {})
            for order in ("ASC", "DESC")
        )
        return {
            "mission": (voyage.facts.get("mission") or {}).get("name"),
            "craft": voyage.facts.get("craft"),
            "finished": voyage.facts.get("finished"),
            "began": first.get("time"),
            "seconds": last.get("seconds", 0),
            "cameras": [camera["name"] for camera in voyage.facts["rig"]["camera"]],
        }
