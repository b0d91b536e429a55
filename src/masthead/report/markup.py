"""The templates, which escape whatever they are given."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from masthead.report.words import words

STATIC = Path(__file__).with_name("static")


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["w"] = words(language)
    return environment


def render(template: str, language: str, values: dict[str, object]) -> str:
    """The language's words are `w`."""
    return _environment(language).get_template(template).render(values)
