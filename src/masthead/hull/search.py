"""The search of one region for an identity: a first look, closer looks at what it finds, and a verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.hull import identity
from masthead.hull.lines import Line, box_of, cut, find_lines, rows_of
from masthead.hull.paddle import Paddle
from masthead.hull.spelling import Rules, Speller, key_of
from masthead.scene import Reading

_SURE, _FAIR = 0.9, 0.6  # scores that need no closer look, and no second one
_WORTH_A_LOOK = 0.12
_SAME_PLACE = 0.65  # the IoU from which two outlines are two views of one text
_CLEAR = 0.35  # the finder's score of a line that is surely text
_MOST_LINES, _MOST_FAINT = 6, 3  # that are read in one look
_CLOSE_HEIGHT = 36  # pixels of a line, in a closer look
_VIEWS = ({"ends": 0.35, "wider": 1.4}, {"taller": 0.8, "wider": 1.2})  # further cuts of a line


@dataclass(eq=False)
class Sighting:
    """One or several pieces of text, as read in each of some views."""

    row: Sequence[Line]
    views: list[dict[str, float]] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    key: str = ""
    legibility: float = 0.0  # the probability that the key is what stands there

    @property
    def box(self) -> np.ndarray:
        return box_of(self.row)

    @property
    def presence(self) -> float:
        """That it is text at all: the recogniser reads digits into a row of windows."""
        return float(np.interp(max(line.score for line in self.row), [0.1, _CLEAR + 0.1], [0.4, 1]))

    @property
    def height(self) -> float:
        return max(line.height for line in self.row)


class Search:
    def __init__(
        self, paddle: Paddle, speller: Speller, rules: Rules, image: np.ndarray, region: np.ndarray
    ) -> None:
        self._paddle, self._speller, self._rules = paddle, speller, rules
        self._image, self._region = image, region
        self._sightings: list[Sighting] = []
        self._looked_closer: list[np.ndarray] = []

    def run(self, spotted: Sequence[Line]) -> float:
        """Does no more than it takes to be sure. Gives the best score."""
        clear = [line for line in spotted if line.score >= _CLEAR][:_MOST_LINES]
        self._read(clear)
        if self._best_score() < _SURE:
            self._read([line for line in spotted if line not in clear][:_MOST_FAINT])
        for enough in (_SURE, _FAIR):
            best = max(self._sightings, key=self._promise, default=None)
            if best and self._best_score() < enough and self._promise(best) > _WORTH_A_LOOK:
                self._look_closer(best)
        for sighting in sorted(self._sightings, key=self._score)[-2:]:
            if self._score(sighting) > max(0.2, self._best_score() / 2) and sighting.legibility < 0.97:
                for view in _VIEWS[max(0, len(sighting.views) - 2) :]:
                    self._view(sighting, **view)
        return self._best_score()

    def _best_score(self) -> float:
        return max(map(self._score, self._sightings), default=0)

    def _read(self, lines: Sequence[Line]) -> None:
        for row in [[line] for line in lines] + rows_of(lines):
            box = box_of(row)[None]
            same = [each for each in self._sightings if box_ops.iou(each.box[None], box)[0, 0] > _SAME_PLACE]
            if not same:
                self._sightings.append(Sighting(row))
            sighting = (same or self._sightings)[-1]
            sighting.row = row
            self._view(sighting)

    def _look_closer(self, sighting: Sighting) -> None:
        """For its exact outline, and for what the first look cut off its ends."""
        self._looked_closer.append(sighting.box)
        box = sighting.box + sighting.height * np.array([-2.5, -0.8, 2.5, 0.8])
        box = box_ops.clip(box, self._image.shape[1], self._image.shape[0])
        if (box[2:] - box[:2]).min() >= 2:
            lines = find_lines(self._paddle, self._image, box, min(4, _CLOSE_HEIGHT / sighting.height))
            self._read([line for line in lines if line.height > 0.45 * sighting.height][:_MOST_LINES])

    def readings(self) -> list[Reading]:
        """The likeliest identity first, and each text and each place once."""
        readings, taken = [], list[Sighting]()
        for sighting in sorted(self._sightings, key=self._rank, reverse=True):
            if sighting.key and not any(
                other.key == sighting.key or _meet(other, sighting) for other in taken
            ):
                taken.append(sighting)
                x1, y1, x2, y2 = box_ops.clip(
                    sighting.box, self._image.shape[1], self._image.shape[0]
                ).tolist()
                readings.append(Reading(self._text(sighting), self._score(sighting), (x1, y1, x2, y2)))
        return readings

    def _view(self, sighting: Sighting, **view: float) -> None:
        """Each key has the mean of its odds in the views, and a likelier form wins a close call."""
        odds = self._paddle.letter_odds(cut(self._image, sighting.row, **view))
        sighting.views.append(self._speller(odds))
        sighting.written.append(self._speller.plainly(odds))
        means = Counter[str]()
        for keys in sighting.views:
            means.update({key: each / len(sighting.views) for key, each in keys.items()})
        if means:
            weighed = {key: each * self._form(key) ** 2 for key, each in means.items()}
            sighting.key = max(weighed, key=weighed.__getitem__)
            unlisted = (1 - means.total()) * self._form(sighting.key) ** 2
            sighting.legibility = weighed[sighting.key] / (sum(weighed.values()) + max(unlisted, 0))

    def _form(self, key: str) -> float:
        return 1 if self._rules.name_the_vessel else identity.form_odds(key)

    def _is_other_text(self, sighting: Sighting) -> bool:
        if identity.is_caption(sighting.written[0]):
            return True
        return not self._rules.name_the_vessel and identity.is_notice(
            key_of(sighting.written[0]) or sighting.key
        )

    def _score(self, sighting: Sighting) -> float:
        if not sighting.key or self._is_other_text(sighting):
            return 0.0
        return sighting.presence * sighting.legibility * self._form(sighting.key) * self._setting(sighting)

    def _setting(self, sighting: Sighting) -> float:
        """What its size and its neighbours say."""
        key, others = (
            sighting.key,
            [each for each in self._sightings if each is not sighting and each.legibility > 0.5],
        )
        if any(
            self._is_other_text(each) and _lies_in(sighting, each) for each in others if len(each.row) == 1
        ):
            return 0.1
        if self._rules.name_the_vessel:
            return 1.0
        if key.isascii() and any(
            identity.is_chinese(each.key) and each.presence * each.legibility > 0.6 / len(each.key) ** 0.5
            for each in others
        ):
            return 0.9 if key[0].isalpha() and key[3:].isdigit() else 0.45  # pinyin, or a part of the name
        if len(key) <= 2 and key.isdigit():  # draught marks are small, and stand above one another
            is_stacked = any(each.key[:1].isdigit() and _is_above_or_below(sighting, each) for each in others)
            size = sighting.height / (self._region[2] - self._region[0])
            return 0.2 if is_stacked else min(1, size / (0.03 if len(key) == 2 else 0.06)) ** 2
        return 1.0

    def _rank(self, sighting: Sighting) -> float:
        """A name that is read twice, or stands larger, or holds more, goes before its equal."""
        repeats = sum(each.key == sighting.key for each in self._sightings)
        return (
            self._score(sighting)
            * (min(repeats, 3) * sighting.height * min(len(sighting.key), 10) ** 2) ** 0.04
        )

    def _promise(self, sighting: Sighting) -> float:
        """Of a closer look."""
        if self._is_other_text(sighting) or any(
            (box_ops.iou(b[None], sighting.box[None]) > 0.3).any() for b in self._looked_closer
        ):
            return 0.0
        return (
            self._score(sighting)
            + 0.5 * sighting.legibility * identity.is_chinese(sighting.key)
            + 0.3 * min(sighting.row[0].score, 0.5)
        )

    def _text(self, sighting: Sighting) -> str:
        if self._rules.known:
            return self._rules.known[sighting.key]
        written = next((text for text in sighting.written if key_of(text) == sighting.key), sighting.key)
        spaced = "".join(letter for letter in written.upper() if letter.isalnum() or letter in " -").strip(
            " -"
        )
        return sighting.key if identity.is_chinese(sighting.key) or len(sighting.row) > 2 else spaced


def _lies_in(inner: Sighting, outer: Sighting) -> bool:
    return bool(box_ops.share_inside(inner.box[None], outer.box[None])[0, 0] > 0.6)


def _meet(one: Sighting, other: Sighting) -> bool:
    return _lies_in(one, other) or _lies_in(other, one)


def _is_above_or_below(one: Sighting, other: Sighting) -> bool:
    across, down = abs(box_ops.centres(np.array([one.box - other.box]))[0]) / one.height
    return bool(across < 1 and 0.6 < down < 3)
