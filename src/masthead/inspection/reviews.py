"""An inspector's verdicts. They lie beside a voyage's log, which stays as it was written."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from masthead.files import written_aside
from masthead.inspection.rules import Hazard
from masthead.rig.camera import Table
from masthead.text import parse_json, version_up_to

if TYPE_CHECKING:
    from masthead.inspection.results import Evidence

FILE, FORMAT_VERSION = "reviews.json", 1
_writing = threading.Lock()


class Review(Table):
    """`dismissed` is there but no hazard, and `nothing` is the detector's mistake."""

    verdict: Literal["confirmed", "corrected", "dismissed", "nothing"]
    hazard: Hazard | None = None  # what it is corrected to
    note: str = Field("", max_length=2000)

    @model_validator(mode="after")
    def _names_its_correction(self) -> Self:
        if (self.verdict == "corrected") != (self.hazard is not None):
            raise ValueError("a correction names the right hazard, and no other verdict does")
        return self

    @property
    def dismisses(self) -> bool:
        return self.verdict in ("dismissed", "nothing")


class _File(Table):
    version: Annotated[int, version_up_to(FORMAT_VERSION)] = FORMAT_VERSION
    reviews: dict[str, Review]


def read_reviews(voyage: Path) -> dict[str, Review]:
    """By the keys of their evidence."""
    if not (path := voyage / FILE).exists():
        return {}
    status = path.stat()
    return _read(path, (status.st_mtime_ns, status.st_size, status.st_ino))


@lru_cache(maxsize=64)
def _read(path: Path, _version: object) -> dict[str, Review]:
    return parse_json(path, _File, None, "save it as UTF-8").reviews


def review_of(evidence: Iterable[Evidence]) -> Review | None:
    return next(filter(None, (read_reviews(each.voyage).get(each.key) for each in evidence)), None)


def write_review(evidence: Iterable[Evidence], review: Review | None) -> None:
    """For a finding's evidence. None takes the verdict back."""
    keys = defaultdict(list)
    for each in evidence:
        keys[each.voyage].append(each.key)
    with _writing:
        for voyage, own in keys.items():
            reviews = read_reviews(voyage) | dict.fromkeys(own, review)
            file = _File(reviews={key: each for key, each in reviews.items() if each})
            with written_aside(voyage / FILE) as aside:
                aside.write_text(file.model_dump_json(indent=1, exclude_none=True), "utf-8")
        _read.cache_clear()  # some disks keep times to two seconds only
