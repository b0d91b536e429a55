"""From the paths that a user gives to jobs."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from masthead.archive.folder import is_result
from masthead.archive.jobs import Job
from masthead.errors import InputError
from masthead.media.sources import PICTURE_SUFFIXES, OnError, Source, find_sources, read_frames
from masthead.navigation.files import read_logbook
from masthead.rig.file import is_rig_file

_LOG_SUFFIXES = (".nmea", ".tlog", ".gpx", ".log", ".srt")  # the first that is there is taken
_CAMERAS = re.compile(rb"^\W*camera\W*[]=]", re.MULTILINE)  # in a rig file, and not in other TOML


def media_jobs(paths: Sequence[Path], out: Path, fail: OnError) -> Iterator[Job]:
    """What `masthead detect` would look at."""
    for source in _sources(paths, out, fail):
        with source.reporting(fail):
            if not source.is_expected:
                next(read_frames(source.path), None)
            yield Job.of(source.path)


def voyage_jobs(paths: Sequence[Path], out: Path, nav: Path | None, fail: OnError) -> list[Job]:
    """In a folder, pictures are passed over, and a rig file stands for its videos."""
    jobs, rigs, named = [], set(), {path.absolute() for path in paths}
    for source in _sources(paths, out, fail):
        with source.reporting(fail):
            if source.path.absolute() in named or _is_recording(source):
                if is_rig_file(source.path):
                    rigs.add(source.path.absolute())
                jobs.append(Job.of(source.path, nav or _log_beside(source.path)))
    of_rigs = {file.resolve() for job in jobs if job.source in rigs for file in job.media}
    for rig in rigs - {job.source for job in jobs}:
        of_rigs |= _mentioned_in(rig, (job.source for job in jobs))
    return [job for job in jobs if job.source in named or job.source.resolve() not in of_rigs]


def copies_among(jobs: Iterable[Job]) -> dict[Job, Job]:
    """For each video that repeats another, that other. One with a log goes before one without."""
    firsts: dict[frozenset[str], Job] = {}
    videos = sorted((job for job in jobs if not is_rig_file(job.source)), key=lambda job: not job.nav)
    return {job: first for job in videos if (first := firsts.setdefault(job.footage, job)) is not job}


def _mentioned_in(rig: Path, videos: Iterable[Path]) -> set[Path]:
    """Those of a rig file with a mistake in it. As bare videos they would all look ahead."""
    with suppress(OSError):
        text = os.fsdecode(rig.read_bytes())
        return {
            each.resolve()
            for each in videos
            if Path(os.path.relpath(each, rig.parent)).as_posix() in text or each.as_posix() in text
        }
    return set()


def _sources(paths: Sequence[Path], out: Path, fail: OnError) -> Iterable[Source]:
    """Each file once, however many links lead to it, and none that an earlier run made."""
    files: dict[Path, Source] = {}
    for source in find_sources(paths, fail):
        files.setdefault(Path(os.path.realpath(source.path)), source)
    out = out.resolve()
    return (source for file, source in files.items() if not is_result(file, out))


def _is_recording(source: Source) -> bool:
    if is_rig_file(source.path):
        with suppress(OSError):  # reading it as a rig will say why
            return bool(_CAMERAS.search(source.path.read_bytes()))
        return True
    if source.path.suffix.lower() in PICTURE_SUFFIXES:
        return False
    return source.is_expected or any(frame.time is not None for frame in islice(read_frames(source.path), 1))


def _log_beside(video: Path) -> Path | None:
    logs = (video.with_suffix(each) for suffix in _LOG_SUFFIXES for each in (suffix, suffix.upper()))
    return next((log for log in logs if log.is_file() and not _is_captions(log)), None)


def _is_captions(log: Path) -> bool:
    """Subtitles that are not a drone's."""
    if log.suffix.lower() == ".srt":
        try:
            read_logbook(log)
        except InputError:
            return True
    return False
