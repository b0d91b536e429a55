"""An inspector's verdicts, when a recording's voyage is made again."""

import filecmp
import shutil
from collections.abc import Iterable
from pathlib import Path

from masthead.files import written_aside
from masthead.inspection.reviews import FILE


def hand_down(elders: Iterable[Path], voyage: Path) -> Path | None:
    """Gives the voyage the newest verdicts, if it has the tracks that they name. Or else, whose they stay."""
    judged = [each for each in (voyage, *elders) if (each / FILE).is_file()]
    newest = max(judged, key=lambda each: (each / FILE).stat().st_mtime_ns, default=voyage)
    if newest == voyage:
        return None
    tracks = {file.name for each in (newest, voyage) for file in each.glob("camera-*.mot.txt")}
    if len(filecmp.cmpfiles(newest, voyage, tracks, shallow=False)[0]) < len(tracks):
        return newest
    with written_aside(voyage / FILE) as aside:
        shutil.copyfile(newest / FILE, aside)
    return None
