"""A name for each track, voted over its best views, within a budget."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Thread
from typing import TYPE_CHECKING

import numpy as np

from masthead.detection.runtimes import RuntimeName
from masthead.hull.votes import Ballot
from masthead.scene import Reading, Shot
from masthead.tracking.target import Target

if TYPE_CHECKING:
    from masthead.hull.reader import Stages

_LEAST_LENGTH = 120  # pixels
_SECONDS_A_READ, _MOST_SAVED = 1.5, 2.0  # of the voyage; and reads that may be saved up
_TRIES, _BETTER = 3, 1.2  # reads at one size, and how much larger a view must be to earn as many again
_LEAST_VOTE, _LEAST_SCORE = 0.2, 0.45


@dataclass
class Naming:
    ballot: Ballot | None = None
    length: float = 0.0  # of the view that last earned reads
    tries: int = 0
    read_at: float = -1e9

    @property
    def name(self) -> str | None:
        winner = self.ballot and self.ballot.winner()
        return winner.text if winner and winner.score >= _LEAST_SCORE else None


class Namer:
    """The budget is in the voyage's time, so that a recording gives the same names on any machine.

    Live, a name is read on a thread of its own, and counts from a later frame.
    """

    def __init__(self, runtime: RuntimeName, is_live: bool = False) -> None:
        self._runtime, self._saved, self._time = runtime, _MOST_SAVED, 0.0
        self._is_live = is_live
        self._reading: Thread | None = None
        self._votes: deque[tuple[Naming, Reading]] = deque()

    @cached_property
    def _reader(self) -> Stages:
        from masthead.hull.reader import Stages
        from masthead.hull.rules import Rules

        return Stages(Rules(), self._runtime)

    def read_one(self, seen: Mapping[Target, Naming], shots: Sequence[Shot | None], time: float) -> None:
        """Of the vessels that were just seen, the one that is least read."""
        self.count_votes(time)
        self._saved, self._time = min(_MOST_SAVED, self._saved + (time - self._time) / _SECONDS_A_READ), time
        due = []
        for target, naming in seen.items():
            if (length := target.box[2] - target.box[0]) > _BETTER * naming.length:
                naming.length, naming.tries = length, 0
            if length >= _LEAST_LENGTH and naming.tries < _TRIES and time - naming.read_at >= 0.5:
                due.append((naming.name is not None, naming.tries, -length, target.id, target))
        if due and self._saved >= 1 and (shot := shots[(target := min(due)[-1]).camera]):
            self._saved -= self.read(shot.image, target.box, seen[target], time)

    def read(self, image: np.ndarray, box: np.ndarray, naming: Naming, time: float) -> bool:
        """Gives whether it was free to."""

        def vote() -> None:
            readings = self._reader.glance(image, box)[:1]
            self._votes.extend((naming, reading) for reading in readings if reading.score >= _LEAST_VOTE)

        if self._reading and self._reading.is_alive():
            return False
        naming.tries, naming.read_at = naming.tries + 1, time
        if self._is_live:
            self._reading = Thread(target=vote)
            self._reading.start()
        else:
            vote()
        self.count_votes(time)
        return True

    def count_votes(self, time: float) -> None:
        while self._votes:
            naming, reading = self._votes.popleft()
            naming.ballot = naming.ballot or Ballot(reading.box, time)
            naming.ballot.add(reading, time)
