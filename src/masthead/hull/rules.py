"""What the user knows of the names beforehand: an alphabet, a pattern, or a list."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

import regex

from masthead.errors import InputError
from masthead.text import read_text

_PATTERN_SECONDS = 0.2  # for one match
_OUTSIDE_QUOTES = regex.compile(r'"[^"]*"(*SKIP)(*FAIL)|[,;\t\uff0c\uff1b\u3001]')
# In a pattern: a space, hyphen or escaped stop, or a class of nothing else, with its count.
_PUNCTUATION = regex.compile(
    r"(\[([ ./_-]|\\[s./ -])+\]|\\[s./ -]|[ /-])([?*+]|\{[\d,]+\})?|(\[(\\.|[^\]])*\]|\\.)(*SKIP)(*FAIL)"
)


def key_of(text: str) -> str:
    """Without case, spaces and punctuation, by which no two names differ."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", text).upper() if letter.isalnum())


def read_names(path: Path, encoding: str | None) -> list[str]:
    """One on each line, as an editor or a spreadsheet's one column saves them. `# ` begins a comment line."""
    names = []
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        cells = [] if line.startswith("# ") else list(filter(key_of, _OUTSIDE_QUOTES.split(line)))
        if len(cells) > 1:
            raise InputError(f"{path}: line {number} has several columns; give one name on each line")
        names += [cell.strip().strip('"') for cell in cells]
    return names


class Rules:
    """What a name may be. Each rule is held against its key, and all that are given must hold."""

    def __init__(
        self, alphabet: str | None = None, pattern: str | None = None, known: Iterable[str] | None = None
    ) -> None:
        self.alphabet = None if alphabet is None else _letters_in(alphabet)
        self.known = None if known is None else _by_key(known)
        self._pattern = None if pattern is None else _compiled(pattern)
        self._beginnings = {key[:end] for key in self.known or () for end in range(1, len(key) + 1)}

    @property
    def name_the_vessel(self) -> bool:
        """Whether what they allow is likely to be an identity."""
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
            raise InputError("the pattern takes too long to match; simplify it") from None


def _letters_in(alphabet: str) -> set[str]:
    def spelt_out(ends: regex.Match[str]) -> str:
        if ends[1] > ends[2]:
            raise InputError(f"the alphabet's range {ends[0]} runs backwards")
        return "".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1)))

    if not (
        letters := key_of(regex.sub(r"(\w)\p{Dash}(\w)", spelt_out, alphabet.replace(r"\d", "0-9").upper()))
    ):
        raise InputError("the alphabet is empty")
    return set(letters)


def _by_key(known: Iterable[str]) -> dict[str, str]:
    if isinstance(known, str | Path):
        raise InputError(
            "the known vessels must be a list of names; masthead.hull.rules.read_names reads one"
        )
    if not (names := {key: str(name).strip() for name in known if (key := key_of(str(name)))}):
        raise InputError("the list of known vessels is empty")
    return names


def _compiled(pattern: str) -> regex.Pattern[str]:
    if not (bare := _PUNCTUATION.sub("", pattern)):
        raise InputError("the pattern is empty")
    try:
        return regex.compile(bare, regex.IGNORECASE)
    except regex.error as error:
        raise InputError(f"the pattern {pattern}: not a regular expression: {error}") from None
