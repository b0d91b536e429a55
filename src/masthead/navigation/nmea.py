"""NMEA 0183 logs. Most sentences have no time, and are spread between those that have."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched, chain

import numpy as np

from masthead.navigation.logbook import Logbook
from masthead.navigation.sentences import DAY, Saying, Sentences
from masthead.navigation.traffic import Traffic

_BATCH, _END = 8192, 128  # lines
_MARGIN = 1800  # seconds, in which AIS has told every vessel's name

type Source = tuple[str, int, str]  # a series, and the rank and name of its speaker


def read_nmea(lines: Iterable[str], about: float | None, until: float | None = None) -> Logbook:
    """A log without dates is taken to be of the day that brings it nearest to the time `about`.

    With `until`, what lies well outside the time from `about` until then is only sampled.
    """
    log, sentences = _Log(), Sentences()
    for batch in batched(lines, _BATCH, strict=False):
        is_far = about and until and _lies_outside(batch, about - _MARGIN, until + _MARGIN)
        for line in batch[:_END] if is_far else batch:
            for saying in sentences.read(line):
                log.note(saying)
    return log.logbook(about)


def _lies_outside(batch: Sequence[str], start: float, end: float) -> bool:
    """Whether dates at both its ends say so."""
    first, last = _dated_time(batch[:_END]), _dated_time(batch[-_END:])
    return len(batch) == _BATCH and bool(
        first and last and (max(first, last) < start or min(first, last) > end)
    )


def _dated_time(lines: Iterable[str]) -> float | None:
    sayings = chain.from_iterable(map(Sentences().read, lines))
    return next((sum(each.values) for each in sayings if each.topic == "clock" and each.values[1]), None)


class _Log:
    """Each value is kept with the number of the clock's last tick, until the whole clock is known."""

    def __init__(self) -> None:
        self._clock: list[float] = []  # seconds since the first midnight
        self._midnights: dict[int, float] = {}  # that midnight's POSIX time, by the ticks that had a date
        self._values: dict[Source, array[float]] = defaultdict(lambda: array("d"))  # row after row
        self._counts: Counter[Source] = Counter()
        self._variations: list[float] = []
        self._messages: list[tuple[int, Sequence[str]]] = []

    def note(self, saying: Saying) -> None:
        match saying.topic:
            case "clock":
                self._tick(*saying.values)
            case "variation":
                self._variations += saying.values
            case "ais":
                self._messages.append((len(self._clock) - 1, saying.values))
            case series if series != "radar":
                source = series, saying.rank, saying.speaker
                self._values[source].extend((len(self._clock) - 1, *saying.values))
                self._counts[source] += 1

    def _tick(self, of_day: float, midnight: float | None) -> None:
        last = self._clock[-1] if self._clock else of_day
        seconds = of_day + DAY * round((last - of_day) / DAY)
        if not self._clock or seconds != last:
            self._clock.append(seconds)
        if midnight is not None:
            self._midnights[len(self._clock) - 1] = midnight + of_day - seconds

    def logbook(self, about: float | None) -> Logbook:
        if not self._clock:
            return Logbook()
        clock = np.array(self._clock)
        if self._midnights:
            ticks, midnights = np.array(list(self._midnights.items())).T
            clock += midnights[(np.searchsorted(ticks, np.arange(len(clock)), "right") - 1).clip(0)]
        elif about is not None:
            clock += DAY * round((about - np.median(clock)) / DAY)

        rows: dict[str, np.ndarray] = {}
        for source in sorted(self._values, key=self._merit):  # the best of each series comes last
            table = np.reshape(self._values[source], (self._counts[source], -1))
            table[:, 0] = _times(table[:, 0].astype(int), clock)
            if source[0] == "headings":  # magnetic ones take the variation of any other sentence
                variation = np.median(self._variations) if self._variations else np.nan
                table = np.column_stack(
                    [table[:, 0], table[:, 1] + np.nan_to_num(table[:, 2], nan=variation)]
                )
            if np.isfinite(table).all(axis=1).any():
                rows[source[0]] = table
        traffic = Traffic()
        for tick, sentences in self._messages:
            traffic.hear(float(clock[max(tick, 0)]), sentences)
        return Logbook.of(rows, traffic=traffic)

    def _merit(self, source: Source) -> tuple[int, int]:
        """Two instruments seldom agree, so one speaks for each series."""
        return source[1], self._counts[source]


def _times(ticks: np.ndarray, clock: np.ndarray) -> np.ndarray:
    """The sentences that follow one tick share the time until the next. Those before the first have none."""
    _, firsts, own, counts = np.unique(ticks, return_index=True, return_inverse=True, return_counts=True)
    steps = np.diff(clock, append=clock[-1] + 1)
    steps = steps.clip(0, max(1, 2 * float(np.median(steps))))
    times = clock[ticks] + steps[ticks] * (np.arange(len(ticks)) - firsts[own]) / counts[own]
    return np.where(ticks >= 0, times, np.nan)
