"""Detecting with every camera of a rig, and one box for what two of them see."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain

import numpy as np

from masthead.detection.detector import Detector
from masthead.panorama.sheet import Sheet
from masthead.panorama.stitcher import checked_moment, views_of
from masthead.rig.file import Rig
from masthead.rig.moments import blind_cameras
from masthead.rig.sights import join_sights
from masthead.scene import Detections, Frame


class AllRound:
    """Each camera is looked through at its own sharpness. Boxes are in the pixels of the rig's panorama."""

    def __init__(self, rig: Rig, detector: Detector | None = None) -> None:
        self.rig, self._detector = rig, detector or Detector()

    def __call__(self, images: Sequence[np.ndarray]) -> Detections:
        """From one picture of each camera. A box across a ring's edges ends past the panorama's width."""
        images = checked_moment(self.rig, images)
        return self._joined(images, [self._detector(image) for image in images])

    def stream(self, moments: Iterable[Sequence[Frame]]) -> Iterator[tuple[Sequence[Frame], Detections]]:
        """Each moment's frames with their detections. Several frames are worked on at once."""
        for pairs in batched(
            self._detector.stream(chain.from_iterable(moments)), len(self.rig.cameras), strict=True
        ):
            frames, sights = zip(*pairs, strict=True)
            yield frames, self._joined([frame.image for frame in frames], sights)

    def _joined(self, images: Sequence[np.ndarray], sights: Sequence[Detections]) -> Detections:
        views = views_of(self.rig, images)
        found, owners, spans, _ = join_sights(self.rig.cameras, views, sights)
        return replace(
            found,
            boxes=Sheet.around(views).boxes(spans).astype(np.float32),
            cameras=np.array([camera.name for camera in self.rig.cameras], object)[owners],
            bearings=spans[:, ::2].mean(axis=1) % math.tau,
            blind=blind_cameras(self.rig, images),
        )
