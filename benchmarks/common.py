"""What the benchmarks share: the data, the rival's environment, and the table of targets."""

import math
import re
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
WORK = ROOT / "runs" / "benchmarks"
# Our name for each of the sources' ship types. A `carrier` carries cars.
KINDS = {
    **dict.fromkeys(["cargo", "bulk_carrier", "container", "carrier"], "cargo"),
    "tanker": "tanker",
    "cruise": "passenger",
    **dict.fromkeys(["warship", "combat_vessel", "patrol_vessel"], "naval"),
    **dict.fromkeys(["tug", "anchor_handling_tug_supply"], "working"),
    "sailing_vessel": "sail",
    **dict.fromkeys(["kayak", "yacht"], "small craft"),
}


class Outcome(NamedTuple):
    status: int
    said: str  # on stderr
    seconds: float  # with start-up
    megabytes: float  # at the peak

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def run_command(arguments: list, prelude: str = "") -> Outcome:
    """`masthead` in an empty folder, after a line of Python. It tells its own peak: rusage adds ours."""
    program = f"""
import atexit, resource, sys
atexit.register(lambda: print("\\0", open("/proc/self/status").read(), file=sys.stderr))
{prelude}
from masthead.cli import main
main()"""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        result = subprocess.run(
            [sys.executable, "-c", program, *map(str, arguments)], cwd=folder, capture_output=True, text=True
        )
        seconds = time.perf_counter() - began
    said, _, status = result.stderr.partition("\0")
    peak = re.search(r"VmHWM:\s*(\d+)", status)
    return Outcome(result.returncode, said.strip(), seconds, int(peak[1]) / 1e3 if peak else math.nan)


def run_rival(*arguments: object) -> str:
    """Run rival.py in an environment of its own, since Ultralytics is AGPL. Gives its last line."""
    environment = ROOT / ".venv-rival"
    python = environment / "bin" / "python"
    if not (environment / "bin" / "trackers").exists():
        venv.create(environment, with_pip=True)
        subprocess.run(
            [python, "-m", "pip", "install", "ultralytics", "onnx", "openvino", "nncf", "lap", "trackers"],
            check=True,
        )
    WORK.mkdir(parents=True, exist_ok=True)
    command = [python, Path(__file__).with_name("rival.py"), *map(str, arguments)]
    return subprocess.check_output(command, cwd=WORK, text=True).splitlines()[-1]


def report(what: str, value: float, at_least: float | None = None, at_most: float | None = None) -> None:
    verdict = ""
    if at_least is not None:
        verdict = f"target {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{what:<58}{value:9.4g}  {verdict}", flush=True)
