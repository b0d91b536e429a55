"""The rig file. docs/rigs.md describes it."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Self

import cv2
import numpy as np
import tomli_w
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
from masthead.files import written_aside
from masthead.geometry.camera import Lens, View, angles_of, rig_from_camera
from masthead.text import Coordinate, parse_toml

FORMAT_VERSION = 1
MAX_CAMERAS = 48
MIN_HFOV_DEG, MAX_HFOV_DEG = 1, 170
_STREAM = re.compile(r"\w{2,}://|/dev/(?!shm/)|\d+(:\d+x\d+)?$")
ADDRESS_HINT = "rtsp://user:password@host/path, with @ / # ? in a password as %40 %2F %23 %3F"
_MISTYPED = re.compile(r".*:[^/\\]*@|\s*\w{2,}:/|\s*(rtsp|http)s?//")

type Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
type Polygon = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=3)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)  # a misspelt key is no 0


class Intrinsics(_Table):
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


class Camera(_Table):
    name: Text
    source: Text | None = Field(None, repr=False)  # a stream, or a file's whole path
    hfov_deg: float | None = Field(None, ge=MIN_HFOV_DEG, le=MAX_HFOV_DEG)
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
            return View(Lens.spanning(math.radians(self.hfov_deg or 0), width, height), rotation)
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


class Alarms(_Table):
    cpa_m: float = Field(default=50, gt=0)
    tcpa_s: float = Field(default=60, gt=0)


class Links(_Table):
    """Addresses, which may hold a token."""

    nav: Annotated[tuple[str, ...], BeforeValidator(lambda nav: [nav] if isinstance(nav, str) else nav)] = ()
    plotter: str | None = None
    target_numbers: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(le=99)]] = (50, 99)
    autopilot: str | None = None
    signalk: str | None = Field(default=None, repr=False)
    mcap: bool = False

    @model_validator(mode="after")
    def _has_numbers(self) -> Self:
        if self.target_numbers[0] > self.target_numbers[1]:
            raise ValueError("target_numbers is the first and the last, such as [50, 99]")
        return self


class Pod(_Table):
    """A camera on a gimbal, with a zoom."""

    source: Text = Field(repr=False)
    gimbal: str
    hfov_deg: tuple[Annotated[float, Field(le=MAX_HFOV_DEG)], Annotated[float, Field(ge=0.3)]]
    height_m: float = Field(gt=0)
    delay_s: float = Field(default=0.3, ge=0, le=2)  # from a command until a picture that shows it has come
    slew_deg_s: float = Field(default=60, gt=0)
    zoom_s: float = Field(default=3, gt=0)  # from one end to the other

    @model_validator(mode="after")
    def _zooms_in(self) -> Self:
        if self.hfov_deg[0] < self.hfov_deg[1]:
            raise ValueError("hfov_deg is the widest and then the narrowest, such as [60, 3]")
        return self


class Rig(_Table):
    model_config = ConfigDict(validate_by_name=True)

    version: int = Field(default=FORMAT_VERSION, ge=1)
    position: (
        tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]] | None
    ) = None
    alarms: Alarms = Alarms()
    delay_s: float | None = Field(default=None, ge=0, le=2)  # for which a live frame is under way
    links: Links | None = None
    pod: Pod | None = None
    cameras: tuple[Camera, ...] = Field(alias="camera", min_length=1, max_length=MAX_CAMERAS)

    @model_validator(mode="before")
    @classmethod
    def _is_of_a_known_version(cls, table: object) -> object:
        if (
            isinstance(table, dict)
            and isinstance(version := table.get("version"), int)
            and version > FORMAT_VERSION
        ):
            raise ValueError("made by a newer masthead; upgrade to read it")
        return table

    @model_validator(mode="after")
    def _cameras_differ(self) -> Self:
        name, count = Counter(camera.name for camera in self.cameras).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} cameras are called {name!r}")
        if len(self.cameras) > 2 and not any("yaw_deg" in camera.model_fields_set for camera in self.cameras):
            raise ValueError("no camera has a yaw_deg, so all would look ahead; `masthead stitch` finds them")
        return self

    @property
    def is_live(self) -> bool:
        return any(camera.is_live for camera in self.cameras)

    def without_secrets(self) -> dict[str, object]:
        """As JSON. A password may stand anywhere in a stream's address, so none of that is kept."""
        table = self.model_dump(
            mode="json", by_alias=True, exclude_none=True, exclude={"links": True, "pod": {"source"}}
        )
        for camera, row in zip(self.cameras, table["camera"], strict=True):
            if camera.is_live:
                del row["source"]
        return table

    def with_camera(self, number: int, **changes: object) -> Self:
        cameras = list(self.cameras)
        cameras[number] = cameras[number].model_copy(update=changes)
        return self.model_copy(update={"cameras": tuple(cameras)})

    def _with_files(self, moved: Callable[[str], str]) -> Self:
        cameras = (
            camera
            if camera.is_live or not camera.source
            else camera.model_copy(update={"source": moved(camera.source)})
            for camera in self.cameras
        )
        return self.model_copy(update={"cameras": tuple(cameras)})

    def save(self, path: str | Path) -> None:
        folder = Path(path).resolve().parent
        rig = self._with_files(lambda source: _relative(source, folder))
        table = rig.model_dump(mode="json", by_alias=True, exclude_none=True)
        cameras = table.pop("camera")
        chunks = [tomli_w.dumps(table), *map(_as_toml, cameras)]
        try:
            content = "\n".join(chunks).encode()
        except UnicodeEncodeError:
            raise InputError(f"{path}: a rig file cannot name a file whose name is not UTF-8") from None
        with written_aside(Path(path)) as aside:
            aside.write_bytes(content)


def read_rig(path: str | Path) -> Rig:
    def whole(source: str) -> str:
        file = Path(path).absolute().parent / Path(source).expanduser()
        refuse_mistyped_address(source, file, f"{path}: a camera's source")
        return str(file)

    return parse_toml(Path(path), Rig)._with_files(whole)


def refuse_mistyped_address(source: str, file: Path, what: str) -> None:
    """Without repeating it, as a message about a missing file would."""
    if _MISTYPED.match(source) and not os.path.lexists(file):
        raise InputError(f"{what} is neither a file nor an address such as {ADDRESS_HINT}")


def is_stream(source: str) -> bool:
    """A network's, or a device's."""
    return bool(_STREAM.match(source))


def is_rig_file(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _as_toml(camera: dict[str, object]) -> str:
    """Always as a table of its own, which is easier to edit than the one line that a short one would get."""
    return "[[camera]]\n" + tomli_w.dumps(camera).replace("\n[intrinsics]\n", "\n[camera.intrinsics]\n")


def _relative(source: str, folder: Path) -> str:
    whole = Path(source).absolute().parent.resolve() / Path(source).name
    relative = Path(os.path.relpath(whole, folder) if whole.anchor == folder.anchor else whole).as_posix()
    return f"./{relative}" if is_stream(relative) else relative
