"""The rig file. docs/rigs.md describes it."""

import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Self

import tomli_w
from pydantic import (
    ConfigDict,
    Field,
    model_validator,
)

from masthead.errors import InputError
from masthead.files import written_aside
from masthead.rig.camera import Camera, Table, is_stream
from masthead.rig.links import Links, Pod
from masthead.text import parse_toml, version_up_to

FORMAT_VERSION = 1
MAX_CAMERAS = 48
ADDRESS_HINT = "rtsp://user:password@host/path, with @ / # ? in a password as %40 %2F %23 %3F"
_MISTYPED = re.compile(r".*:[^/\\]*@|\s*\w{2,}:/|\s*(rtsp|http)s?//")


class Alarms(Table):
    cpa_m: float = Field(default=50, gt=0)
    tcpa_s: float = Field(default=60, gt=0)


class Rig(Table):
    """The cameras of a boat or a shore station, and its links, as a rig file gives them."""

    model_config = ConfigDict(validate_by_name=True)

    version: Annotated[int, Field(ge=1), version_up_to(FORMAT_VERSION)] = FORMAT_VERSION
    position: (
        tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]] | None
    ) = None
    alarms: Alarms = Alarms()
    delay_s: float | None = Field(default=None, ge=0, le=2)  # for which a live frame is under way
    links: Links | None = None
    pod: Pod | None = None
    cameras: tuple[Camera, ...] = Field(alias="camera", min_length=1, max_length=MAX_CAMERAS)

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
    """With its cameras' files as whole paths."""

    def whole(source: str) -> str:
        file = Path(path).absolute().parent / Path(source).expanduser()
        refuse_mistyped_address(source, file, f"{path}: a camera's source")
        return str(file)

    return parse_toml(Path(path), Rig)._with_files(whole)


def refuse_mistyped_address(source: str, file: Path, what: str) -> None:
    """Without repeating it, as a message about a missing file would."""
    if _MISTYPED.match(source) and not os.path.lexists(file):
        raise InputError(f"{what} is neither a file nor an address such as {ADDRESS_HINT}")


def is_rig_file(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def _as_toml(camera: dict[str, object]) -> str:
    """Always as a table of its own, which is easier to edit than the one line that a short one would get."""
    return "[[camera]]\n" + tomli_w.dumps(camera).replace("\n[intrinsics]\n", "\n[camera.intrinsics]\n")


def _relative(source: str, folder: Path) -> str:
    whole = Path(source).absolute().parent.resolve() / Path(source).name
    relative = Path(os.path.relpath(whole, folder) if whole.anchor == folder.anchor else whole).as_posix()
    return f"./{relative}" if is_stream(relative) else relative
