"""Which class is what, and what each hazard risks. rules.toml holds the defaults, and says what they mean."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from masthead.rig.camera import Table, Text
from masthead.text import parse_toml

type Hazard = Literal[
    "person-in-water",
    "large-ship",
    "mark-missing",
    "mark-off-station",
    "uncharted-float",
    "aquaculture",
    "illegal-mooring",
    "rubbish",
]
type Role = Literal["vessel", "ship", "mark", "float", "aquaculture", "rubbish", "person", "other"]
type Level = Literal["low", "medium", "high", "critical"]
HAZARDS: tuple[Hazard, ...] = get_args(Hazard.__value__)
LEVELS: tuple[Level, ...] = get_args(Level.__value__)
DEFAULTS = Path(__file__).with_name("rules.toml")
# The roles of which a model needs one to see each hazard; the first is the usual one.
ROLES_FOR: dict[Hazard, tuple[Role, ...]] = {
    "person-in-water": ("person",),
    "large-ship": ("ship", "vessel"),
    "mark-missing": ("mark",),
    "mark-off-station": ("mark",),
    "uncharted-float": ("float", "mark"),
    "aquaculture": ("aquaculture",),
    "illegal-mooring": ("vessel", "ship"),
    "rubbish": ("rubbish",),
}
type Metres = Annotated[float, Field(gt=0, le=100_000)]


class Odds(Table):
    frequency: int = Field(ge=1, le=7)
    severity: int = Field(ge=1, le=4)


class Raises(Table):
    """Of the frequency index."""

    in_channel: int = Field(ge=0, le=6)
    found_again: int = Field(ge=0, le=6)


class Levels(Table):
    """The risk index from which each begins."""

    medium: float
    high: float
    critical: float

    @model_validator(mode="after")
    def _rise(self) -> Self:
        if not self.medium <= self.high <= self.critical:
            raise ValueError("medium, high and critical must not fall")
        return self


class Limits(Table):
    large_ship_m: Metres
    on_station_m: Metres
    adrift_m: Metres
    stretch_m: Annotated[float, Field(ge=50, le=100_000)]
    corridor_m: Metres
    seen_share: float = Field(gt=0, le=1)


class Rules(Table):
    classes: dict[Role, tuple[Text, ...]]
    risk: dict[Hazard, Odds]
    raises: Raises
    levels: Levels
    limits: Limits

    @model_validator(mode="before")
    @classmethod
    def _over_the_defaults(cls, own: dict[str, Any]) -> dict[str, Any]:
        defaults = tomllib.loads(DEFAULTS.read_text("utf-8"))
        if isinstance(classes := own.get("classes"), dict):
            classes = {
                role: each if isinstance(each, list | tuple) else [each] for role, each in classes.items()
            }
            taken = [_key(name) for names in classes.values() for name in names]
            if twice := [name for name in taken if sum(name in map(_key, n) for n in classes.values()) > 1]:
                raise ValueError(f"classes: {twice[0]!r} has two roles")
            for role, names in defaults["classes"].items():
                classes[role] = [*classes.get(role, ()), *(name for name in names if _key(name) not in taken)]
            own = own | {"classes": classes}
        return _merged(defaults, own)

    @cached_property
    def _roles(self) -> dict[str, Role]:
        return {_key(name): role for role, names in self.classes.items() for name in names}

    def role_of(self, label: str) -> Role | None:
        return self._roles.get(_key(label))

    def level_of(self, risk: float) -> Level:
        return LEVELS[sum(risk >= start for _, start in self.levels)]


def read_rules(path: str | Path | None = None) -> Rules:
    """What the file leaves out stays as by default."""
    return parse_toml(Path(path), Rules) if path else Rules.model_validate({})


def _key(name: object) -> str:
    return " ".join(str(name).casefold().replace("_", " ").replace("-", " ").split())


def _merged(defaults: Any, own: Any) -> Any:
    if not (isinstance(defaults, dict) and isinstance(own, dict)):
        return own
    return defaults | {key: _merged(defaults.get(key), value) for key, value in own.items()}
