"""Calibrating from files to a rig file."""

from pathlib import Path
from typing import Any

import numpy as np

from masthead.calibration.cameras import by_horizon, by_sightings
from masthead.calibration.sightings import read_sightings
from masthead.errors import InputError
from masthead.files import file_key
from masthead.media.pictures import write_picture
from masthead.media.retouch import refuse_to_replace
from masthead.media.sources import OnError
from masthead.navigation.files import read_logbook
from masthead.rig.file import Rig, is_rig_file
from masthead.rig.moments import files_of
from masthead.voyage.recording import lined_up


def calibrate_files(
    rig: Rig,
    out: Path,
    on_error: OnError,
    *,
    camera: str | None = None,
    sightings: Path | None = None,
    encoding: str | None = None,
    nav: Path | None = None,
    start: str | None = None,
    replace: bool = False,
) -> list[dict[str, Any]]:
    """One JSON-ready record for each camera that was fitted. One that fails keeps its mount."""
    names = [each.name for each in rig.cameras]
    numbers = [number for number, name in enumerate(names) if camera in (None, name)]
    if not numbers or (sightings and len(numbers) > 1):
        raise InputError(f"name the --camera: one of {', '.join(names)}")
    if not is_rig_file(out):
        raise InputError(f"{out}: a rig file's name must end in .toml")
    pictures = {number: out.with_name(f"{out.stem}-camera-{number + 1}.png") for number in numbers}
    for path in (out, *pictures.values()):
        refuse_to_replace(path, set(map(file_key, files_of(rig))), replace)

    if sightings:
        rows = read_sightings(sightings, encoding)
        logbook = read_logbook(nav, rows[0].posix_time) if nav and rows else None
    else:
        rows, (logbook, began) = [], lined_up(files_of(rig)[:1], nav, start) if nav else (None, None)
    records = []
    for number in numbers:
        try:
            found = (
                by_sightings(rig, number, rows, logbook)
                if sightings
                else by_horizon(rig, number, logbook, began)
            )
        except InputError as error:
            on_error(error)
            continue
        rig, fit = found.applied_to(rig), found.fit
        write_picture(pictures[number], found.picture)
        records.append(
            rig.cameras[number].model_dump(
                include={"name", "yaw_deg", "pitch_deg", "roll_deg", "tilt_doubt_deg"}
            )
            | {
                "median_miss_deg": round(float(np.degrees(np.median(np.linalg.norm(fit.misses, axis=1)))), 3),
                "used": int((~fit.is_outlier).sum()),
                "outliers": [
                    row.line for row, is_outlier in zip(rows, fit.is_outlier, strict=False) if is_outlier
                ],
                "picture": str(pictures[number]),
            }
        )
    if records:
        rig.save(out)
    return records
