"""The chain's speed, and vessel IDF1 beside ByteTrack: on `lake`, which may be tuned on, and on `sea`."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from common import DATA, WORK, report, run_rival
from scipy.optimize import linear_sum_assignment
from speed import VIDEO, lean_rival, repeated_video

import masthead
from masthead.geometry.boxes import iou

LEAST_IOU, LAST_VESSEL_CLASS = 0.3, 8


class Identity(NamedTuple):
    f1: float
    precision: float
    recall: float


def idf1(video: str, tracks: list[list[tuple]]) -> Identity:
    """Of each frame's rows of id and box. One that lies only on an ignored object is dropped."""
    labels = np.loadtxt(DATA / f"video/{video}.gt.txt", delimiter=",")
    labels[:, 4:6] += labels[:, 2:4]
    together, given = (
        np.zeros((int(labels[:, 1].max()) + 1, 1 + max((int(r[0]) for f in tracks for r in f), default=0))),
        0,
    )
    for frame, rows in enumerate(tracks, 1):
        truth, rows = labels[labels[:, 0] == frame], np.reshape(rows, (-1, 5))
        is_near, is_vessel = iou(truth[:, 2:6], rows[:, 1:]) >= LEAST_IOU, truth[:, 7] <= LAST_VESSEL_CLASS
        given += (is_near[is_vessel].any(axis=0) | ~is_near.any(axis=0)).sum()
        together[np.ix_(truth[is_vessel, 1].astype(int), rows[:, 0].astype(int))] += is_near[is_vessel]
    right, wanted = (
        together[linear_sum_assignment(-together)].sum(),
        (labels[:, 7] <= LAST_VESSEL_CLASS).sum(),
    )
    return Identity(200 * right / (given + wanted), 100 * right / max(given, 1), 100 * right / wanted)


def ours(video: str, fast: bool) -> list[list[tuple]]:
    moments = masthead.Recording(DATA / f"video/{video}.mp4", detector=masthead.Detector(fast=fast)).moments()
    return [[(t.id, *t.box) for t in moment.tracks if t.box and t.label == "vessel"] for moment in moments]


def byte_track(video: str) -> dict[str, list[list[tuple]]]:
    """On our detector's boxes in every frame, as it comes and with thresholds that suit our scores."""
    frames, path = masthead.read_frames(DATA / f"video/{video}.mp4"), WORK / f"{video}-detections.json"
    found = [each[each.labels == "vessel"] for _, each in masthead.Detector(min_score=0.1).stream(frames)]
    path.write_text(json.dumps([np.column_stack([each.boxes, each.scores]).tolist() for each in found]))
    return json.loads(run_rival("byte_track", path))


def frames_a_second(video: Path, *options: str) -> tuple[float, float]:
    """Of the command: with its start-up, and from its tenth frame on."""
    with tempfile.TemporaryDirectory() as out:
        command = [
            sys.executable,
            "-m",
            "masthead",
            "run",
            video,
            "--hfov",
            "90",
            "--height",
            "2",
            "--out",
            out,
        ]
        began = time.perf_counter()
        with subprocess.Popen([*command, "--json", *options], stdout=subprocess.PIPE) as process:
            times = [time.perf_counter() for _ in process.stdout]
    return len(times) / (time.perf_counter() - began), (len(times) - 11) / (times[-1] - times[10])


def report_speed() -> None:
    clip, minute = WORK / "eight-seconds.mp4", repeated_video(6)
    with av.open(VIDEO) as whole, av.open(clip, "w") as cut:
        stream = cut.add_stream_from_template(whole.streams.video[0])
        for packet in islice(whole.demux(video=0), 240):
            packet.stream = stream
            cut.mux(packet)
    frames_a_second(clip)  # fills the cache of compiled graphs
    report(
        "an 8-second clip with start-up, frames a second",
        np.median([frames_a_second(clip)[0] for _ in range(3)]),
        40,
    )
    report("a minute of 1080p", frames_a_second(minute)[1], at_least=60)
    lean_rival(384, 640, "int8")  # exports it
    fast, rival = frames_a_second(minute, "--fast")[1], float(run_rival("track", VIDEO))
    report("  --fast", fast)
    report(f"  times as fast as Ultralytics' track ({rival:.1f})", fast / rival, at_least=2)


if __name__ == "__main__":
    report_speed()
    for video in ("lake", "sea"):
        rivals = {name: idf1(video, tracks).f1 for name, tracks in byte_track(video).items()}
        for name, score in rivals.items():
            report(f"{video}, ByteTrack {name}", score)
        score = idf1(video, ours(video, fast=False))
        title = f"{video}, masthead (precision {score.precision:.0f}, recall {score.recall:.0f})"
        report(title, score.f1, at_least=65 if video == "sea" else None)
        report(
            "  over the better ByteTrack",
            score.f1 - max(rivals.values()),
            at_least=10 if video == "sea" else None,
        )
        report("  --fast", idf1(video, ours(video, fast=True)).f1)
