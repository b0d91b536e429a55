"""One panorama from each set of pictures of a fitted rig. All geometry is worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Literal

import cv2
import numpy as np

from masthead.geometry.camera import View
from masthead.imaging.contrast import is_blank
from masthead.imaging.resample import resize
from masthead.panorama.exposure import evened, log_gains, tone_tables
from masthead.panorama.seams import along_seams, arc, depth_inside
from masthead.panorama.sheet import CELL, Sheet

type Blend = Literal["seam", "arc"]
_UNCHANGED = 128  # in a correction


@dataclass
class _Tile:
    """The columns of the sheet that one camera sees, cell by cell."""

    camera: int
    cells: slice
    places: np.ndarray  # (rows, columns, 2) in the camera's thumbnail
    share: np.ndarray  # of each cell, falling evenly across an overlap


@dataclass
class _Stroke:
    """Columns of a tile, pixel by pixel, that are laid over those of the tiles before it."""

    columns: slice
    places: tuple[np.ndarray, np.ndarray]  # in the camera's picture, in fixed point, which is twice as fast
    opacity: tuple[np.ndarray, np.ndarray] | None  # and 1 minus it; None where it hides them altogether
    inside: np.ndarray


class Composer:
    """Seams are laid for the `first` pictures, and stay. Exposure is matched afresh for every set."""

    def __init__(self, views: Sequence[View], first: Sequence[np.ndarray], blend: Blend = "seam") -> None:
        self.sheet, self._views, self._blend = Sheet.around(views), views, blend
        self._tiles = [
            self._tile(n, cells) for n, v in enumerate(views) for cells in self.sheet.columns_of(v)
        ]
        shares = self._normalised([tile.share for tile in self._tiles])
        for tile, share in zip(self._tiles, shares, strict=True):
            tile.share = share
        self._overlaps = [o for pair in combinations(range(len(shares)), 2) if (o := self._overlap(*pair))]
        if blend == "arc":
            weights = [arc(share) for share in shares]
        else:
            weights = along_seams(
                self._matched(first, [True] * len(first))[1],
                shares,
                [tile.cells.start for tile in self._tiles],
            )
        covered = np.zeros((self.sheet.height, self.sheet.width), np.float32)
        self._strokes = [self._strokes_of(*each, covered) for each in zip(self._tiles, weights, strict=True)]

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """Black where no camera sees."""
        panorama = np.zeros((self.sheet.height, self.sheet.width, 3), np.uint8)
        sees = [not is_blank(image) for image in images]
        tables, small = self._matched(images, sees)
        images = [resize(image, *self._size(camera, 1)) for camera, image in enumerate(images)]
        for tile, strokes, fix in zip(
            self._tiles, self._strokes, self._corrections(small, sees), strict=True
        ):
            for stroke in strokes:
                paint = cv2.remap(images[tile.camera], *stroke.places, cv2.INTER_LINEAR)
                cv2.LUT(paint, tables[tile.camera], paint)
                if fix is not None:
                    cv2.addWeighted(
                        paint, 1, _enlarged(fix, tile.cells, stroke.columns), 1, -_UNCHANGED, paint
                    )
                under = panorama[:, stroke.columns]
                if stroke.opacity:
                    cv2.blendLinear(paint, under, *stroke.opacity, under)
                else:
                    cv2.copyTo(paint, stroke.inside, under)
        return panorama

    def _size(self, camera: int, pixels: int) -> tuple[int, int]:
        """At which a camera's picture has no more than the detail of so many of the sheet's pixels."""
        lens = self._views[camera].lens
        shrink = max(1, 2 ** int(np.log2(1.1 * pixels * lens.focal[0] / self.sheet.scale)))
        return max(1, lens.width // shrink), max(1, lens.height // shrink)

    def _seen(self, camera: int, columns: slice, pixels: int) -> tuple[np.ndarray, np.ndarray]:
        """Where to sample for the sheet's squares of so many pixels, and how deep in the picture that is."""
        view, rows = self._views[camera], np.arange(self.sheet.height // pixels)
        x, y = view.pixels(self.sheet.rays((np.r_[columns] + 0.5) * pixels, (rows + 0.5) * pixels))
        (width, height), lens = self._size(camera, pixels), view.lens
        places = cv2.merge([x * (width / lens.width) - 0.5, y * (height / lens.height) - 0.5])
        within = cv2.patchNaNs(places, 0).clip(0, np.array([width - 1, height - 1], np.float32))
        return within, depth_inside(x, y, lens.width, lens.height)

    def _tile(self, camera: int, cells: slice) -> _Tile:
        return _Tile(camera, cells, *self._seen(camera, cells, CELL))

    def _summed(self, layers: Sequence[np.ndarray]) -> np.ndarray:
        total = np.zeros(
            (self.sheet.height // CELL, self.sheet.width // CELL, *layers[0].shape[2:]), np.float32
        )
        for tile, layer in zip(self._tiles, layers, strict=True):
            total[:, tile.cells] += layer
        return total

    def _normalised(self, weights: Sequence[np.ndarray]) -> list[np.ndarray]:
        total = self._summed(weights) + 1e-9
        return [weight / total[:, tile.cells] for tile, weight in zip(self._tiles, weights, strict=True)]

    def _overlap(self, first: int, second: int) -> tuple[tuple[int, tuple[np.ndarray, np.ndarray]], ...]:
        """Each of the two tiles with the rows and columns of the cells that they share, if there are any."""
        one, other = self._tiles[first], self._tiles[second]
        shared = np.arange(max(one.cells.start, other.cells.start), min(one.cells.stop, other.cells.stop))
        own = shared - one.cells.start, shared - other.cells.start
        rows, columns = np.nonzero(one.share[:, own[0]] * other.share[:, own[1]])
        return ((first, (rows, own[0][columns])), (second, (rows, own[1][columns]))) if len(rows) else ()

    def _matched(
        self, images: Sequence[np.ndarray], sees: Sequence[bool]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each camera's table of tones, and each tile's cells after it."""
        thumbnails = [resize(image, *self._size(camera, CELL)) for camera, image in enumerate(images)]
        small = [cv2.remap(thumbnails[t.camera], t.places, None, cv2.INTER_LINEAR) for t in self._tiles]
        overlaps = [
            (self._tiles[a].camera, self._tiles[b].camera, small[a][in_a], small[b][in_b])
            for (a, in_a), (b, in_b) in self._overlaps
            if sees[self._tiles[a].camera] and sees[self._tiles[b].camera]
        ]
        gains = np.exp(log_gains(overlaps, len(images)))
        tables = tone_tables(gains, float((gains.mean(axis=1) * [each.max() for each in thumbnails]).max()))
        toned = (cv2.LUT(each, tables[tile.camera]) for each, tile in zip(small, self._tiles, strict=True))
        return tables, [each.astype(np.float32) for each in toned]

    def _corrections(self, small: Sequence[np.ndarray], sees: Sequence[bool]) -> Sequence[np.ndarray | None]:
        """What takes each tile to a blend across whole overlaps, so that a sharp seam shows no step."""
        if self._blend == "arc":
            return [None] * len(small)
        shares = self._normalised([tile.share * sees[tile.camera] for tile in self._tiles])
        blended = self._summed([each * share[..., None] for each, share in zip(small, shares, strict=True)])
        fixes = (
            evened(blended[:, tile.cells] - each, (share > 0).astype(np.float32))
            for tile, each, share in zip(self._tiles, small, shares, strict=True)
        )
        return [cv2.convertScaleAbs(np.maximum(fix + _UNCHANGED, 0)) for fix in fixes]

    def _strokes_of(self, tile: _Tile, weight: np.ndarray, covered: np.ndarray) -> list[_Stroke]:
        """`covered` is the weight of the tiles so far, to which this one's is added."""
        columns = slice(tile.cells.start * CELL, tile.cells.stop * CELL)
        places, depth = self._seen(tile.camera, columns, 1)
        # With a trace of depth, a picture shows wherever the seam has given its cells to one that ends there.
        own = (_enlarged(weight, tile.cells, columns) + 1e-4 * depth) * (depth > 0)
        covered[:, columns] += own
        opacity = own / (covered[:, columns] + 1e-12)
        is_mixed, is_whole = ((opacity > 0.002) & (opacity < 0.998)).any(axis=0), (opacity > 0.5).any(axis=0)
        kinds = np.where(is_mixed, 2, is_whole).reshape(-1, CELL).max(axis=1)
        strokes, start = [], 0
        for kind, run in groupby(cv2.dilate(kinds.astype(np.uint8), np.ones((5, 1))).ravel()):
            part = slice(start, start := start + CELL * len(list(run)))
            if kind:
                on_sheet, alpha = (
                    slice(columns.start + part.start, columns.start + part.stop),
                    opacity[:, part].copy(),
                )
                mixing = (alpha, 1 - alpha) if kind == 2 else None
                fixed = cv2.convertMaps(places[:, part, 0], places[:, part, 1], cv2.CV_16SC2)
                strokes.append(_Stroke(on_sheet, fixed, mixing, (alpha > 0.5).view(np.uint8)))
        return strokes


def _enlarged(layer: np.ndarray, cells: slice, columns: slice) -> np.ndarray:
    """Some of the sheet's `columns`, from a layer over these `cells`."""
    start, stop = columns.start // CELL - cells.start, columns.stop // CELL - cells.start
    margin = min(start, 1)
    large = cv2.resize(layer[:, start - margin : stop + 1], None, fx=CELL, fy=CELL)
    return large[:, margin * CELL :][:, : columns.stop - columns.start]
