"""The detector's errors on the field sets, by cause: `python benchmarks/errors.py [MODEL.onnx]`."""

import sys
from collections import Counter
from collections.abc import Iterator

from accuracy import FIELD
from common import DATA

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


if __name__ == "__main__":
    detector = masthead.Detector(*sys.argv[1:], min_score=FAINTEST, kinds=False)
    for name in FIELD:
        counts = Counter(
            outcome
            for picture in masthead.read_dataset(DATA / f"boxes/val-{name}.json").pictures
            for outcome in outcomes(
                picture, detector(masthead.read_picture(picture.path)), detector.card.min_score
            )
        )
        print(name, dict(sorted(counts.items())))
