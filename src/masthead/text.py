"""Users' files as text and as validated values."""

import json
import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from masthead.errors import InputError

ClassName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
MAX_BYTES = 2**30
_NAME_IT = "name its encoding with --encoding"
MAX_COORDINATE = 1e7
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE, allow_inf_nan=False)]
_PLAIN_CAUSES = {  # for pydantic's messages that speak of Python
    "extra_forbidden": "no such key",
    "missing": "it is missing",
    "too_long": "it has more than the limit of {max_length} entries",
    "too_short": "it has {actual_length} entries, and needs {min_length}",
    "model_type": "expected keys with values",
    "dict_type": "expected keys with values",
    "tuple_type": "expected a list; in TOML, one of tables has [[double brackets]]",
    "float_parsing": "expected a number",
    "float_type": "expected a number",
}


def read_text(path: Path, encoding: str | None, remedy: str = _NAME_IT) -> str:
    """UTF-8, with or without a byte-order mark, unless `encoding` says otherwise."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GiB")
        return path.read_text(encoding or "utf-8-sig")
    except UnicodeError:
        raise InputError(f"{path}: not {encoding or 'UTF-8'} text; {remedy}") from None
    except LookupError:
        raise InputError(f"--encoding: {encoding!r} is not a known encoding") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def parse_json[Schema: BaseModel](
    path: Path, schema: type[Schema], encoding: str | None, remedy: str = _NAME_IT, unused: str = ""
) -> Schema:
    """The values of the key `unused` are dropped as they are read, to spare memory."""

    def lighten(table: dict[str, object]) -> dict[str, object]:
        table.pop(unused, None)
        return table

    try:
        value = json.loads(read_text(path, encoding, remedy), object_hook=lighten if unused else None)
        return validate(path, schema, value)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def parse_yaml[Schema: BaseModel](path: Path, schema: type[Schema], encoding: str | None) -> Schema:
    """Scalars load as text, so that a class named `no` or `007` keeps its name."""
    try:
        return validate(path, schema, yaml.load(read_text(path, encoding), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None


def parse_toml[Schema: BaseModel](path: Path, schema: type[Schema]) -> Schema:
    try:
        return validate(path, schema, tomllib.loads(read_text(path, None, "save it as UTF-8")))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = (
            "; write paths with / or in single quotes" if re.search("hex value|Unescaped", str(error)) else ""
        )
        raise InputError(f"{path}: not valid TOML: {error}{hint}") from None


def validate[Schema: BaseModel](path: Path, schema: type[Schema], value: object, *within: object) -> Schema:
    """`within` is the way to a value that is not the whole file."""
    if not within and not isinstance(value, dict):
        raise InputError(f"{path}: expected the keys {', '.join(schema.model_fields)} at its top level")
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        # Of the forms that a field may take, the one that got furthest is the one that was meant.
        first, *others = error.errors()[:2]
        forms = [first, *(other for other in others if other["loc"][:1] == first["loc"][:1])]
        fault = max(forms, key=lambda fault: len(fault["loc"]))
        plain = _PLAIN_CAUSES.get(fault["type"], "").format_map(fault.get("ctx", {}))
        cause = plain or fault["msg"].removeprefix("Value error, ")
        place = ".".join(str(step) for step in (*within, *fault["loc"]) if "[" not in str(step))
        raise InputError(": ".join(filter(None, [str(path), place, cause]))) from None


def version_up_to(latest: int) -> AfterValidator:
    """For a file's first field, so that this is the fault that is told."""

    def check(version: int) -> int:
        if version > latest:
            raise ValueError("made by a newer masthead; upgrade to read it")
        return version

    return AfterValidator(check)


def posix_time(text: str) -> float:
    """Of ISO 8601, which is in UTC unless it names a zone."""
    time = datetime.fromisoformat(text.strip().upper())
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
