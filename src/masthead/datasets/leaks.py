"""Pictures that are in one split and as good as in another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from masthead.datasets.duplicates import MIN_LIKENESS, Groups, likeness
from masthead.datasets.fingerprints import Fingerprint
from masthead.datasets.reading import Fault

_MAX_COMPARED = 64  # of a group, in looking for the picture to name beside a leaked one


@dataclass(frozen=True)
class Member:
    path: Path
    split: str
    fingerprint: Fingerprint
    group: tuple[Path, str] | None  # as its data states it


def find_leaks(members: Sequence[Member], alike: Groups) -> Iterator[Fault]:
    """A group belongs to the split of its first picture. Each of its pictures in another is a leak."""
    stated = Groups(len(members))
    stated.join_equal(member.group for member in members)
    leaked = set()
    for groups in (alike, stated):
        for positions in groups:
            by_split = defaultdict(list)
            for position in positions:
                by_split[members[position].split].append(members[position])
            home, *others = by_split.values()
            compared = home[:: 1 + len(home) // _MAX_COMPARED]
            for member in (member for other in others for member in other if id(member) not in leaked):
                leaked.add(id(member))
                yield _leak(member, compared, is_stated=groups is stated)


def _leak(member: Member, compared: Sequence[Member], is_stated: bool) -> Fault:
    scores = likeness(member.fingerprint, [other.fingerprint for other in compared])
    other = compared[int(scores.argmax())]
    if is_stated:
        relation = "shares its stated group with"
    elif scores.max() >= MIN_LIKENESS:
        relation = "is a near-duplicate of"
    else:
        relation = "is linked by a chain of near-duplicates to"
    message = f"{member.path}, in {member.split}, {relation} {other.path}, in {other.split}"
    return Fault("leak", member.path, message, other.path)
