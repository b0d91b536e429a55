"""Recordings that are added in the browser. Each is worked through by `masthead run`, in turn.

That is a process of its own at the lowest priority, so that it can neither slow a live lookout nor crash it.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Literal

from pydantic import Field

from masthead.console.pictures import Record
from masthead.console.uploads import Role
from masthead.errors import InputError
from masthead.media.video import duration
from masthead.rig.camera import MAX_HFOV_DEG, MIN_HFOV_DEG, Table
from masthead.voyage.folder import dated_folder
from masthead.voyage.log import FILE

_FIELDS = {"--start": "start time", "--hfov": "field of view", "--height": "height"}  # as the form has them
_TO_STOP = 10  # seconds


class Settings(Table):
    """Named as the options of `run`."""

    hfov: float | None = Field(None, ge=MIN_HFOV_DEG, le=MAX_HFOV_DEG)
    height: float | None = Field(None, gt=0)
    start: str | None = Field(None, pattern=r"^\P{Cc}{1,40}$")
    craft: str | None = Field(None, pattern=r"^\P{Cc}{1,100}$")


@dataclass(eq=False)
class Job:
    """One that has failed keeps its files, to be run again with other settings."""

    folder: Path  # of its files
    files: dict[Role, Path] = field(default_factory=dict)
    settings: Settings | None = None
    state: Literal["draft", "waiting", "running", "done", "failed", "cancelled"] = "draft"
    share: float | None = None  # that is done
    fault: str | None = None
    voyage: Path | None = None
    process: subprocess.Popen[bytes] | None = None

    @property
    def id(self) -> str:
        return self.folder.name

    def record(self) -> Record:
        return {
            "id": self.id,
            "state": self.state,
            "share": self.share,
            "fault": self.fault,
            "files": {role: path.name for role, path in self.files.items()},
            "settings": self.settings and self.settings.model_dump(),
        }

    def plainly(self, words: str) -> str:
        """With files by their own names, and options as the form calls them."""
        for path in self.files.values():
            words = words.replace(str(path), path.name)
        for option, name in _FIELDS.items():
            words = words.replace(f"right {option}", f"right {name}").replace(option, f"the {name}")
        return words


class Jobs:
    """`options` are given to each run, such as its model."""

    def __init__(self, folder: Path, options: Sequence[str] = ()) -> None:
        self._folder, self._options = folder.absolute(), options
        self._runner, self._lock = ThreadPoolExecutor(1), Lock()
        self.all: dict[str, Job] = {}

    def add(self) -> Job:
        job = Job(self._folder / "recordings" / secrets.token_hex(6))
        self.all[job.id] = job
        return job

    def start(self, job: Job, settings: Settings) -> None:
        if "video" not in job.files:
            raise InputError("choose a video")
        job.settings, job.state, job.share, job.fault = settings, "waiting", None, None
        self._runner.submit(self._run, job)

    def discard(self, job: Job) -> None:
        """All that it has made goes too, unless it is done."""
        with self._lock:
            self.all.pop(job.id, None)
            if job.state == "done":
                return
            job.state = "cancelled"
        if job.process:
            job.process.kill()
            job.process.wait()
        for folder in filter(None, (job.voyage, job.folder)):
            shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        """One that is running closes its log, and stays as a voyage that was cut short."""
        for job in [job for job in self.all.values() if job.state != "running"]:
            self.discard(job)
        for job in list(self.all.values()):
            if job.process:
                job.process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    job.process.wait(_TO_STOP)
                job.process.kill()
        self._runner.shutdown()
        for job in list(self.all.values()):
            self.discard(job)

    def _run(self, job: Job) -> None:
        try:
            fault = self._follow(job)
        except (InputError, OSError) as error:
            fault = str(error)
        with self._lock:
            if job.voyage and not (job.voyage / FILE).exists():
                shutil.rmtree(job.voyage, ignore_errors=True)
                job.voyage = None
            if job.state != "cancelled":  # a damaged video has a fault, and a voyage too
                job.fault, job.state = fault and job.plainly(fault), "done" if job.voyage else "failed"

    def _follow(self, job: Job) -> str | None:
        seconds, files = duration(job.files["video"]), dict(job.files)
        command = [sys.executable, "-P", "-m", "masthead", "run", str(files.pop("video")), *self._options]
        with TemporaryFile() as errors:
            with self._lock:
                if job.state != "waiting":
                    return None
                (voyage := dated_folder(self._folder)).mkdir()  # so that it is never another's
                job.voyage = voyage
                options = [*(job.settings or ()), *files.items(), ("out", job.voyage)]
                command += ["--json", *(f"--{key}={value}" for key, value in options if value)]
                job.state, job.process = "running", (process := _started(command, errors.fileno()))
            with process:
                for line in process.stdout or ():
                    with suppress(ValueError, ZeroDivisionError):
                        job.share = min(1, json.loads(line)["seconds"] / seconds)
            errors.seek(0)
            lines = errors.read().decode(errors="replace").splitlines()
        said = [line.removeprefix("masthead: ") for line in lines if line.startswith("masthead: ")]
        if not process.returncode:
            return None
        return said[-1] if said else f"the run broke off with status {process.returncode}"


def _started(command: list[str], errors: int) -> subprocess.Popen[bytes]:
    """Out of reach of the terminal's Ctrl-C. If the console is killed, its broken pipe ends it."""
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, start_new_session=True
    )
    with suppress(AttributeError, OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, 19)
    return process
