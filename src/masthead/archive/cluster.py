"""Starting Ray on this machine, or joining a cluster, and reaching nothing else."""

import logging
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from threading import current_thread, main_thread
from unittest.mock import patch
from urllib.parse import urlsplit

from masthead.errors import InputError
from masthead.overlap import usable_cores

NO_TPU = {"TPU": 0}  # where Ray finds one, it asks a metadata server for its type
_STORE_BYTES = 80 << 20  # about Ray's least: only names pass through it


@dataclass(frozen=True)
class Crew:
    """`workers` processes of `cores` each, on this machine or on the cluster at `address`, HOST:PORT.

    By default they fill either.
    """

    workers: int | None = None
    cores: int | None = None
    address: str | None = None

    def __post_init__(self) -> None:
        if any(number is not None and number < 1 for number in (self.workers, self.cores)):
            raise InputError("the workers, and the cores of each, must be at least 1")

    def on_this_machine(self, jobs: int) -> Crew:
        """Cores that are left over go to the workers that there are."""
        workers = min(jobs, self.workers or max(1, usable_cores() // (self.cores or 1)))
        return Crew(workers, min(usable_cores(), self.cores or max(1, usable_cores() // workers)))


def require_ray() -> None:
    if not find_spec("ray"):
        raise InputError("this needs the ray extra: in the masthead folder, run `pip install '.[ray]'`")


@contextmanager
def kept_private() -> Iterator[None]:
    """A node that is started in this block listens on loopback, and calls nobody.

    Ray has no public switch for this. Outside its one-machine mode, it finds its address by a socket towards
    a public DNS server. Its API server probes cloud metadata even with the dashboard and statistics off.
    """
    with (  # each raises if Ray has renamed it
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.node.Node.start_monitor"),  # the autoscaler
        patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
    ):
        yield


@contextmanager
def connected(crew: Crew, jobs: int) -> Iterator[Crew]:
    """Yields the crew as it is to work. A program that is connected to Ray already stays so."""
    import ray

    if ray.is_initialized():
        yield crew
        return
    with kept_private():
        try:
            with _undisturbed():
                if crew.address:
                    _join(crew.address)
                else:
                    _start(crew := crew.on_this_machine(jobs))
            yield crew
        finally:
            with _undisturbed():
                ray.shutdown()


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Holds a stop back, since half a node is never cleared up. Also undoes Ray's own handling of SIGTERM."""
    stops = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    held: list[int] = []
    handlers = {stop: signal.signal(stop, lambda number, _: held.append(number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        if held:
            signal.raise_signal(held[0])


def _start(crew: Crew) -> None:
    import ray

    ray.init(
        "local",
        num_cpus=(crew.workers or 1) * (crew.cores or 1),
        resources=NO_TPU,
        object_store_memory=_STORE_BYTES,
        include_dashboard=False,
        logging_level=logging.ERROR,
        log_to_driver=False,
        _system_config={"enable_worker_prestart": False, "prestart_worker_first_driver": False},
    )


def _join(address: str) -> None:
    import ray

    try:
        place = urlsplit(f"//{address}")
        if not (place.hostname and place.port):
            raise ValueError("give the head node as HOST:PORT")
        socket.create_connection((place.hostname, place.port), 10).close()  # Ray would try for minutes
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise InputError(f"cannot join a Ray cluster at {address}: {cause}") from None
