"""Overlapping the stages of a stream, in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def core_limit() -> int:
    """The cores that PYTHON_CPU_COUNT gives this process, or 0. A runtime's own count knows nothing of it."""
    return usable_cores() if os.environ.get("PYTHON_CPU_COUNT", "").isdigit() else 0


def map_ahead[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map`, in order, with `work` done on threads while the caller reads the next items.

    If reading fails, the results that were under way come first.
    """
    pending: deque[Future[Result]] = deque()
    remaining = iter(items)
    with ThreadPoolExecutor(threads) as pool:
        while True:
            try:
                pending.append(pool.submit(work, next(remaining)))
            except Exception as ending:
                yield from (future.result() for future in pending)
                if isinstance(ending, StopIteration):
                    return
                raise
            while pending and (pending[0].done() or len(pending) > threads + 1):
                yield pending.popleft().result()
