"""A simulated pod, cued by a radar, through the real detector and reader and MAVLink's bytes.

    python benchmarks/pod.py [--seed N]

Seeds under 2000 were tuned on.
"""

import argparse
import math

import numpy as np
from common import report

from masthead.geometry.earth import towards
from masthead.rig.file import Pod
from masthead.simulation.voyage import Craft, Scene
from masthead.simulation.voyage.pod import pursue

TOLD = Pod(source="0", gimbal="", hfov_deg=(60, 3), height_m=3)
TRIALS, SECONDS = 12, 14


def trial(seed: int) -> tuple[float, float, bool, bool]:
    """When it came on target, the share of the time from 3 s on in the middle third, and what it read.

    The pod is up to 40% later and 20% slower than the rig says. It and the radar are off by a degree or so.
    """
    rng = np.random.default_rng(seed)
    side, name = rng.choice([-1, 1]), f"{'PKUH'[seed % 4]}{rng.integers(100, 999)}"
    start = towards(math.radians(60 * side), rng.uniform(200, 600))
    shape, length = [("launch", 13), ("trawler", 24)][seed % 2]
    craft = Craft(shape, length, tuple(start), side * rng.uniform(120, 180), rng.uniform(2, 8), name)
    true = TOLD.model_copy(
        update={"delay_s": TOLD.delay_s * rng.uniform(0.7, 1.4), "slew_deg_s": 60 * rng.uniform(0.8, 1.3)}
    )
    scene = Scene((craft,), roll_deg=6, pitch_deg=2, seed=seed)
    steps = list(pursue(scene, TOLD, true, SECONDS, error=math.radians(1)))
    times = np.array([step.time for step in steps])
    is_middle = np.array([max(map(abs, step.offset)) < 1 / 6 for step in steps])
    is_on = is_middle & [step.record["state"] == "holding" for step in steps]
    read = steps[-1].record["name"]
    return (
        min(times[is_on], default=math.inf),
        is_middle[times >= 3].mean(),
        read == name,
        read not in (name, None),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2000)
    first = parser.parse_args().seed
    on_target, held, right, wrong = np.array([trial(seed) for seed in range(first, first + TRIALS)]).T
    report(f"of {TRIALS} contacts 60 degrees off, the slowest on target, s", on_target.max(), at_most=3)
    report("  median", np.median(on_target))
    report("from 3 s on in the middle third, the worst, percent", 100 * held.min(), at_least=100)
    report("  mean", 100 * held.mean())
    report(f"names read rightly in {SECONDS} s", right.sum())
    report("  wrongly", wrong.sum())
