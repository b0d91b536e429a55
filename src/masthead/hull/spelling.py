"""From a recogniser's odds to texts, under what is known of the names beforehand."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import regex

from masthead.errors import InputError
from masthead.hull.identity import FAVOURED, is_chinese
from masthead.text import read_text

_BEAM, _BRANCHES = 12, 10  # texts that are followed, and letters tried at each step
_LEAST_ODDS = 1e-3  # of a letter, and of a text beside the best; a hundredth of that under rules
_USUAL = regex.compile(r"[\p{Latin}\p{Han}0-9]+")
_RARE = 0.15  # the odds of a Chinese character in a name, beside a favoured one
_DISBELIEF = 0.003  # how far a text that the rules forbid still counts against those that they allow
_PATTERN_SECONDS = 0.2  # for one match


def key_of(text: str) -> str:
    """Without case, spaces and punctuation, by which no two names differ."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", text).upper() if letter.isalnum())


def read_names(path: Path, encoding: str | None) -> list[str]:
    """One on each line, as an editor or a spreadsheet's one column saves them. `#` begins a comment."""
    names = []
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        cells = [
            cell
            for cell in regex.split(r'[,;\t](?=(?:[^"]*"[^"]*")*[^"]*$)', line.split("#")[0][:1000])
            if key_of(cell)
        ]
        if len(cells) > 1:
            raise InputError(f"{path}: line {number} has several columns; give one name on each line")
        names += [cell.strip().strip('"') for cell in cells]
    return names


class Rules:
    """What a name may be. Each rule is held against its key, and all that are given must hold."""

    def __init__(
        self, alphabet: str | None = None, pattern: str | None = None, known: Iterable[str] | None = None
    ) -> None:
        self.alphabet = None if alphabet is None else set(key_of(_spelt_out(alphabet)))
        if isinstance(known, str):
            raise InputError("the known vessels must be a list of names, and not one text")
        self.known = None if known is None else {key: name.strip() for name in known if (key := key_of(name))}
        if self.alphabet == set() or self.known == {}:
            raise InputError(
                f"the {'alphabet' if self.alphabet == set() else 'list of known vessels'} is empty"
            )
        if pattern and regex.search(r"\\s|[ -]", regex.sub(r"\[.*?\]|(\\s|[ -])[?*]", "", pattern)):
            raise InputError(
                f"the pattern {pattern}: names are read without spaces and hyphens; leave them out"
            )
        try:
            self._pattern = None if pattern is None else regex.compile(pattern, regex.IGNORECASE)
        except regex.error as error:
            raise InputError(f"the pattern {pattern}: not a regular expression: {error}") from None
        self._beginnings = {key[:end] for key in self.known or () for end in range(1, len(key) + 1)}

    @property
    def name_the_vessel(self) -> bool:
        """Whether whatever they allow is an identity."""
        return bool(self.known or self._pattern)

    def allow(self, key: str, partly: bool = False) -> bool:
        """`partly` asks only whether a name may begin so."""
        if self.alphabet and not self.alphabet.issuperset(key):
            return False
        if self.known and key not in (self._beginnings if partly else self.known):
            return False
        try:
            return not self._pattern or bool(
                self._pattern.fullmatch(key, partial=partly, timeout=_PATTERN_SECONDS)
            )
        except TimeoutError:
            raise InputError(
                f"the pattern {self._pattern and self._pattern.pattern} takes too long to match"
            ) from None


def _spelt_out(alphabet: str) -> str:
    return regex.sub(
        r"(\w)-(\w)", lambda ends: "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))), alphabet
    )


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
    beam = {
        "": [1.0, 0.0]
    }  # for each text, the odds of its paths that end in a blank, and in its last letter
    for letters, blank in zip(steps, blanks, strict=True):
        grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for text, (rested, running) in beam.items():
            grown[text][0] += (rested + running) * blank
            for letter, odds in letters:
                if repeats := text.endswith(letter):
                    grown[text][1] += running * odds
                grown[text + letter][1] += (rested if repeats else rested + running) * odds
        ranked = sorted(grown, key=lambda text: -sum(grown[text]))
        kept = (text for text in ranked if text in beam or rules.allow(text, partly=True))
        beam = {text: grown[text] for text in islice(kept, _BEAM)}
        floor = least**2 if rules.name_the_vessel else least * max(map(sum, beam.values()))
        beam = {text: odds for text, odds in beam.items() if sum(odds) >= floor}
    return {text: sum(odds) for text, odds in beam.items() if text and sum(odds) and rules.allow(text)}
