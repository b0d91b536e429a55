"""Small pictures for the browser, which draws the tracks itself. Places on them are shares of their sides."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from masthead.imaging.resample import resize
from masthead.imaging.rgb import jpeg_of
from masthead.panorama.compose import Composer
from masthead.panorama.sheet import Sheet
from masthead.rig.camera import Camera

type Record = dict[str, Any]
_CAMERA_SIDE, _PANORAMA_WIDTH, _PANORAMA_HEIGHT, _QUALITY = 960, 1440, 480, 72


def camera_picture(image: np.ndarray, camera: str, tracks: Sequence[Record]) -> Record:
    """`tracks` are as in the JSON of `run`."""
    size = image.shape[1::-1]
    boxes = [(t["id"], np.array(t["box"])) for t in tracks if t["box"] and t["camera"] == camera]
    small = resize(image, *_scaled(size, _CAMERA_SIDE / max(size)))
    return _picture(small, [(track, box / (size * 2)) for track, box in boxes], {camera: [(0, 1)]})


def usual_size(camera: Camera) -> tuple[int, int]:
    """For one that has given no picture."""
    return (camera.intrinsics.width, camera.intrinsics.height) if camera.intrinsics else (1280, 720)


class Panorama:
    """The stitcher's, from pictures that are first made small."""

    def __init__(self, cameras: Sequence[Camera]) -> None:
        self._cameras, self._sizes = cameras, [usual_size(camera) for camera in cameras]
        self._composer: Composer | None = None

    def picture(self, images: Sequence[np.ndarray | None], tracks: Sequence[Record]) -> Record:
        """It is black where a camera gives none."""
        sizes = [old if i is None else i.shape[1::-1] for i, old in zip(images, self._sizes, strict=True)]
        if not self._composer or sizes != self._sizes:
            self._sizes = sizes
            self._composer = self._laid_out(images)
        sheet = self._composer.sheet

        def on_sheet(span: np.ndarray) -> list[np.ndarray]:
            """One that lies across a ring's edges is at both."""
            box = sheet.boxes(span[None])[0] / ((sheet.width, sheet.height) * 2)
            return [box, box - [1, 0, 1, 0]] if sheet.is_ring and box[2] > 1 else [box]

        boxes = [
            (track["id"], box)
            for track in tracks
            if track["box"]
            for box in on_sheet(self._views[track["camera"]].spans(np.array([track["box"]]))[0])
        ]
        columns = {name: [box[::2] for box in on_sheet(view.span)] for name, view in self._views.items()}
        return _picture(self._composer(self._shrunk(images)), boxes, columns)

    def _laid_out(self, images: Sequence[np.ndarray | None]) -> Composer:
        self._views = {c.name: c.view(*size) for c, size in zip(self._cameras, self._sizes, strict=True)}
        whole = Sheet.around(list(self._views.values()))
        scale = min(_PANORAMA_WIDTH / whole.width, _PANORAMA_HEIGHT / whole.height)
        self._small = [_scaled(size, scale) for size in self._sizes]
        views = [camera.view(*size) for camera, size in zip(self._cameras, self._small, strict=True)]
        return Composer(views, self._shrunk(images), "arc")  # a seam would cost more, and be laid only once

    def _shrunk(self, images: Sequence[np.ndarray | None]) -> list[np.ndarray]:
        return [
            np.zeros((height, width, 3), np.uint8) if image is None else resize(image, width, height)
            for image, (width, height) in zip(images, self._small, strict=True)
        ]


def _scaled(size: Sequence[int], scale: float) -> tuple[int, int]:
    width, height = (max(1, round(side * min(scale, 1))) for side in size)
    return width, height


def _picture(image: np.ndarray, boxes: list[tuple[int, np.ndarray]], columns: dict[str, Any]) -> Record:
    return {
        "jpeg": base64.b64encode(jpeg_of(image, _QUALITY)).decode(),
        "boxes": [{"track": track, "box": box.round(4).tolist()} for track, box in boxes],
        "cameras": [
            {"name": name, "sides": np.clip(sides, 0, 1).round(4).tolist()}
            for name, parts in columns.items()
            for sides in parts
        ],
    }
