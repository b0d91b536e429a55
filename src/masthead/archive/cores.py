"""Holding a worker to its cores. Ray only counts them."""

import errno
import os
import socket
import sys
from contextlib import suppress
from functools import cache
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


@cache
def keep_to(cores: int) -> list[socket.socket]:
    """On Linux, pins every thread, the decoder's too, to the cores that the fewest other workers have.

    A claim is a name in the kernel's table of local sockets, so it ends with its process.
    """
    cv2.setNumThreads(cores)
    if sys.platform != "linux":
        return []
    allowed = sorted(os.sched_getaffinity(0))
    claims: dict[int, socket.socket] = {}
    for sharers in count():
        for core in allowed:
            if len(claims) < cores and core not in claims and (claim := _claim(f"{core}-{sharers}")):
                claims[core] = claim
        if len(claims) == min(cores, len(allowed)):
            break
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), claims)
    return list(claims.values())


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
