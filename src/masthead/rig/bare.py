"""The rig that a user gave, or one that stands in for it around a bare video or stream."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from masthead.errors import InputError
from masthead.geometry.earth import Place
from masthead.rig.camera import is_stream
from masthead.rig.file import Rig, is_rig_file, read_rig, refuse_mistyped_address
from masthead.rig.links import Links
from masthead.text import validate
from masthead.wires.address import is_address

_GUESSED_HFOV_DEG, _UNKNOWN_TILT_DEG = 70, 15


def rig_for(
    source: str | Path,
    hfov_deg: float | None = None,
    height_m: float | None = None,
    position: Place | None = None,
    heading_deg: float | None = None,
) -> tuple[Rig, bool]:
    """And whether its field of view is only a guess."""
    is_live = is_stream(str(source)) and not Path(source).is_file()
    if not is_live and is_rig_file(Path(source)):
        if (hfov_deg, height_m, position, heading_deg) != (None,) * 4:
            raise InputError(
                f"{source}: a rig file has its own hfov_deg, height_m, position and yaw_deg; set them there"
            )
        return _with_pixel_aspects(read_rig(source)), False
    if not is_live:
        refuse_mistyped_address(str(source), Path(source), "the source")
    if (position is None) != (heading_deg is None):
        raise InputError("a camera ashore needs both --position and --heading")
    camera = {
        "name": "camera" if is_live else os.fsencode(Path(source).stem).decode(errors="replace"),
        "source": str(source if is_live else Path(source).absolute()),
        "height_m": height_m,
        "yaw_deg": heading_deg or 0,
    }
    camera |= {
        "hfov_deg": _GUESSED_HFOV_DEG if hfov_deg is None else hfov_deg,
        "tilt_doubt_deg": _UNKNOWN_TILT_DEG,
    }
    rig = validate(Path("the stream" if is_live else source), Rig, {"camera": [camera], "position": position})
    return _with_pixel_aspects(rig), hfov_deg is None


def _with_pixel_aspects(rig: Rig) -> Rig:
    """As their videos state them. Squeezed pixels that were taken for square would make every range wrong."""
    from masthead.media.video import pixel_aspect  # loading FFmpeg would slow `detect` on stills

    for number, camera in enumerate(rig.cameras):
        is_untold = camera.source and not (camera.is_live or camera.pixel_aspect)
        if is_untold and (aspect := pixel_aspect(camera.source or "")) != 1:
            rig = rig.with_camera(number, pixel_aspect=aspect)
    return rig


def links_for(rig: Rig, nav: Sequence[str] | None, **given: object) -> Links:
    """Those that are given, and for a live rig the rest of its own."""
    if not rig.is_live and nav and (len(nav) > 1 or is_address(nav[0])):
        raise InputError(
            "--nav for a recording is one log file; instruments are read live only with live cameras"
        )
    own = rig.links.model_dump() if rig.links and rig.is_live else {}
    given = {key: value for key, value in (given | {"nav": rig.is_live and nav}).items() if value}
    return validate(Path("links"), Links, own | given)


def parse_place(text: str | None) -> Place | None:
    try:
        lat, lon = map(float, re.split(r"\s*[,;\s]\s*", text.strip())) if text else (None, None)
    except ValueError:
        raise InputError(
            f"a position is a latitude and a longitude in decimal degrees, such as 53.1,-5.2, not {text!r}"
        ) from None
    return None if lat is None or lon is None else (lat, lon)
