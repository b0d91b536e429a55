"""Holding a worker to its cores. Ray only counts them."""

import errno
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

import cv2


def environment(cores: int) -> dict[str, str]:
    """For a worker's process. The runtimes follow Python's count."""
    return {
        "PYTHON_CPU_COUNT": str(cores),
        "OPENBLAS_NUM_THREADS": "1",
        "RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1",  # a node's workers share its GPU
    }


@contextmanager
def kept_to(cores: int) -> Iterator[None]:
    """On Linux, pins every thread, the decoder's too, to the cores that the fewest other workers are using.

    A claim is a name in the kernel's table of local sockets, so it also ends with its process.
    """
    cv2.setNumThreads(cores)
    with ExitStack() as claims:
        if sys.platform == "linux":
            allowed, own = os.sched_getaffinity(os.getppid()), set[int]()  # the node's
            for core, sharers in ((core, sharers) for sharers in count() for core in sorted(allowed)):
                if core not in own and (claim := _claim(f"{core}-{sharers}")):
                    claims.enter_context(claim)
                    own.add(core)
                if len(own) == min(cores, len(allowed)):
                    break
            for thread in Path("/proc/self/task").iterdir():
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(int(thread.name), own)
        yield


def _claim(name: str) -> socket.socket | None:
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0masthead-core-{name}")
    except OSError as error:
        claim.close()
        if error.errno != errno.EADDRINUSE:
            raise
        return None
    return claim
