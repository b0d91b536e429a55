"""`masthead archive detect` on one single-core worker and on two: whole commands, Ray's start included.

python benchmarks/archive.py [VIDEOS]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import report

from masthead.simulation.clip import write_clip


def timed(videos: Path, out: Path, workers: int) -> float:
    command = ["archive", "detect", videos, "--out", out, "--workers", workers, "--cores", 1]
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "masthead", *map(str, command)], check=True)
    return time.perf_counter() - began


def main(count: int = 10) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        videos = write_clip(folder / "videos" / "0.mp4").parent
        start = timed(videos, folder / "warm", 1)  # also fills the cache of compiled graphs
        for number in range(1, count):
            shutil.copy(videos / "0.mp4", videos / f"{number}.mp4")
        one, two = timed(videos, folder / "one", 1), timed(videos, folder / "two", 2)
        results = [
            {file.name: file.read_text() for file in (folder / out).glob("*.jsonl")} for out in ("one", "two")
        ]
        assert results[0] == results[1] and len(results[0]) == count
        report("one clip, with Ray's start, s", start)
        report(f"{count} clips on one worker, s", one)
        report(f"{count} clips on two workers, s", two)
        report("two workers against one", one / two, at_least=1.7)
        report("again, with nothing to do, s", timed(videos, folder / "two", 2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
