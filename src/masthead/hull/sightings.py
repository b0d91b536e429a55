"""Texts that were seen in one region, and how likely each is to be the vessel's identity."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.hull import identity
from masthead.hull.lines import Line, box_of
from masthead.hull.rules import Rules, key_of
from masthead.scene import Reading

CLEAR = 0.35  # a finder's score of a line that is surely text
_SAME_PLACE = 0.65  # the IoU from which two outlines are two views of one text
CROP_HEIGHT = 200  # pixels, under which a picture may be a crop of the name
_NO_VESSEL, _OFF_VESSEL, _IN_A_CORNER = 0.85, 0.55, 0.4  # of a text's score


@dataclass(eq=False)
class Sighting:
    """One or several pieces of text, as read in each of some views."""

    row: Sequence[Line]
    box: np.ndarray
    views: list[dict[str, float]] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    key: str = ""
    legibility: float = 0.0  # that the key is what stands there
    is_other_text: bool = False
    score: float = 0.0

    @property
    def height(self) -> float:
        return max(line.height for line in self.row)

    @property
    def presence(self) -> float:
        """That it is text at all: the recogniser reads digits into a row of windows."""
        score = max(line.score for line in self.row)
        return min(1, 0.25 + 1.7 * score if len(self.key) > 2 or not self.key.isascii() else score / 0.7)

    def lies_in(self, other: Sighting) -> bool:
        return bool(box_ops.share_inside(self.box[None], other.box[None])[0, 0] > 0.6)

    def is_stacked_on(self, other: Sighting) -> bool:
        across, down = abs(box_ops.centres((self.box - other.box)[None])[0]) / self.height
        return bool(across < 1 and 0.6 < down < 3)


class Sightings(list[Sighting]):
    def __init__(self, rules: Rules, size: tuple[int, ...], width: float, vessels: np.ndarray) -> None:
        """`size` is the picture's, and `width` the region's."""
        self._rules, self._size, self._width, self._vessels = rules, size, width, vessels

    @property
    def best_score(self) -> float:
        return max((sighting.score for sighting in self), default=0)

    def at(self, row: Sequence[Line]) -> Sighting:
        """The one that has about this outline, which it takes, or else a new one."""
        box = box_of(row)
        for sighting in self:
            if box_ops.iou(sighting.box[None], box[None])[0, 0] > _SAME_PLACE:
                sighting.row, sighting.box = row, box
                return sighting
        self.append(Sighting(row, box))
        return self[-1]

    def add_view(self, sighting: Sighting, keys: dict[str, float], written: str) -> None:
        """Each key has the mean of its odds in the views, and a likelier form wins a close call."""
        sighting.views.append(keys)
        sighting.written.append(written)
        means = Counter[str]()
        for view in sighting.views:
            means.update({key: odds / len(sighting.views) for key, odds in view.items()})
        weighed = Counter({key: odds * self._form(key) ** 2 for key, odds in means.items()})
        if weighed:
            (key, first), (_, second) = [*weighed.most_common(2), ("", 0)][:2]
            unlisted = max(0, 1 - means.total()) * self._form(key) ** 2
            # Doubt that is spread over many rivals, as in any long name, counts less than one close rival.
            share = first / (weighed.total() + unlisted)
            sighting.key, sighting.legibility = (
                key,
                share if self._rules.name_the_vessel else share**0.4 * first / (first + second),
            )
        is_notice = not self._rules.name_the_vessel and identity.is_notice(key_of(written) or sighting.key)
        sighting.is_other_text |= is_notice or identity.is_caption(written)
        for each in self:
            own = each.presence * each.legibility * self._form(each.key)
            each.score = own * self._setting(each) if own and not each.is_other_text else 0.0

    def readings(self) -> list[Reading]:
        """The likeliest identity first, and each text and each place once."""
        taken: list[Sighting] = []
        for one in sorted((each for each in self if each.score), key=self._rank, reverse=True):
            if not any(one.key == other.key or one.lies_in(other) or other.lies_in(one) for other in taken):
                taken.append(one)
        return [Reading(self._text(each), float(each.score), tuple(each.box.tolist())) for each in taken]

    def _form(self, key: str) -> float:
        odds = 1 if self._rules.known else identity.form_odds(key)
        return (1 + odds) / 2 if self._rules.name_the_vessel else odds

    def _setting(self, sighting: Sighting) -> float:
        """What its place, its size and its neighbours say."""
        key, others = sighting.key, [each for each in self if each is not sighting and each.legibility > 0.4]
        if any(each.is_other_text and len(each.row) == 1 and sighting.lies_in(each) for each in others):
            return 0.1
        odds = self._place(sighting)
        if self._rules.name_the_vessel and len(key) > 2:
            return odds
        if any(self._is_part(key, each.key) for each in others):
            return 0.4 * odds
        if len(sighting.row) > 1 and any(
            key[:-1] == each.key and identity.is_whole_name(each.key) for each in others
        ):
            return 0.6 * odds  # a whole name, and some mark after it
        if " " in sighting.written[0] and sighting.written[0].istitle() and len(key) > 8:
            odds *= 0.6  # as often the photographer's
        if key.isascii() and self._is_chinese_ship():
            return odds * (0.9 if key[0].isalpha() and key[2:].isdigit() else 0.45)  # else pinyin
        if len(key) <= 2 and key.isdigit():  # draught marks are small, and stand above one another
            if any(each.key[:1].isdigit() and sighting.is_stacked_on(each) for each in others):
                return 0.2
            return odds * min(1, sighting.height / self._width / (0.03 if len(key) == 2 else 0.06)) ** 2
        return odds

    def _place(self, sighting: Sighting) -> float:
        """Cameras and photographers put their names in the corners."""
        if self._size[1] < CROP_HEIGHT:
            return 1.0
        x, y = abs(box_ops.centres(sighting.box[None])[0] / self._size - 0.5)
        if x > 0.2 and y > 0.4 and abs(sighting.row[0].slope) < 0.03:
            return _IN_A_CORNER
        if not len(self._vessels):
            return _NO_VESSEL
        return 1.0 if box_ops.share_inside(sighting.box[None], self._vessels).max() > 0.3 else _OFF_VESSEL

    def _is_part(self, key: str, fuller: str) -> bool:
        lacks_its_start = identity.is_chinese(fuller) and fuller[1:].endswith(key)
        return lacks_its_start or (key in fuller and self._form(fuller) > self._form(key))

    def _is_chinese_ship(self) -> bool:
        sure = [each.key for each in self if each.presence * each.legibility**2 * len(each.key) > 0.7]
        return sum(len(key) if identity.is_chinese(key) else identity.is_pinyin(key) for key in set(sure)) > 1

    def _rank(self, sighting: Sighting) -> float:
        """A name that is read twice, or stands larger, or holds more, goes before its equal."""
        repeats = min(3, sum(each.key == sighting.key for each in self))
        return sighting.score * (repeats * sighting.height * min(len(sighting.key), 10) ** 2) ** 0.04

    def _text(self, sighting: Sighting) -> str:
        if self._rules.known:
            return self._rules.known[sighting.key]
        if identity.is_chinese(sighting.key) or len(sighting.row) > 2:
            return sighting.key
        written = next((text for text in sighting.written if key_of(text) == sighting.key), sighting.key)
        return "".join(letter for letter in written.upper() if letter.isalnum() or letter in " -").strip(" -")
