"""What is done to each recording, and with which model."""

import hashlib
import json
from collections import deque
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

from masthead.archive.jobs import Job, digest
from masthead.detection.detector import Detector
from masthead.detection.models import BUILT_IN_FLOAT, built_in, locate_model
from masthead.detection.runtimes import RuntimeName, prefers_int8
from masthead.errors import InputError
from masthead.media.sources import OnError
from masthead.rig.file import is_rig_file
from masthead.scene.voyage import iso_time


@dataclass(frozen=True)
class Looking:
    """The arguments of a `Detector`, from which each worker makes its own."""

    model: str | Path | None = None
    fast: bool = False
    min_score: float | None = None
    runtime: RuntimeName = "auto"

    def detector(self) -> Detector:
        return Detector(self.model, fast=self.fast, min_score=self.min_score, runtime=self.runtime)

    def settled(self) -> Looking:
        """Checked, and with nothing left for a node to choose."""
        detector = self.detector()
        file = locate_model(self.model, int8=False)
        is_built_in = file.parent == BUILT_IN_FLOAT.parent  # each node has its own
        model = self.model if is_built_in else file.absolute()
        return replace(self, model=model, min_score=detector.min_score, runtime=detector.runtime)

    def fingerprint(self) -> str:
        """By the models' content, wherever they lie."""
        int8 = prefers_int8(self.runtime)
        files = locate_model(self.model, int8), built_in("kinds", int8)
        contents = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
        return digest(version("masthead"), contents, self.fast, self.min_score, self.runtime)


@dataclass(frozen=True)
class Detecting:
    """Leaves the lines of `masthead detect --json`."""

    suffix: ClassVar = ".jsonl"

    def settings(self, job: Job) -> object:
        return ()

    def footage(self, job: Job) -> frozenset[str]:
        return frozenset()  # a copy has its own detections

    def do(self, job: Job, detector: Detector, target: Path, fail: OnError) -> None:
        from masthead.survey import Survey

        with target.open("x") as lines:
            for record in Survey([job.source], detector, None, fail).run():
                print(json.dumps(record), file=lines)
        if not target.stat().st_size:
            target.unlink()


@dataclass(frozen=True)
class Logging:
    """Leaves the folder of `masthead run`."""

    hfov_deg: float | None
    height_m: float | None
    mission: dict[str, Any] | None
    craft: str | None
    clock_ahead_h: float = 0
    suffix: ClassVar = ""

    def settings(self, job: Job) -> object:
        return self._mount(job), self.mission, self.craft, *filter(None, [float(self.clock_ahead_h)])

    def footage(self, job: Job) -> frozenset[str]:
        return job.footage

    def do(self, job: Job, detector: Detector, target: Path, fail: OnError) -> None:
        from masthead.media.video import start_time
        from masthead.voyage.folder import log_voyage
        from masthead.voyage.recording import Recording

        hfov, height = self._mount(job)
        stated = start_time(job.media[0]) if self.clock_ahead_h else None
        start = iso_time(stated - 3600 * self.clock_ahead_h) if stated else None
        try:
            recording = Recording(
                job.source, job.nav, start, hfov_deg=hfov, height_m=height, detector=detector, on_error=fail
            )
        except InputError as error:
            hint = " (to `masthead run`; an archive takes --clock-ahead)" * ("--start" in str(error))
            raise InputError(f"{error}{hint}") from None
        deque(log_voyage(recording, target, mission=self.mission, craft=self.craft), maxlen=0)

    def _mount(self, job: Job) -> tuple[float | None, float | None]:
        """A rig file has its own."""
        hfov, height = (each and float(each) for each in (self.hfov_deg, self.height_m))
        return (None, None) if is_rig_file(job.source) else (hfov, height)


type Task = Detecting | Logging
