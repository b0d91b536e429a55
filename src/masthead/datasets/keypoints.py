"""A ship's rotated box from the keypoints of its bow and stern."""

from collections.abc import Sequence

import numpy as np

from masthead.geometry.rotated import corners


def has_bow_and_stern(names: Sequence[str]) -> bool:
    return all(any(end in name.lower() for name in names) for end in ("bow", "stern"))


def hull_corners(
    names: Sequence[str], keypoints: Sequence[float], box_size: Sequence[float]
) -> list[float] | None:
    """From COCO's x, y and visibility for each name. None unless every bow and stern point is marked.

    The breadth is that between points on the two sides. Without any, it is what fills the upright box.
    """
    if len(keypoints) != 3 * len(names) or not has_bow_and_stern(names):
        return None
    points = np.reshape(keypoints, (-1, 3))
    bow, stern = (points[[end in name.lower() for name in names]] for end in ("bow", "stern"))
    ends = np.vstack([bow, stern])
    keel = bow[:, :2].mean(axis=0) - stern[:, :2].mean(axis=0)
    if not ends[:, 2].all() or not (length := np.hypot(*keel)):
        return None
    cos, sin = keel / length
    if len(ends) > 2:
        breadth = np.ptp(ends[:, :2] @ [-sin, cos])
    else:
        breadth = max(1, (np.asarray(box_size) - abs(keel)) @ [abs(sin), abs(cos)])
    centre = stern[:, :2].mean(axis=0) + keel / 2
    return corners(np.array([[*centre, length, breadth, np.arctan2(sin, cos)]])).ravel().tolist()
