"""masthead.yaml: what a folder's label files have no place to say."""

from pathlib import Path

import yaml
from pydantic import BaseModel

from masthead.datasets.reading import Format
from masthead.text import parse_yaml

_NAME = "masthead.yaml"


class About(BaseModel, frozen=True, extra="forbid"):
    bows: bool | None = None  # whether rotated boxes point at the bow; by default, as their format has it
    source: str = ""  # of every picture and its labels

    def has_bows(self, format: Format) -> bool:
        return format == "theta" if self.bows is None else self.bows


def read_about(*folders: Path) -> About:
    """That of the first folder that has one."""
    paths = (folder / _NAME for folder in folders)
    return next((parse_yaml(path, About, None) for path in paths if path.is_file()), About())


def write_about(folder: Path, about: About) -> None:
    if fields := about.model_dump(exclude_defaults=True):
        (folder / _NAME).write_text(yaml.safe_dump(fields, allow_unicode=True), "utf-8")
