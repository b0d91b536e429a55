"""The report of an 8-hour voyage: its time, its size, and its frames in Chromium.

python benchmarks/report.py
"""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle

import numpy as np
from common import ROOT, WORK, report

from masthead.simulation.patrol import Waterway
from masthead.simulation.patrol.sketch import sketch
from masthead.simulation.patrol.waterway import PLANTED

sys.path.append(str(ROOT / "tests"))
from browser import chromium, page_at

VOYAGE = WORK / "report" / "voyage"
# Does a step of `move` at each frame, and gives the milliseconds between frames.
FRAMES = """async (move) => {
  const svg = document.querySelector(".live"), times = [], keys = ["ArrowLeft", "ArrowRight"];
  const box = (svg.scrollIntoView(), svg.getBoundingClientRect());
  const wheel = { ctrlKey: true, clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const step = {
    zooming: (n) => svg.dispatchEvent(new WheelEvent("wheel", { ...wheel, deltaY: n < 90 ? -20 : 20 })),
    panning: (n) => svg.dispatchEvent(new KeyboardEvent("keydown", { key: keys[(n >> 2) % 2] })),
    scrolling: () => scrollBy(0, 100),
  }[move];
  for (let n = 0; n < 180; n++) {
    step(n);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, n) => time - times[n]);
}"""


def write_voyage() -> None:
    waterway, kinds = Waterway(), cycle([*PLANTED, "mark", *["rubbish"] * 12])
    while waterway.seconds < 8 * 3600:
        waterway.extend(next(kinds))
    aside = VOYAGE.with_name("partial")
    shutil.rmtree(aside, ignore_errors=True)
    sketch(waterway, waterway.scene(), aside).rename(VOYAGE)


def busy(meter) -> float:
    metrics = meter.send("Performance.getMetrics")["metrics"]
    return next(each["value"] for each in metrics if each["name"] == "TaskDuration")


if __name__ == "__main__":
    if not VOYAGE.exists():
        write_voyage()
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        said = subprocess.check_output([sys.executable, "-m", "masthead", "report", VOYAGE, "--json"])
        seconds.append(time.perf_counter() - began)
    report("findings", len(json.loads(said)["findings"]))
    report("seconds for the command, median of 3", np.median(seconds), at_most=10)
    report("  of processor time, mean", (os.times().children_user + os.times().children_system) / 3)
    report("MB in all its files", sum(f.stat().st_size for f in VOYAGE.glob("report/*")) / 1e6, at_most=50)
    with chromium() as browser, page_at(browser, (VOYAGE / "report" / "report.html").as_uri()) as page:
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart")
        report("seconds to open", loaded / 1000)
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})
        for move in ("zooming", "panning", "scrolling"):
            before, frames, after = busy(meter), page.evaluate(FRAMES, move), busy(meter)
            report(f"frames a second while {move}", 1000 / np.mean(frames), at_least=30)
            report("  ms of the page's thread for each", 1000 * (after - before) / len(frames))
