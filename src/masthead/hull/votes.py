"""One name for each vessel of a video, by a vote of its frames."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import numpy as np

from masthead.hull.rules import key_of
from masthead.scene import Reading

_LEAST_SCORE = 0.2  # of a reading that has a vote
_MEMORY = 2.0  # seconds for which a name outlasts its last sight
_FADING = 0.9  # of the votes so far, at each new one
_EAGER_LOOKS, _INTERVAL = 5, 0.5  # frames that are read in a row when something is new; else, seconds apart


@dataclass(eq=False)
class Ballot:
    """The readings of one painted name."""

    box: tuple[float, float, float, float]
    seen_at: float
    votes: Counter[str] = field(default_factory=Counter)
    best: dict[str, Reading] = field(default_factory=dict)

    def likeness(self, reading: Reading) -> float:
        """0 unless it is the same text, or a like one in about the same place."""
        ratio = SequenceMatcher(
            None, key_of(reading.text), max(self.votes, key=self.votes.__getitem__)
        ).ratio()
        is_near = np.abs(np.subtract(self.box, reading.box)).max() < 3 * (self.box[2] - self.box[0])
        return ratio if ratio == 1 or (ratio >= 0.5 and is_near) else 0

    def add(self, reading: Reading, time: float) -> None:
        self.box, self.seen_at, key = reading.box, time, key_of(reading.text)
        self.votes = Counter({other: _FADING * votes for other, votes in self.votes.items() if votes > 0.01})
        self.votes.update({key: reading.score})
        self.best[key] = max(reading, self.best.get(key, reading), key=lambda each: each.score)
        self.best = {other: self.best[other] for other in self.votes}

    def winner(self) -> Reading:
        """Frames share their mistakes, so a vote is never surer than its best frame."""
        key, votes = self.votes.most_common(1)[0]
        return Reading(self.best[key].text, self.best[key].score * votes / self.votes.total(), self.box)


class Votes:
    def __init__(self) -> None:
        self._ballots: list[Ballot] = []
        self._looks_owed, self._looked_at = _EAGER_LOOKS, -_INTERVAL

    def is_due(self, time: float) -> bool:
        """Whether the frame at this time is worth reading."""
        return self._looks_owed > 0 or time - self._looked_at >= _INTERVAL

    def add(self, readings: Sequence[Reading], time: float) -> None:
        self._looks_owed, self._looked_at = self._looks_owed - 1, time
        self._ballots = [ballot for ballot in self._ballots if time - ballot.seen_at <= _MEMORY]
        open_ballots = list(self._ballots)  # two readings of one frame are two names
        readings = [reading for reading in readings if reading.score >= _LEAST_SCORE]
        for reading in sorted(readings, key=lambda r: -max((b.likeness(r) for b in open_ballots), default=0)):
            ballot = max(open_ballots, key=lambda each: each.likeness(reading), default=None)
            if ballot and ballot.likeness(reading):
                open_ballots.remove(ballot)
            else:
                if not self._ballots:
                    self._looks_owed = _EAGER_LOOKS - 1
                self._ballots.append(ballot := Ballot(reading.box, time))
            ballot.add(reading, time)

    def standing(self, time: float) -> list[Reading]:
        """The best supported first, each with the box where it was last seen."""
        ballots = [ballot for ballot in self._ballots if time - ballot.seen_at <= _MEMORY]
        return [ballot.winner() for ballot in sorted(ballots, key=lambda ballot: -max(ballot.votes.values()))]
