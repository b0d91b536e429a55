"""Decoded pictures, masks and cutouts, kept in memory so that each is decoded once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.imaging.resample import halve, resize
from masthead.media.pictures import read_mask, read_picture
from masthead.scene import Dataset, LabelledPicture
from masthead.training.augment.cutouts import Cutout, cut_out

_MIN_CUTOUT = 24  # pixels along the long side
_MAX_CUTOUT_TRIES = 5000  # objects of a class that are ever considered


class Store:
    """Past `max_bytes`, further pictures are decoded each time that they are drawn."""

    def __init__(self, dataset: Dataset, max_bytes: int) -> None:
        self._pictures, self._room = dataset.pictures, max_bytes
        self._arrays: dict[tuple[object, ...], np.ndarray] = {}
        self._cutouts: dict[tuple[Path, int], Cutout | None] = {}
        self._clutter: dict[Path, float] = {}
        objects: dict[int, list[tuple[LabelledPicture, int]]] = {}
        for picture in dataset.pictures:
            large = box_ops.sizes(picture.boxes).max(axis=1) >= _MIN_CUTOUT
            for row in np.flatnonzero(large & ~picture.crowd):
                objects.setdefault(int(picture.class_ids[row]), []).append((picture, int(row)))
        self._objects = {key: rows[:: len(rows) // _MAX_CUTOUT_TRIES + 1] for key, rows in objects.items()}
        self._class_shares = np.array([len(rows) for rows in self._objects.values()]) ** 0.8

    def fill(self, threads: int) -> None:
        """Decode now what there is room for, so that processes forked later share one copy."""

        def load(picture: LabelledPicture) -> None:
            if self._room > 5 * picture.width * picture.height:
                self.image(picture, halvings=min(2, min(picture.width, picture.height).bit_length() - 1))
                self.water(picture)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(load, self._pictures))
            list(pool.map(lambda pair: self._cutout(*pair), chain(*self._objects.values())))
        self._room = 0

    def image(self, picture: LabelledPicture, halvings: int = 0) -> np.ndarray:
        return self._kept(
            (picture.path, halvings),
            lambda: halve(self.image(picture, halvings - 1)) if halvings else read_picture(picture.path),
        )

    def water(self, picture: LabelledPicture) -> np.ndarray | None:
        """Its mask, which spans the picture at any resolution."""
        path = picture.water
        return None if path is None else self._kept((path,), lambda: read_mask(path))

    def clutter(self, picture: LabelledPicture) -> float:
        """By how many grey levels its broad areas differ: few over open water."""
        if picture.path not in self._clutter:
            thumbnail = resize(self.image(picture), 24, 24)
            self._clutter[picture.path] = float(np.abs(thumbnail - np.median(thumbnail, axis=(0, 1))).mean())
        return self._clutter[picture.path]

    def draw_cutout(self, rng: np.random.Generator) -> tuple[Cutout, int] | None:
        """A random cutout and its class; None where a few tries find nothing that separates."""
        if not self._objects:
            return None
        class_id = int(rng.choice(list(self._objects), p=self._class_shares / self._class_shares.sum()))
        candidates = self._objects[class_id]
        for row in rng.integers(len(candidates), size=10):
            if cutout := self._cutout(*candidates[row]):
                return cutout, class_id
        return None

    def class_share(self, class_id: int) -> float:
        """How common a class is, as a share of the commonest."""
        return len(self._objects[class_id]) / max(map(len, self._objects.values()))

    def _cutout(self, picture: LabelledPicture, row: int) -> Cutout | None:
        if (picture.path, row) not in self._cutouts:
            cutout = cut_out(self.image(picture), picture.boxes[row])
            if cutout and picture.width == picture.height:  # stretched square by an exporter: undo 4:3
                cutout = Cutout(cv2.resize(cutout.rgba, None, fx=1, fy=0.75), cutout.backdrop)
            self._cutouts[picture.path, row] = cutout
        return self._cutouts[picture.path, row]

    def _kept(self, key: tuple[object, ...], make: Callable[[], np.ndarray]) -> np.ndarray:
        array = self._arrays.get(key)
        if array is None:
            array = make()
            if array.nbytes <= self._room:
                self._arrays[key] = array
                self._room -= array.nbytes
        return array
