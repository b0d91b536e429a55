"""Files from the browser, streamed to disk."""

import re
import shutil
from collections.abc import AsyncIterable
from pathlib import Path
from typing import Literal

from starlette.concurrency import run_in_threadpool

from masthead.errors import InputError
from masthead.files import written_aside

type Role = Literal["video", "nav", "mission"]
_MOST_BYTES = {"nav": 1e9, "mission": 50e6}
_RESERVE = 500e6  # bytes of the disk that are left, for a live log among others


def limits(video_bytes: float) -> dict[str, float]:
    return {"video": video_bytes} | {role: min(most, video_bytes) for role, most in _MOST_BYTES.items()}


def plain_name(name: str, role: Role) -> str:
    """One step of a path on any system. A video never passes for a rig file, which could name other files."""
    name = re.sub(r"[^\w.()+ -]", "_", re.split(r"[/\\]", name)[-1])[-60:].strip(". ") or role
    return f"{name}_" if name.lower().endswith(".toml") else name


async def receive(chunks: AsyncIterable[bytes], size: int, most: float, path: Path) -> None:
    """`size` is what the sender declares. Nothing is left of a file that is refused or broken off."""
    if size > most:
        raise InputError(f"{path.name}: larger than the limit of {most / 1e9:g} GB")
    with written_aside(path, durable=False) as aside, aside.open("wb") as file:
        if size > shutil.disk_usage(aside).free - _RESERVE:
            raise InputError(f"{path.name}: the disk has no room for it")
        async for chunk in chunks:
            await run_in_threadpool(file.write, chunk)
            if file.tell() > size:
                raise InputError(f"{path.name}: longer than it was said to be")
