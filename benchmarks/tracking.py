"""Vessel IDF1 beside ByteTrack, on `lake`, which may be tuned on, and on `sea`, which may not."""

import json
from typing import NamedTuple

import numpy as np
from common import DATA, WORK, report, run_rival
from scipy.optimize import linear_sum_assignment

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


if __name__ == "__main__":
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
