"""One camera of a rig: its source, lens, mount and mask."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Self

import cv2
import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from masthead.errors import InputError
from masthead.geometry.camera import Lens, View, angles_of, rig_from_camera
from masthead.text import Coordinate

MIN_HFOV_DEG, MAX_HFOV_DEG = 1, 170
_STREAM = re.compile(r"\w{2,}://|/dev/(?!shm/)|\d+(:\d+x\d+)?$")

type Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
type Polygon = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3)]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)  # a misspelt key is no 0


class Intrinsics(Table):
    """As OpenCV's calibration gives them, for pictures of this size."""

    width: int = Field(gt=0)
    height: int = Field(gt=0)
    fx: float = Field(ge=1)
    fy: float = Field(ge=1)
    cx: Coordinate
    cy: Coordinate

    @model_validator(mode="after")
    def _is_in_pixels(self) -> Self:
        if math.degrees(2 * math.atan(self.width / 2 / min(self.fx, self.fy))) > MAX_HFOV_DEG:
            raise ValueError(f"fx and fy give a view wider than {MAX_HFOV_DEG} degrees; they are in pixels")
        return self


class Camera(Table):
    name: Text
    source: Text | None = Field(None, repr=False)  # a stream, or a file's whole path
    hfov_deg: float | None = Field(None, ge=MIN_HFOV_DEG, le=MAX_HFOV_DEG)
    pixel_aspect: float | None = Field(default=None, ge=0.25, le=4)  # its width over its height
    height_m: float | None = Field(None, gt=0)
    yaw_deg: float = Field(0, ge=-360, le=360)
    pitch_deg: float = Field(0, ge=-90, le=90)
    roll_deg: float = Field(0, ge=-360, le=360)
    tilt_doubt_deg: float = Field(default=0.4, gt=0, le=45)  # by how much its pitch and roll may be off
    mask: tuple[Polygon, ...] = ()
    distortion: Annotated[tuple[float, ...], Field(min_length=4, max_length=5)] | None = None
    intrinsics: Intrinsics | None = None

    @model_validator(mode="after")
    def _has_one_lens(self) -> Self:
        if (self.hfov_deg is None) == (self.intrinsics is None):
            raise ValueError("give either hfov_deg or intrinsics")
        if self.distortion and not self.intrinsics:
            raise ValueError("distortion needs intrinsics in place of hfov_deg")
        return self

    @field_validator("mask", mode="wrap")
    @classmethod
    def _is_polygons(
        cls, mask: object, parse: Callable[[object], tuple[Polygon, ...]]
    ) -> tuple[Polygon, ...]:
        try:
            polygons = parse(mask)
        except ValidationError:
            raise ValueError("give a list of polygons, such as [[[0, 0], [100, 0], [0, 50]]]") from None
        if any(max(map(max, polygon)) <= 1 for polygon in polygons):
            raise ValueError("its points are in pixels, and not in shares of the picture")
        return polygons

    @classmethod
    def of(cls, view: View, name: str, source: str | None) -> Self:
        lens, (yaw, pitch, roll) = (
            view.lens,
            (round(math.degrees(a), 3) + 0.0 for a in angles_of(view.rotation)),
        )
        mount = {
            "name": name,
            "source": source,
            "yaw_deg": round(yaw % 360, 3),
            "pitch_deg": pitch,
            "roll_deg": roll,
        }
        if not lens.distortion:
            return cls.model_validate(mount | {"hfov_deg": round(math.degrees(lens.hfov), 3)})
        (fx, fy), (cx, cy) = (round(each, 2) for each in lens.focal), lens.centre
        own = Intrinsics(width=lens.width, height=lens.height, fx=fx, fy=fy, cx=cx - 0.5, cy=cy - 0.5)
        return cls.model_validate(
            mount | {"intrinsics": own, "distortion": [round(k, 5) for k in lens.distortion]}
        )

    @property
    def is_live(self) -> bool:
        return is_stream(self.source or "")

    def masks(self, pixels: np.ndarray) -> np.ndarray:
        """(N,) whether each lies in its mask."""
        polygons = [np.array(polygon, np.float32) for polygon in self.mask]
        return np.array(
            [any(cv2.pointPolygonTest(p, xy, False) >= 0 for p in polygons) for xy in pixels.tolist()], bool
        )

    def resized(self, size: tuple[int, int], to: tuple[int, int]) -> Self:
        """With its mask, which is in pixels, scaled."""
        across, down = to[0] / size[0], to[1] / size[1]
        mask = tuple(tuple((x * across, y * down) for x, y in polygon) for polygon in self.mask)
        return self.model_copy(update={"mask": mask})

    def view(self, width: int, height: int) -> View:
        """For its pictures at this size."""
        rotation = rig_from_camera(*map(math.radians, (self.yaw_deg, self.pitch_deg, self.roll_deg)))
        if not (own := self.intrinsics):
            square = Lens.spanning(math.radians(self.hfov_deg or 0), width, height)
            focal = square.focal[0], square.focal[1] * (self.pixel_aspect or 1)
            return View(replace(square, focal=focal), rotation)
        across, down = width / own.width, height / own.height
        if not 0.98 < across / down < 1.02:
            raise InputError(
                f"camera {self.name}: its pictures are {width}x{height}, another shape than the"
                f" {own.width}x{own.height} of its intrinsics"
            )
        focal, centre = (own.fx * across, own.fy * down), ((own.cx + 0.5) * across, (own.cy + 0.5) * down)
        return View(
            Lens(width, height, focal, centre, (*self.distortion, 0)[:5] if self.distortion else ()), rotation
        )


def is_stream(source: str) -> bool:
    """A network's, or a device's."""
    return bool(_STREAM.match(source))
