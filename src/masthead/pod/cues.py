"""What a pod could look at: a radar's contacts, and the tracks of the fixed cameras."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from masthead.errors import InputError
from masthead.navigation.live import RadarContact
from masthead.scene.voyage import Moment

_FAR = 2000.0  # metres, for a track without a range


class Subject(NamedTuple):
    kind: str  # radar or track
    number: int

    def __str__(self) -> str:
        return f"{self.kind}:{self.number}"


class Cue(NamedTuple):
    bearing: float
    is_true: bool  # or else from the bow
    range: float
    wants_a_name: bool = True


def parse_subject(text: str) -> Subject:
    if not (match := re.fullmatch(r"\s*(radar|track)[\s:=]*(\d{1,9})\s*", text.lower())):
        raise InputError(
            f"the pod follows a radar contact or a track, such as radar:7 or track:12, not {text!r}"
        )
    return Subject(match[1], int(match[2]))


def cues_of(moment: Moment, contacts: Mapping[int, RadarContact]) -> dict[Subject, Cue]:
    """Bearings are true wherever they can be, since a gimbal holds those however the boat yaws."""
    cues, heading = {}, moment.pose.heading
    for number, contact in contacts.items():
        bearing = contact.bearing + (0 if contact.is_true else heading or 0)
        cues[Subject("radar", number)] = Cue(bearing, contact.is_true or heading is not None, contact.range)
    for track in moment.tracks:
        if track.relative_bearing is not None:
            cues[Subject("track", track.id)] = Cue(
                track.relative_bearing if track.bearing is None else track.bearing,
                track.bearing is not None,
                track.range or _FAR,
                track.label == "vessel" and not track.hull_name,
            )
    return cues
