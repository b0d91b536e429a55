"""Which detection is of which labelled object, whether the boxes are upright or rotated."""

from dataclasses import dataclass

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated as rotated_ops
from masthead.scene import Detections, LabelledPicture


@dataclass(frozen=True, eq=False)
class Matches:
    """The N detections of one class in one picture, best first, against its M labels of that class."""

    scores: np.ndarray  # (N,)
    areas: np.ndarray  # (N,)
    label_areas: np.ndarray  # (M,)
    crowd: np.ndarray  # (M,)
    overlaps: np.ndarray  # (N, M) IoU, or for a crowd the share of the detection that lies in it
    hits: np.ndarray  # (N,) at IoU 0.5
    false_alarms: np.ndarray  # (N,) one in a crowd is neither
    # (N, 3) pixels between centres, degrees between headings, and those degrees again if both know the bow;
    # NaN where it is no hit, or cannot be told
    errors: np.ndarray


def match(picture: LabelledPicture, class_id: int, found: Detections, is_rotated: bool) -> Matches:
    """Each detection, best first, takes the free object that it overlaps most. All are of the class."""
    found, of_class = found[np.argsort(-found.scores, kind="stable")], picture.class_ids == class_id
    ops = rotated_ops if is_rotated else box_ops
    boxes, labels = _shapes(found, is_rotated), _shapes(picture, is_rotated)[of_class]
    crowd = picture.crowd[of_class].astype(bool)
    overlaps = ops.iou(boxes, labels)
    overlaps[:, crowd] = ops.share_inside(boxes, labels[crowd])

    free, partners = overlaps * ~crowd, np.full(len(found), -1)
    for row in np.flatnonzero((free >= 0.5).any(axis=1)):
        if free[row].max() >= 0.5:
            partners[row] = free[row].argmax()
            free[:, partners[row]] = 0
    hits = partners >= 0
    false_alarms = ~hits & ~(overlaps[:, crowd] >= 0.5).any(axis=1)

    errors, partnered = np.full((len(found), 3), np.nan), labels[partners[hits]]
    errors[hits, 0] = np.hypot(*(ops.centres(boxes[hits]) - ops.centres(partnered)).T)
    if is_rotated:
        bows_known = found.bows_known and picture.bows_known
        period = 360 if bows_known else 180
        turn = np.degrees(boxes[hits, 4] - partnered[:, 4]) % period
        errors[hits, 1] = np.minimum(turn, period - turn)
        if bows_known:
            errors[:, 2] = errors[:, 1]
    return Matches(
        found.scores, ops.areas(boxes), ops.areas(labels), crowd, overlaps, hits, false_alarms, errors
    )


def _shapes(objects: Detections | LabelledPicture, is_rotated: bool) -> np.ndarray:
    if not is_rotated:
        return objects.boxes.astype(float)
    return rotated_ops.from_upright(objects.boxes) if objects.rotated is None else objects.rotated
