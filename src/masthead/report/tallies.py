"""Counts of an inspection's findings."""

from collections import Counter, defaultdict
from typing import NamedTuple

from masthead.inspection.results import Finding, Inspection
from masthead.inspection.rules import Hazard

type Numbered = tuple[int, Finding]


class Tallies(NamedTuple):
    open: list[Numbered]
    closed: list[Numbered]
    actions: dict[Hazard, list[Numbered]]  # the open ones by kind, the worst kind first
    changes: Counter[str]
    by_kind: dict[Hazard, Counter[str]]  # "open", "dismissed", and each level and change
    by_stretch: dict[int | None, Counter[str]]  # of the open ones: each hazard
    by_patrol: dict[int, Counter[str]]  # each hazard


def tallies_of(inspection: Inspection) -> Tallies:
    """A dismissed finding counts as that, and as nothing else."""
    tallies = Tallies([], [], {}, Counter(), defaultdict(Counter), defaultdict(Counter), defaultdict(Counter))
    for number, finding in enumerate(inspection.findings, 1):
        (tallies.open if finding.is_open else tallies.closed).append((number, finding))
        kind = tallies.by_kind[finding.hazard]
        if finding.review and finding.review.dismisses:
            kind["dismissed"] += 1
            continue
        for patrol in finding.patrols:
            tallies.by_patrol[patrol][finding.hazard] += 1
        if finding.change:
            tallies.changes[finding.change] += 1
            kind[finding.change] += 1
        if finding.is_open:
            kind.update(["open", finding.level])
            tallies.by_stretch[finding.stretch][finding.hazard] += 1
            tallies.actions.setdefault(finding.hazard, []).append((number, finding))
    return tallies
