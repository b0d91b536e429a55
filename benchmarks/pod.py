"""A simulated pod, cued by a radar, through the real detector and reader and MAVLink's bytes.

    python benchmarks/pod.py [--seed N] [--trials N] [--live]

With --live, each trial is a `masthead run` in real time, which needs mediamtx: see scripts/install-peers.
Seeds under 4000 were tuned on.
"""

import argparse
import json
import math
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from common import ROOT, report
from pymavlink.dialects.v20 import common as mavlink

from masthead.geometry.earth import bearing_of, towards
from masthead.navigation.sentences import MILE, sentence_of
from masthead.rig.file import read_rig
from masthead.rig.links import Pod
from masthead.simulation.stream import Encoder
from masthead.simulation.voyage import Cameras, Craft, Scene
from masthead.simulation.voyage.pod import SimulatedPod, Step, pursue

sys.path.append(str(ROOT / "tests"))
from peers import Receiver, free_port, rtsp_server

TOLD = Pod(source="0", gimbal="", hfov_deg=(60, 3), height_m=3)
SECONDS = 14
RIG = """
[links]
nav = "udp://127.0.0.1:{nav}"

[[camera]]
name = "bow"
source = "{server}/bow"
hfov_deg = 60
height_m = 3

[pod]
source = "{server}/pod"
gimbal = "{gimbal}"
hfov_deg = [{told.hfov_deg[0]}, {told.hfov_deg[1]}]
height_m = {told.height_m}
"""


def pursue_live(scene: Scene, told: Pod, true: Pod, seconds: float, error: float) -> Iterator[Step]:
    """As `pursue`, with a bow camera too. Time starts at the radar's first report, once masthead is up."""
    rng, records, nav = np.random.default_rng(scene.seed), [], free_port(socket.SOCK_DGRAM)
    pod = SimulatedPod(scene, true, tuple(rng.normal(0, (error, error / 2))))
    autopilot = mavlink.MAVLink(None, 7, 1)
    beat = autopilot.heartbeat_encode(
        mavlink.MAV_TYPE_SURFACE_BOAT, mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, 0, 0, 0
    )
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server, gimbal = stack.enter_context(rtsp_server(folder)), stack.enter_context(closing(Receiver()))
        (rig := folder / "rig.toml").write_text(
            RIG.format(server=server, nav=nav, gimbal=gimbal.address, told=told)
        )
        bow = Cameras(scene, read_rig(rig), (640, 360))
        from_bow = stack.enter_context(closing(Encoder(f"{server}/bow", (640, 360))))
        from_pod = stack.enter_context(closing(Encoder(f"{server}/pod", (1280, 720))))
        instruments = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        command = [sys.executable, "-m", "masthead", "run", rig, "--json", "--out", folder / "voyage"]
        run = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        (reader := threading.Thread(target=records.extend, args=[map(json.loads, run.stdout)])).start()
        stack.callback(reader.join)
        stack.callback(run.terminate)
        began, reports, film_at = math.inf, 0, time.monotonic()
        while (now := max(0, time.monotonic() - began)) < seconds and run.poll() is None:
            if began == math.inf and records and "pod-blind" not in str(records[-1]["alerts"]):
                began = time.monotonic()
            if chunk := b"".join(got := gimbal.got):
                pod.hear(chunk, now)
                gimbal.socket.sendto(beat.pack(autopilot), gimbal.sender)
                got.clear()
            if time.monotonic() < film_at:
                time.sleep(0.005)
                continue
            film_at = max(film_at + 0.1, time.monotonic())
            lines = [f"HCHDT,{math.degrees(scene.attitude(now)[0]) % 360:.2f},T"]
            if now > 2.5 * reports:
                offset, reports = scene.offset_of(scene.crafts[0], now), reports + 1
                bearing = math.degrees(bearing_of(offset) + rng.normal(0, error)) % 360
                lines.append(f"RATTM,07,{math.hypot(*offset) / MILE:.3f},{bearing:.1f},T,,,T,,,N,,T,")
            for line in lines:
                instruments.sendto(sentence_of(line).encode(), ("127.0.0.1", nav))
            image, view = pod.film(now)
            from_pod.send(image)
            from_bow.send(bow(now)[0])
            if now:
                yield Step(now, image, pod.offset_in(view, now), records[-1]["pod"])
    if run.returncode:
        raise SystemExit(f"masthead run ended with {run.returncode}")


def trial(seed: int, live: bool = False) -> tuple[float, float, bool, bool]:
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
    steps = list((pursue_live if live else pursue)(scene, TOLD, true, SECONDS, error=math.radians(1)))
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
    parser.add_argument("--seed", type=int, default=4000)
    parser.add_argument("--trials", type=int, default=24)
    parser.add_argument("--live", action="store_true")
    asked = parser.parse_args()
    on_target, held, right, wrong = np.array(
        [trial(asked.seed + n, asked.live) for n in range(asked.trials)]
    ).T
    report(f"of {asked.trials} contacts 60 degrees off, the slowest on target, s", on_target.max(), at_most=3)
    report("  median", np.median(on_target))
    report("from 3 s on in the middle third, the worst, percent", 100 * held.min(), at_least=100)
    report("  mean", 100 * held.mean())
    report(f"names read rightly in {SECONDS} s", right.sum())
    report("  wrongly", wrong.sum())
