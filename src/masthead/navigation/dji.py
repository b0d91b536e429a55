"""The subtitles in which a DJI drone notes its flight. Their times are the video's own."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from masthead.navigation.logbook import Logbook

CUE = re.compile(r"(\d+):(\d\d):(\d\d)[,.](\d+) *--> *\S+")
_NUMBER = r"\s*(-?\d+\.?\d*)"
_LIFT = re.compile(rf"(?:rel_alt\s*:|\bH |BAROMETER[:(]){_NUMBER}")
_NAMED_PLACE = re.compile(rf"latitude\s*:{_NUMBER}.*?longt?itude\s*:{_NUMBER}")
_OLDER_PLACE = re.compile(rf"(?:GPS|RTK) ?\({_NUMBER},{_NUMBER}")  # longitude first
_NAMED_GIMBAL = re.compile(rf"gb_yaw\s*:{_NUMBER}.*?gb_pitch\s*:{_NUMBER}.*?gb_roll\s*:{_NUMBER}")
_OLDER_GIMBAL = re.compile(rf"G\.PRY ?\({_NUMBER}[^,]*,{_NUMBER}[^,]*,{_NUMBER}")


def read_dji(text: str) -> Logbook:
    """The gimbal stands for the craft. A plain `altitude` does not say above what, so is passed over."""
    rows: dict[str, list[Sequence[float]]] = defaultdict(list)
    pieces = CUE.split(text)
    for hours, minutes, seconds, fraction, note in zip(
        *(pieces[first::5] for first in range(1, 6)), strict=True
    ):
        time = 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")
        if place := _numbers(_NAMED_PLACE, note) or _numbers(_OLDER_PLACE, note)[::-1]:
            rows["places"].append((time, *place))
        if lift := _numbers(_LIFT, note):
            rows["lifts"].append((time, *lift))
        for pattern, names in (
            (_NAMED_GIMBAL, "headings pitches rolls"),
            (_OLDER_GIMBAL, "pitches rolls headings"),
        ):
            for name, angle in zip(names.split(), _numbers(pattern, note), strict=False):
                rows[name].append((time, math.radians(angle)))
    return Logbook.of(rows, follows_video=True, is_airborne=True)


def _numbers(pattern: re.Pattern[str], note: str) -> list[float]:
    return [float(number) for number in found.groups()] if (found := pattern.search(note)) else []
