"""The published way: one detector finds ships and characters, which are then put in reading order."""

import math
from pathlib import Path

import numpy as np

from masthead.detection.models import load_model
from masthead.detection.passes import look_at_whole
from masthead.detection.runtimes import RuntimeName, choose_runtime
from masthead.errors import InputError
from masthead.geometry import boxes as box_ops
from masthead.hull.lines import Line, box_of, rows_of
from masthead.hull.rules import Rules
from masthead.hull.spelling import Speller
from masthead.scene import Reading

_FLOOR, _LEAST_CHARACTER = 0.01, 0.15  # scores of a box that has a say, and of a character
_PIXELS, _MOST_SCALE = 1280 * 720, 1.6  # of its one pass: characters are far smaller than ships
_SHARPER = 1.3  # scores are not odds, and a character's rivals take too much
_MAX_GAP = 1.0  # heights, between two characters


class OnePass:
    """Classes of one letter are characters, and any other is passed over."""

    def __init__(self, model: str | Path, rules: Rules, runtime: RuntimeName) -> None:
        self._model = load_model(model, choose_runtime(runtime))
        classes, self._rules = self._model.card.classes, rules
        self._is_character = np.array([len(name) == 1 for name in classes])
        if not self._is_character.any():
            raise InputError(f"{model}: none of its classes is a single character, so it cannot read")
        self._speller = Speller((*classes, ""), rules)

    def __call__(self, image: np.ndarray) -> list[Reading]:
        scale = min(_MOST_SCALE, math.sqrt(_PIXELS * 3 / image.size))
        found = look_at_whole(self._model, image, scale, _FLOOR).found
        found = found[self._is_character[found.class_ids]]
        odds: dict[Line, np.ndarray] = {}  # of each class at each character's place
        is_open, overlaps = np.ones(len(found), bool), box_ops.share_inside(found.boxes, found.boxes).T > 0.45
        for row in range(len(found)):
            if is_open[row]:
                rivals = is_open & overlaps[row]
                scores = np.bincount(
                    found.class_ids[rivals], found.scores[rivals], len(self._is_character) + 1
                )
                is_open &= ~rivals
                if scores.sum() >= _LEAST_CHARACTER:
                    (x, y), (width, height) = (
                        box_ops.centres(found.boxes)[row],
                        box_ops.sizes(found.boxes)[row],
                    )
                    odds[Line(x, y, width, height, 0, scores.sum())] = (
                        scores**_SHARPER / (scores**_SHARPER).sum()
                    )
        readings = [self._reading(row, odds) for row in rows_of(list(odds), _MAX_GAP)]
        return sorted(filter(None, readings), key=lambda reading: -reading.score)

    def _reading(self, row: list[Line], odds: dict[Line, np.ndarray]) -> Reading | None:
        blank = np.eye(len(self._is_character) + 1)[-1]
        if not (keys := self._speller(np.array([step for line in row for step in (odds[line], blank)]))):
            return None
        key = max(keys, key=keys.__getitem__)
        presence = min(1, float(np.mean([line.score for line in row])) / 0.5)
        x1, y1, x2, y2 = box_of(row).tolist()
        return Reading((self._rules.known or {}).get(key, key), keys[key] * presence, (x1, y1, x2, y2))
