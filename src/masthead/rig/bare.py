"""The rig that a user gave, or one that stands in for it around a bare video."""

import re
from pathlib import Path

from masthead.errors import InputError
from masthead.geometry.earth import Place
from masthead.rig.file import Rig, is_rig_file, read_rig
from masthead.text import validate

_GUESSED_HFOV_DEG, _UNKNOWN_TILT_DEG = 70, 15


def rig_for(
    source: Path,
    hfov_deg: float | None = None,
    height_m: float | None = None,
    position: Place | None = None,
    heading_deg: float | None = None,
) -> tuple[Rig, bool]:
    """And whether its field of view is only a guess."""
    if is_rig_file(source):
        if (hfov_deg, height_m, position, heading_deg) != (None,) * 4:
            raise InputError(
                f"{source}: a rig file has its own hfov_deg, height_m, position and yaw_deg; set them there"
            )
        return read_rig(source), False
    if re.match(r"\w{2,}:/", str(source)):  # its address may hold a password
        raise InputError("live streams cannot be read yet; record it to a file")
    if (position is None) != (heading_deg is None):
        raise InputError("a camera ashore needs both --position and --heading")
    camera = {
        "name": source.stem,
        "source": str(source.absolute()),
        "height_m": height_m,
        "yaw_deg": heading_deg or 0,
    }
    camera |= {
        "hfov_deg": _GUESSED_HFOV_DEG if hfov_deg is None else hfov_deg,
        "tilt_doubt_deg": _UNKNOWN_TILT_DEG,
    }
    return validate(source, Rig, {"camera": [camera], "position": position}), hfov_deg is None


def parse_place(text: str | None) -> Place | None:
    try:
        lat, lon = map(float, re.split(r"\s*[,;\s]\s*", text.strip())) if text else (None, None)
    except ValueError:
        raise InputError(
            f"a position is a latitude and a longitude in decimal degrees, such as 53.1,-5.2, not {text!r}"
        ) from None
    return None if lat is None or lon is None else (lat, lon)
