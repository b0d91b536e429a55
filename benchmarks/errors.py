"""Errors on the field sets and videos, by cause: `python benchmarks/errors.py [MODEL.onnx]`."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from accuracy import FIELD
from common import DATA
from tracking import LAST_VESSEL_CLASS

import masthead
from masthead.geometry.boxes import iou
from masthead.metrics.matching import match
from masthead.scene import Detections, LabelledPicture

VESSEL, FAINTEST = 0, 0.05


def outcomes(picture: LabelledPicture, found: Detections, threshold: float) -> Iterator[str]:
    """One for each labelled vessel, and one for each false alarm."""
    vessels, sure = found[found.class_ids == VESSEL], found[found.scores >= threshold]
    matches, labels = match(picture, VESSEL, vessels, False), picture.boxes[picture.class_ids == VESSEL]
    is_sure = matches.scores >= threshold
    for label, overlaps in zip(labels[~matches.crowd], matches.overlaps.T[~matches.crowd], strict=True):
        if (overlaps[is_sure] >= 0.5).any():
            yield "found"
        elif (overlaps >= 0.5).any():
            yield "seen too faintly"
        elif (overlaps[is_sure] > 0.15).any():
            yield "boxed in part, or with another"
        else:
            yield "called something else" if (iou(label[None], sure.boxes) > 0.4).any() else "not seen"
    for overlaps in matches.overlaps[matches.false_alarms & is_sure]:
        yield "false, on a vessel" if overlaps.max(initial=0) > 0.05 else "false, where no label is"


def stills(name: str) -> Iterator[tuple[LabelledPicture, np.ndarray]]:
    for picture in masthead.read_dataset(DATA / f"boxes/val-{name}.json").pictures:
        yield picture, masthead.read_picture(picture.path)


def frames(name: str) -> Iterator[tuple[LabelledPicture, np.ndarray]]:
    """Every tenth of a video. What is no vessel is a region to ignore."""
    video, truth = DATA / f"video/{name}.mp4", np.loadtxt(DATA / f"video/{name}.gt.txt", delimiter=",")
    for frame in islice(masthead.read_frames(video), 0, None, 10):
        rows = truth[truth[:, 0] == frame.index + 1]
        picture = LabelledPicture(
            video,
            *frame.image.shape[1::-1],
            boxes=np.column_stack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]),
            class_ids=np.full(len(rows), VESSEL),
            crowd=rows[:, 7] > LAST_VESSEL_CLASS,
        )
        yield picture, frame.image


if __name__ == "__main__":
    detector = masthead.Detector(*sys.argv[1:], min_score=FAINTEST, kinds=False)
    for name, read in (dict.fromkeys(FIELD, stills) | dict.fromkeys(("lake", "sea"), frames)).items():
        counts = Counter(
            outcome
            for picture, image in read(name)
            for outcome in outcomes(picture, detector(image), detector.card.min_score)
        )
        print(name, dict(sorted(counts.items())))
