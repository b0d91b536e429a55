"""Kills, a full disk, and a day of tracks.

python benchmarks/endurance.py [kills] [disk] [training] [day]
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from common import DATA, report, run_command

import masthead
from masthead.rig.camera import Camera
from masthead.scene import Detections, Shot
from masthead.simulation.voyage import Cameras, Scene
from masthead.voyage.log import FILE, LogWriter

RUN = [sys.executable, "-m", "masthead", "run", DATA / "video/lake.mp4", "--hfov", "70", "--fast", "--json"]


def lost_seconds(folder: Path, said: list[bytes]) -> float:
    """Of what the command had printed. It raises if the log is there and does not open."""
    told = [json.loads(line)["seconds"] for line in said if line.endswith(b"\n")]
    if not told and not (folder / FILE).exists():
        return 0
    with masthead.open_voyage(folder) as voyage:
        assert voyage.rows("PRAGMA integrity_check") == [("ok",)]
        last = voyage.rows("SELECT max(seconds) FROM moments")[0][0]
    masthead.inspect(folder)
    return max(told, default=0) - (last or 0)


def kills(count: int = 100) -> None:
    """Each comes after the folder appears: every fifth within 20 ms, while the log is being made."""
    rng, losses, unopened = random.Random(0), [], 0
    for number in range(count):
        with tempfile.TemporaryDirectory() as scratch:
            folder, said = Path(scratch, "voyage"), []
            with subprocess.Popen([*RUN, "--out", folder], stdout=subprocess.PIPE) as process:
                (reader := threading.Thread(target=said.extend, args=[process.stdout])).start()
                while not folder.exists():
                    time.sleep(0.001)
                time.sleep(rng.uniform(0, 1.5 if number % 5 else 0.02))
                process.kill()
                reader.join()
            try:
                losses.append(lost_seconds(folder, said))
            except masthead.InputError as error:
                unopened += 1
                print(f"  {error}")
    report(f"of {count} killed logs, those that did not open", unopened, at_most=0)
    report("the most that one lost, s", max(losses), at_most=1)


def disk() -> None:
    """A limit on a file's size stands in for a full disk."""
    losses, tracebacks = [], 0
    for most in (20_000, 100_000, 400_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            result = subprocess.run(
                [*RUN, "--out", folder],
                capture_output=True,
                preexec_fn=lambda most=most: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
            )
            print(f"  at {most} bytes: {result.stderr.decode().strip().splitlines()[-1]}")
            tracebacks += b"Traceback" in result.stderr or not result.returncode
            losses.append(lost_seconds(Path(folder), result.stdout.splitlines(keepends=True)))
    report("full disks with a traceback, or with no error", tracebacks, at_most=0)
    report("the most that one lost, s", max(losses), at_most=1)


def training() -> None:
    """Killed, and then out of room for its next checkpoint, it must keep the last and go on from it."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*RUN[:3], "train", DATA / "boxes/val-buoys.json", "--minutes", "0.3", "--out", folder]
        checkpoint = Path(folder, "checkpoint.safetensors")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while not (checkpoint.exists() and any(Path(folder).glob(".partial-*"))):
                time.sleep(0.001)
            process.kill()  # in the middle of a save
        saved = checkpoint.read_bytes()
        full = run_command(command[3:], "resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))")
        print(f"  {full.said.splitlines()[-1]}")
        is_whole = full.status == 1 and "Traceback" not in full.said and checkpoint.read_bytes() == saved
        report("a full disk is told, and leaves the checkpoint", is_whole, at_least=1)
        report("the exit status of the run that resumes", run_command(command[3:]).status, at_most=0)
        report("files left half-written", len(list(Path(folder).glob(".partial-*"))), at_most=0)


class Passing(masthead.Detector):
    """In place of the network: four boats at a time, each in sight for 20 s."""

    seconds = 0.0

    def __call__(self, image: np.ndarray) -> Detections:
        ages = (self.seconds + 8 * np.arange(4)) % 34
        left = (20 + 75 * np.arange(4) + ages)[ages < 20]
        boxes = np.column_stack([left, 0 * left + 95, left + 24, 0 * left + 107]).astype(np.float32)
        return Detections(
            boxes, np.full(len(left), 0.8, np.float32), np.zeros(len(left), int), self.card.classes
        )

    def look_for(self, image: np.ndarray, boxes: np.ndarray) -> Detections:
        return self(image)[:0]


def day(hours: int = 24) -> None:
    """One small frame a second, through the tracker, the alarms and the log."""
    rig, detector = (
        masthead.Rig(cameras=[Camera(name="bow", hfov_deg=60, height_m=4)], position=(53, 5)),
        Passing(),
    )
    cameras = Cameras(Scene(roll_deg=0, pitch_deg=0, yawing_deg=0, course_deg=0), rig, (320, 180))
    pictures = [cameras(time)[0] for time in (0, 0.3)]
    watch, costs, sizes = masthead.Watch(rig, start=1.8e9, detector=detector), [], []
    with tempfile.TemporaryDirectory() as folder, closing(LogWriter(Path(folder), rig, ["vessel"])) as log:
        for hour in range(hours):
            began = time.thread_time()
            for second in range(3600 * hour, 3600 * (hour + 1)):
                Passing.seconds, shots = second, [Shot(pictures[second % 2].view)]
                log.add(moment := watch.update(second, shots), shots, watch.views)
            costs.append((time.thread_time() - began) / 3.6)
            sizes.append(psutil.Process().memory_info().rss / 1e6)
    report(f"tracks in {hours} hours (simulated)", max(track.id for track in moment.tracks))
    report("ms a frame, in the first three hours", np.mean(costs[:3]))
    report("  in the last three, over that", np.mean(costs[-3:]) / np.mean(costs[:3]), at_most=1.15)
    report("MB gained after the second hour", sizes[-1] - sizes[1], at_most=5)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (kills, disk, training, day)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts)
    for name in parser.parse_args().parts or parts:
        parts[name]()
