"""The report's words, which languages/ holds."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from masthead.errors import InputError

_FOLDER = Path(__file__).with_name("languages")
LANGUAGES = ("en", "zh")


@cache
def words(language: str = "en") -> dict[str, Any]:
    """Tables of plain text, some with `{fields}` to format. Every language has the same keys."""
    if language not in LANGUAGES:
        raise InputError(f"language: {language!r} is not one of {', '.join(LANGUAGES)}")
    return tomllib.loads((_FOLDER / f"{language}.toml").read_text("utf-8"))
