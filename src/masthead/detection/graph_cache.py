"""Compiled OpenVINO graphs on disk. Loading one takes a sixth of the time of compiling it."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import Any

from platformdirs import user_cache_path

from masthead.files import written_aside

MAX_MODEL_BYTES = 16 * 2**20
_MAX_FILES = 32


def compiled_once(description: str, build: Callable[[], Any], load: Callable[[BytesIO], Any]) -> Any:
    """The graph that was kept under this description, or else a new one, which is then kept.

    OpenVINO's own cache rewrites files in place, under any other process that has them mapped.
    A cache that is damaged or cannot be written costs only time.
    """
    folder = user_cache_path("masthead") / "openvino"
    path = folder / f"{hashlib.sha256(description.encode()).hexdigest()}.blob"
    with suppress(OSError, RuntimeError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return load(BytesIO(stored[32:]))
    graph = build()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        blob = graph.export_model().getvalue()
        with written_aside(path, durable=False) as aside:
            aside.write_bytes(hashlib.sha256(blob).digest() + blob)
        for stale in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime)[:-_MAX_FILES]:
            stale.unlink()
    return graph
