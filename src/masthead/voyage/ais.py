"""Which AIS station each track is."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from masthead.geometry.camera import wrapped
from masthead.geometry.earth import bearing_of
from masthead.hull.rules import key_of
from masthead.navigation.traffic import Contact, Station
from masthead.scene.voyage import Track

_GATE = 9.0  # squared deviations
_FARTHEST, _USUAL_LENGTH = 20_000.0, 25.0  # metres
_FADING, _TO_MATCH, _TO_KEEP = 0.8, 1.5, 0.4  # of votes, which are cast once a second
_SILENT_AFTER = 5  # such rounds, for a track to have no AIS


@dataclass
class Pairing:
    votes: Counter[int] = field(default_factory=Counter)
    rounds: int = 0
    mmsi: int | None = None

    @property
    def has_ais(self) -> bool | None:
        return True if self.mmsi else False if self.rounds >= _SILENT_AFTER and not self.votes else None


def pair_off(
    tracks: Sequence[tuple[Track, float, Pairing]], contacts: Sequence[Contact], heading_doubt: float
) -> None:
    """One round of votes, with each station given once. With each track comes the angle of its width."""
    costs = sorted(
        (cost - pairing.votes[contact.station.mmsi] / 2, row, contact.station.mmsi)
        for row, (track, width, pairing) in enumerate(tracks)
        for contact in contacts
        if (cost := _misfit(track, width, contact, heading_doubt)) < _GATE
    )
    chosen: dict[int, int] = {}
    for _, row, mmsi in costs:
        if row not in chosen and mmsi not in chosen.values():
            chosen[row] = mmsi
    for row, (_, _, pairing) in enumerate(tracks):
        pairing.votes = Counter(
            {mmsi: _FADING * votes for mmsi, votes in pairing.votes.items() if votes > 0.1}
        )
        pairing.votes.update([chosen[row]] if row in chosen else [])
        mmsi, votes = (pairing.votes.most_common(1) or [(0, 0)])[0]
        is_anothers = mmsi in chosen.values() and chosen.get(row) != mmsi
        pairing.mmsi = (
            mmsi if votes >= (_TO_KEEP if mmsi == pairing.mmsi else _TO_MATCH) and not is_anothers else None
        )
        pairing.rounds += 1


def _misfit(track: Track, width: float, contact: Contact, heading_doubt: float) -> float:
    distance, station = math.hypot(*contact.offset) + 1, contact.station
    if track.bearing is None or distance > _FARTHEST or (track.label == "buoy") != station.is_aid:
        return math.inf
    slack = contact.doubt + (station.length or _USUAL_LENGTH) / 3  # its aerial may be at either end
    misfit = (
        wrapped(track.bearing - bearing_of(contact.offset)) / math.hypot(heading_doubt, slack / distance)
    ) ** 2
    if track.range_interval:
        near, far = track.range_interval
        misfit += (
            max(0, math.log((near + 1) / (distance + slack)), math.log(max(1, distance - slack) / far + 1e-9))
            / 0.1
        ) ** 2
    # It looks no longer than it is, and from ahead a seventh of that.
    longest, shortest = (station.length, station.length / 7) if station.length else (400, 0.5)
    seen = max(width * distance, 1e-3)
    return (
        misfit
        + (max(0, math.log(seen / longest), math.log(shortest / seen)) / 0.2) ** 2
        + distance / _FARTHEST
    )


def names_disagree(painted: str, station: Station) -> bool:
    """AIS spells a Chinese name in pinyin and seldom gives a pennant, so only their digits can disagree."""
    key, others = key_of(painted), [key_of(name) for name in (station.name, station.call_sign) if name]
    if not station.name:
        return False
    if not key.isascii() or re.fullmatch(r"[A-Z]{0,3}\d+[A-Z]{0,2}", key):
        own, theirs = (re.sub(r"\D", "", each) for each in (key, others[0]))
        return bool(own and theirs) and own not in theirs and theirs not in own
    return not any(key in other or SequenceMatcher(None, key, other).ratio() > 0.6 for other in others)
