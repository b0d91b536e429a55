"""The search of one region for an identity, which does no more than it takes to be sure."""

from collections.abc import Sequence

import numpy as np

from masthead.geometry import boxes as box_ops
from masthead.hull.identity import is_chinese
from masthead.hull.lines import Line, cut, find_lines, rows_of, spanning
from masthead.hull.paddle import Paddle
from masthead.hull.sightings import CLEAR, Sighting, Sightings
from masthead.hull.spelling import Speller

_SURE, _GOOD, _FAIR = 0.87, 0.75, 0.6  # scores that need no further lines, no closer look, and no second one
_WORTH_A_LOOK = 0.12
_MOST_LINES, _MOST_FAINT = 6, 3  # that are read in one look
_SHORT = 4.5  # heights: a longer line is more often a slogan, and takes longer to read
_CLOSE_HEIGHT = 32  # pixels of a line, in a closer look


class Search:
    def __init__(self, paddle: Paddle, speller: Speller, image: np.ndarray, sightings: Sightings) -> None:
        self._paddle, self._speller, self._image, self._seen = paddle, speller, image, sightings
        self._looked_closer: list[Sighting] = []

    def run(self, lines: Sequence[Line]) -> None:
        """From a finder's lines, the surest first."""
        clear = [line for line in lines if line.score >= CLEAR][:_MOST_LINES]
        self._read(clear)
        self._read_again()
        if self._seen.best_score < _FAIR:
            self._read([line for line in lines if line not in clear][:_MOST_FAINT])
        for enough in (_GOOD, _FAIR):
            best = max(self._seen, key=self._promise, default=None)
            is_bare = bool(best and is_chinese(best.key) and best.key.isalpha())  # which may lack a character
            if (
                best
                and self._seen.best_score < enough + 0.12 * is_bare
                and self._promise(best) > _WORTH_A_LOOK
            ):
                self._look_closer(best)
        self._read_again()

    def _read_again(self) -> None:
        """The recogniser's close calls fall differently in each view of a line."""
        for sighting in sorted(self._seen, key=lambda each: -each.score)[:2]:
            taller = 0.8 if is_chinese(sighting.key) else 1.25
            for view in [(1, 1.6, False), (taller, 1.25, True)][len(sighting.views) - 1 :]:
                if sighting.score > max(0.15, 0.4 * self._seen.best_score) and sighting.legibility < 0.93:
                    self._view(sighting, sighting.row, *view)

    def _read(self, lines: Sequence[Line]) -> None:
        for line in sorted(lines, key=lambda line: line.width > _SHORT * line.height):
            if self._seen.best_score < _SURE or (
                line.score > CLEAR + 0.1 and line.width < _SHORT * line.height
            ):
                self._view(self._seen.at([line]), [line])
        others = [each.row[0] for each in self._seen if each.is_other_text]
        for row in rows_of([line for line in lines if line not in others]):
            sighting = self._seen.at(row)
            self._view(sighting, row)
            if is_chinese(sighting.key):  # a character may stand unfound in a gap
                self._view(sighting, [spanning(row)])

    def _view(
        self,
        sighting: Sighting,
        row: Sequence[Line],
        taller: float = 1,
        wider: float = 1,
        inverted: bool = False,
    ) -> None:
        pixels = cut(self._image, row, taller, wider)
        odds = self._paddle.letter_odds(255 - pixels if inverted else pixels)
        self._seen.add_view(sighting, self._speller(odds), self._speller.plainly(odds))

    def _look_closer(self, sighting: Sighting) -> None:
        """For its exact outline, and for what the first look cut off its ends."""
        self._looked_closer.append(sighting)
        box = sighting.box + sighting.height * np.array([-2.5, -0.8, 2.5, 0.8])
        box = box_ops.clip(box, self._image.shape[1], self._image.shape[0])
        if (box[2:] - box[:2]).min() >= 2:
            lines = find_lines(self._paddle, self._image, box, min(4, _CLOSE_HEIGHT / sighting.height))
            self._read([line for line in lines if line.height > 0.45 * sighting.height][:_MOST_LINES])

    def _promise(self, sighting: Sighting) -> float:
        """Of a closer look."""
        if sighting.is_other_text or any(sighting.lies_in(each) for each in self._looked_closer):
            return 0.0
        chinese = sighting.legibility * is_chinese(sighting.key)
        return sighting.score + 0.5 * chinese + 0.3 * min(sighting.row[0].score, 0.5)
