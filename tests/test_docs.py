"""The manual's commands parse, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

import masthead
from masthead.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_have_such_options(page):
    for line in re.findall(r"^    (?:\w+=\S+ )?masthead (.*)", page.read_text("utf-8"), re.MULTILINE):
        words, command = shlex.split(re.sub(r"[][]", "", line), comments=True), get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^#)"]*)#?([^)"]*)', page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_reference_names_every_command_and_the_whole_library():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    for name, command in get_command(app).commands.items():
        for words in [f"{name} {part}" for part in getattr(command, "commands", ())] or [name]:
            assert re.search(rf"`{words}\b", page), words
    assert set(masthead.__all__) <= set(re.findall(r"`(\w+)", page))
