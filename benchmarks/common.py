"""What the benchmarks share: the data, the rival's environment, and the table of targets."""

import subprocess
import venv
from pathlib import Path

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
