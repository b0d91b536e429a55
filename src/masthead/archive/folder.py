"""The folder of results. A result's name says what it was made from, so one that is there is done."""

import json
import re
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from masthead.archive.verdicts import hand_down
from masthead.errors import InputError
from masthead.files import written_aside

EARLIER, _WORK, _FAULTS, _FOOTAGE = "earlier", ".partial", ".faults", ".footage"
_NAME = re.compile(r".*-([0-9a-f]{10})-[0-9a-f]{10}(\.jsonl)?", re.DOTALL)


def is_result(file: Path, out: Path) -> bool:
    return file.is_relative_to(out) and any(map(_NAME.fullmatch, file.relative_to(out).parts))


class Results:
    """Workers write aside, and only this moves what they made into place.

    `wanted` names this run's results, each with the footage that no other result may count again.
    """

    def __init__(self, folder: Path, wanted: Mapping[str, frozenset[str]]) -> None:
        self.folder, self._wanted = folder, wanted
        self.notes: list[str] = []
        self._others: dict[object, set[str]] = defaultdict(set)  # by their recording, and by their footage
        for path in [*folder.iterdir(), *folder.glob(f"{EARLIER}/*")]:
            if path.name not in wanted and (recording := _recording_of(path.name)):
                for key in (recording, *self._read(_FOOTAGE, path.name)):
                    self._others[key].add(path.name)

    def new_bench(self) -> Path:
        """For one try at a piece of work: a worker that was given up for lost may still be writing."""
        (bench := self.folder / _WORK / secrets.token_hex(6)).mkdir(parents=True)
        return bench

    def recall(self, name: str) -> list[str] | None:
        """The faults of a result that was made before, or None if there is none."""
        if made := next(
            (path for path in (self.folder / name, self.folder / EARLIER / name) if path.exists()), None
        ):
            self._put(made)
        return self._read(_FAULTS, name) if made else None

    def keep(self, made: Path, faults: list[str]) -> None:
        """Where the work failed, `made` does not exist. What it would have replaced is still outdated."""
        if made.exists():
            self._write(_FAULTS, made.name, faults)
        self._put(made)

    def _put(self, result: Path) -> None:
        """The recording's other results step aside, or a report would count it twice."""
        footage, earlier = self._wanted[result.name], self.folder / EARLIER
        elders = set().union(*(self._others.get(key, ()) for key in (_recording_of(result.name), *footage)))
        for name in elders:
            if (self.folder / name).exists():
                earlier.mkdir(exist_ok=True)
                (self.folder / name).rename(earlier / name)
        if (
            result.is_dir()
            and result.parent != self.folder
            and (judged := hand_down((earlier / name for name in elders), result))
        ):
            self.notes.append(f"The verdicts in {judged} stay there: its new voyage has other tracks")
        if result.exists():
            self._write(_FOOTAGE, result.name, sorted(footage))
            result.rename(self.folder / result.name)

    def _read(self, about: str, name: str) -> list[str]:
        note = self.folder / about / name
        return json.loads(note.read_text()) if note.exists() else []

    def _write(self, about: str, name: str, texts: list[str]) -> None:
        if texts != self._read(about, name):
            with written_aside(self.folder / about / name) as aside:
                aside.write_text(json.dumps(texts))


def _recording_of(name: str) -> object:
    return (match := _NAME.fullmatch(name)) and match.groups()


@contextmanager
def open_results(folder: Path, wanted: Mapping[str, frozenset[str]]) -> Iterator[Results]:
    """For one run at a time. What a killed one left half made is removed."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another run is writing here") from None
    with lock:
        shutil.rmtree(folder / _WORK, ignore_errors=True)
        try:
            yield Results(folder.absolute(), wanted)
        finally:
            shutil.rmtree(folder / _WORK, ignore_errors=True)
