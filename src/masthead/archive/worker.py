"""What runs in a worker's process."""

import os
import socket
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from masthead.archive.cores import kept_to
from masthead.archive.jobs import Job, Stamp
from masthead.archive.tasks import Looking, Task
from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.startup import own_the_process

type Piece = dict[str, Job]  # by the name of its result


@dataclass(frozen=True)
class Orders:
    task: Task
    looking: Looking
    fingerprint: str


@dataclass(frozen=True)
class Report:
    node: str
    faults: dict[str, list[str]]  # of each job that was tried
    unseen: dict[str, Stamp]  # of each other: a file that is not as stamped


def work(orders: Orders, piece: Piece, bench: Path, cores: int) -> Report:
    """Leaves the results in `bench`. It raises only if this node is of no use."""
    with kept_to(cores):
        return _work(orders, piece, bench)


def _work(orders: Orders, piece: Piece, bench: Path) -> Report:
    node = socket.gethostname()
    if not bench.is_dir():
        raise InputError(unseen(node, bench.parents[1]))
    try:
        detector = _detector(orders.looking, orders.fingerprint)
    except InputError as error:
        raise InputError(f"on the node {node}: {error}") from None
    missed = {name: stamp for name, job in piece.items() for stamp in job.stamps if not stamp.holds()}
    tried = (name for name in piece if name not in missed)
    return Report(
        node, {name: _do(orders.task, piece[name], detector, bench / name) for name in tried}, missed
    )


def unseen(node: str, path: Path) -> str:
    return f"the node {node} does not see {path} as this one does; every node needs it at that path"


@lru_cache(maxsize=1)
def _detector(looking: Looking, fingerprint: str) -> Detector:
    own_the_process()
    detector = looking.detector()
    if looking.fingerprint() != fingerprint:
        raise InputError("the model, or masthead's version, is not the one that the run began with")
    return detector


def _do(task: Task, job: Job, detector: Detector, target: Path) -> list[str]:
    """A damaged recording leaves what could be read. Any other failure leaves nothing."""
    faults: list[Exception] = []
    aside = target.with_name(f".{target.name}")
    try:
        task.do(job, detector, aside, faults.append)
        if aside.exists():
            for path in aside.iterdir() if aside.is_dir() else [aside]:
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            aside.rename(target)
        elif not faults:
            raise InputError("it has no frames")
    except Exception as error:
        faults.append(error)
    texts = (str(fault) if isinstance(fault, InputError | OSError) else repr(fault) for fault in faults)
    return [text if str(job.source) in text else f"{job.source}: {text}" for text in texts]
