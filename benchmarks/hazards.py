"""Hazards planted in simulated patrols, through the real detector.

    python benchmarks/hazards.py [--seed N] [--count N]

Seeds under 3000 were tuned on. Every other patrol comes back the same way. It takes about 20 minutes, and
--reuse scores the logs of the last run again.
"""

import argparse
import math
import multiprocessing
import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from shutil import rmtree

import numpy as np
from common import WORK, report
from voyages import watching

from masthead.geometry.earth import offset_between
from masthead.inspection.waterway import inspect
from masthead.scene import Shot
from masthead.simulation.patrol import RIG, Waterway, any_waterway
from masthead.simulation.patrol.sketch import CLASSES
from masthead.simulation.patrol.waterway import PLANTED
from masthead.voyage.log import LogWriter

METRES, RATE = 800, 5


def patrol(seed: int) -> Path:
    waterway, folder = any_waterway(seed, METRES), WORK / "patrols" / str(seed)
    if not (folder / "done").exists():
        rmtree(folder, ignore_errors=True)
        for leg in range(1 + seed % 2):
            watch, cameras = watching(waterway.scene(0, bool(leg)), RIG, waterway.seconds, seed % 4 < 2)
            with closing(LogWriter(folder / f"leg-{leg}", RIG, CLASSES)) as log:
                log.note("sizes", [[1280, 720]])
                for time in (np.arange(waterway.seconds * RATE) / RATE).tolist():
                    shots = [Shot(image.view) for image in cameras(time)]
                    log.add(watch.update(time, shots), shots, watch.views)
        (folder / "done").touch()
    return folder


def score(waterway: Waterway, folder: Path, tally: Counter, errors: list[tuple[float, float]]) -> None:
    """A finding is a plant's if it names its hazard within 15 m of it, or of its hull and its wake."""
    unclaimed = list(inspect(folder, waterway.mission()).findings)
    for what, at, craft, _ in (plant for plant in waterway.plants if plant.what in PLANTED):
        reach = 15 + (craft.length / 2 + 20 * craft.speed if craft else 0)
        misses = {
            each: math.dist(offset_between(waterway.origin, each.place), waterway.offset_of(at))
            for each in unclaimed
            if each.hazard == what and each.place
        }
        own = [each for each, miss in misses.items() if miss < reach]
        unclaimed = [each for each in unclaimed if each not in own]
        tally.update({("planted", what): 1, ("once", what): len(own) == 1, "repeats": len(own[1:])})
        errors += [(misses[each], each.doubt_m) for each in own if craft and craft.length < 3]
        if len(own) != 1:
            print(f"  {folder.name}: {what} at {at[0]:.0f}, {at[1]:.0f} was found {len(own)} times")
    for each in unclaimed:
        print(f"  {folder.name}: false {each.hazard}, {each.evidence[0].voyage.name} {each.evidence[0].key}")
    tally.update({"false": len(unclaimed), "metres": waterway.metres})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3000)
    parser.add_argument("--count", type=int, default=16, help="patrols, of about seven hazards each")
    parser.add_argument("--reuse", action="store_true")
    options = parser.parse_args()
    seeds, tally, errors = range(options.seed, options.seed + options.count), Counter(), []
    if not options.reuse:
        rmtree(WORK / "patrols", ignore_errors=True)
    with ProcessPoolExecutor(os.process_cpu_count(), multiprocessing.get_context("spawn")) as pool:
        for seed, folder in zip(seeds, pool.map(patrol, seeds), strict=True):
            score(any_waterway(seed, METRES), folder, tally, errors)
    for what in PLANTED:
        print(f"{what:<20}{tally['once', what]:3} of {tally['planted', what]}")
    planted, once = (sum(tally[key, what] for what in PLANTED) for key in ("planted", "once"))
    report(f"of {planted} hazards, found once, % (simulated)", 100 * once / planted, at_least=95)
    false = 1000 * (tally["false"] + tally["repeats"]) / tally["metres"]
    report(f"false or repeated findings a km, over {tally['metres'] / 1000:.1f} km", false, at_most=1)
    misses, doubts = np.transpose(errors)
    report("small things' median error of place, m", float(np.median(misses)))
    report("within their stated doubt, %", 100 * float((misses < doubts).mean()))
