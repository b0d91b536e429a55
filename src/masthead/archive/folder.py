"""The folder of results. A result's name says what it was made from, so one that is there is done."""

import json
import re
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from masthead.errors import InputError
from masthead.files import written_aside

EARLIER, _WORK, _FAULTS = "earlier", ".partial", ".faults"
_NAME = re.compile(r".*-([0-9a-f]{10})-[0-9a-f]{10}(\.jsonl)?", re.DOTALL)


def is_result(file: Path, out: Path) -> bool:
    return file.is_relative_to(out) and any(map(_NAME.fullmatch, file.relative_to(out).parts))


class Results:
    """Workers write aside, and only this moves what they made into place."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._standing: dict[object, list[Path]] = defaultdict(list)
        for path in folder.iterdir():
            self._standing[_recording_of(path.name)].append(path)

    def new_bench(self) -> Path:
        """For one try at a piece of work: a worker that was given up for lost may still be writing."""
        (bench := self.folder / _WORK / secrets.token_hex(6)).mkdir(parents=True)
        return bench

    def recall(self, name: str) -> list[str] | None:
        """The faults of a result that was made before, or None if there is none."""
        if not (self.folder / name).exists():
            if not (earlier := self.folder / EARLIER / name).exists():
                return None
            self._put(earlier)
        faults = self.folder / _FAULTS / name
        return json.loads(faults.read_text()) if faults.exists() else []

    def keep(self, made: Path, faults: list[str]) -> None:
        note = self.folder / _FAULTS / made.name
        if faults:
            with written_aside(note) as aside:
                aside.write_text(json.dumps(faults))
        else:
            note.unlink(missing_ok=True)
        self._put(made)

    def _put(self, result: Path) -> None:
        """The recording's other results step aside, or a report would count it twice."""
        for other in self._standing.pop(_recording_of(result.name), []):
            (self.folder / EARLIER).mkdir(exist_ok=True)
            other.rename(self.folder / EARLIER / other.name)
        result.rename(self.folder / result.name)


def _recording_of(name: str) -> object:
    return (match := _NAME.fullmatch(name)) and match.groups()


@contextmanager
def open_results(folder: Path) -> Iterator[Results]:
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
            yield Results(folder.absolute())
        finally:
            shutil.rmtree(folder / _WORK, ignore_errors=True)
