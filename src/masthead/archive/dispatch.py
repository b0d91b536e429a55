"""Handing pieces of work to Ray in order, and again when their worker is lost."""

import shutil
from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import batched
from pathlib import Path
from typing import Any

from masthead.archive.cluster import Crew
from masthead.archive.cores import environment
from masthead.archive.jobs import Stamp
from masthead.archive.worker import Orders, Piece, Report, unseen, work
from masthead.errors import InputError

_TRIES, _MOST_PICTURES = 3, 32


def pieces_of(jobs: Piece, frames: dict[str, int], workers: int) -> list[Piece]:
    """Longest first. Pictures go in batches, small enough that each worker gets a few."""
    names = sorted(jobs, key=lambda name: (frames[name], jobs[name].stamps[0].size), reverse=True)
    pictures = [name for name in names if frames[name] == 1]
    size = min(_MOST_PICTURES, 1 + len(pictures) // (4 * workers))
    groups = [*((name,) for name in names if frames[name] > 1), *batched(pictures, size, strict=False)]
    return [{name: jobs[name] for name in group} for group in groups]


def places(crew: Crew) -> int:
    """For how many workers there is room now."""
    import ray

    cpus = (node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
    if not (room := sum(int(each) // (crew.cores or 1) for each in cpus)):
        raise InputError(f"no living node of the cluster has room for a worker of --cores {crew.cores or 1}")
    return min(room, crew.workers or room)


def dispatch(
    orders: Orders, pieces: Iterable[Piece], crew: Crew, new_bench: Callable[[], Path]
) -> Generator[tuple[Path, list[str]]]:
    """For each job as it ends: where its result lies, if it has one, and its faults."""
    import ray
    from ray.exceptions import RayError, RayTaskError

    cores = crew.cores or 1
    options = {"num_cpus": cores, "max_retries": 0, "runtime_env": {"env_vars": environment(cores)}}
    remote: Any = ray.remote(work).options(**options)
    waiting = deque((piece, 1) for piece in pieces)
    running: dict[Any, tuple[Piece, int, Path]] = {}
    try:
        while waiting or running:
            for _ in range(min(len(waiting), places(crew) - len(running))):  # Ray's own queue keeps no order
                (piece, tries), bench = waiting.popleft(), new_bench()
                running[remote.remote(orders, piece, bench, cores)] = piece, tries, bench
            for ended in ray.wait(list(running), timeout=5)[0]:
                piece, tries, bench = running.pop(ended)
                try:
                    report: Report = ray.get(ended)
                except RayTaskError as error:
                    cause = error.cause
                    raise InputError(
                        str(cause) if isinstance(cause, InputError) else f"a node cannot work: {_gist(cause)}"
                    ) from None
                except RayError as error:  # each goes alone now, so that one that crashes takes no others
                    if tries < _TRIES:
                        waiting.extendleft(({name: job}, tries + 1) for name, job in piece.items())
                    else:
                        ((name, job),) = piece.items()
                        shutil.rmtree(bench, ignore_errors=True)  # nothing that it left is trusted
                        yield bench / name, [f"{job.source}: lost {tries} workers: {type(error).__name__}"]
                else:
                    for name in piece:
                        stamp = report.unseen.get(name)
                        yield bench / name, [_changed(stamp, report.node)] if stamp else report.faults[name]
                shutil.rmtree(bench, ignore_errors=True)
    finally:
        for each in running:
            ray.cancel(each, force=True)


def _changed(stamp: Stamp, node: str) -> str:
    """Of a file that a node did not find as stamped. If it is so here, the node is at fault."""
    if stamp.holds():
        raise InputError(unseen(node, stamp.path))
    return f"{stamp.path}: it changed after the run began; run again"


def _gist(error: object) -> str:
    return (str(error).strip() or repr(error)).splitlines()[-1]
