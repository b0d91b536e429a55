"""From a recogniser's odds to texts, under what is known of the names beforehand."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, product

import numpy as np
import regex

from masthead.hull.identity import FAVOURED, is_chinese
from masthead.hull.rules import Rules, key_of

_BEAM, _BRANCHES = 10, 8  # texts that are followed, and letters tried at each step
_LEAST_ODDS = 1e-3  # of a letter, and of a text beside the best; a hundredth of that under rules
_USUAL = regex.compile(r"[\p{Latin}\p{Han}0-9]+")
_RARE = 0.15  # the odds of a Chinese character in a name, beside a favoured one
_DISBELIEF = 0.003  # how far a text that the rules forbid still counts against those that they allow


class Speller:
    """CTC prefix beam search (Graves, 2006) over keys, so that cases add up and a hyphen is a blank."""

    def __init__(self, letters: Sequence[str], rules: Rules) -> None:
        self._letters, self._rules = letters, rules
        self._is_ruled = bool(rules.name_the_vessel or rules.alphabet)
        self._least = _LEAST_ODDS / 100 if self._is_ruled else _LEAST_ODDS
        keys = [key_of(letter) for letter in letters]
        self._is_blank = np.array([not key for key in keys], np.float32)
        self._keys = [key if _USUAL.fullmatch(key) or rules.alphabet or rules.known else "" for key in keys]

    def plainly(self, odds: np.ndarray) -> str:
        """The likeliest letter of each step, as it is written."""
        best = odds.argmax(axis=1)
        return "".join(self._letters[letter] for letter in best[np.diff(best, prepend=0) != 0]).strip()

    def __call__(self, odds: np.ndarray) -> dict[str, float]:
        """The likeliest keys that the rules allow, each with its probability."""
        written = self.plainly(odds)
        is_in_capitals = written.replace("l", "").isupper() and sum(map(str.isupper, written)) > 2
        steps = [self._letters_of(step, is_in_capitals) for step in odds]
        blanks = (odds @ self._is_blank).tolist()
        allowed = _search(steps, blanks, self._rules, self._least)
        if self._is_ruled:
            total = sum(allowed.values())
            return {key: odds / (total + _DISBELIEF * max(0, 1 - total)) for key, odds in allowed.items()}
        return allowed

    def _letters_of(self, step: np.ndarray, is_in_capitals: bool) -> list[tuple[str, float]]:
        likely, merged = np.flatnonzero(step > self._least), defaultdict[str, float](float)
        for letter in likely[np.argsort(-step[likely])[: 4 * _BRANCHES]]:
            key = "I" if is_in_capitals and self._letters[letter] == "l" else self._keys[letter]
            if key and (not self._rules.alphabet or self._rules.alphabet.issuperset(key)):
                merged[key] += float(step[letter])
        chinese = {
            key: odds * (1 if key in FAVOURED else _RARE) for key, odds in merged.items() if is_chinese(key)
        }
        if len(chinese) > 1:  # the odds move between characters, and not to the blank
            gain = sum(merged[key] for key in chinese) / sum(chinese.values())
            merged.update({key: gain * odds for key, odds in chinese.items()})
        return sorted(merged.items(), key=lambda pair: -pair[1])[:_BRANCHES]


def _search(
    steps: list[list[tuple[str, float]]], blanks: list[float], rules: Rules, least: float
) -> dict[str, float]:
    # For each text, the odds of its paths that end in a blank, and of those that end in its last letter.
    beam, floor = {"": [1.0, 0.0]}, least**2
    for letters, blank in zip(steps, blanks, strict=True):
        grown = {text: [sum(odds) * blank, 0.0] for text, odds in beam.items()}
        for (text, (rested, running)), (letter, odds) in product(beam.items(), letters):
            if repeats := text.endswith(letter):
                grown[text][1] += running * odds
            if (longer := (rested if repeats else rested + running) * odds) >= floor:
                grown.setdefault(text + letter, [0.0, 0.0])[1] += longer
        ranked = sorted(grown, key=lambda text: -sum(grown[text])) if letters else grown
        kept = (text for text in ranked if text in beam or rules.allow(text, partly=True))
        beam = {text: grown[text] for text in islice(kept, _BEAM)}
        if not rules.name_the_vessel:
            floor = least * max(map(sum, beam.values()))
    return {
        text: sum(odds) for text, odds in beam.items() if text and sum(odds) >= floor and rules.allow(text)
    }
