"""One finding for what several patrols found, with what changed and what the inspector said."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import shapely

from masthead.inspection.hazards import Survey
from masthead.inspection.pairing import nearest_first
from masthead.inspection.results import Change, Finding, Patrol
from masthead.inspection.reviews import review_of

_DRIFT = 10.0  # metres that a thing may have moved between patrols, besides the doubts of its places

type Story = dict[int, Finding]  # by the number of each patrol that found it


def followed(patrols: Sequence[Patrol], surveys: Sequence[Survey]) -> list[Finding]:
    stories: list[Story] = []
    for patrol, survey in zip(patrols, surveys, strict=True):
        shapely.prepare(patrol.seen)
        earlier = _same([_latest(story) for story in stories], survey.findings)
        for row, found in enumerate(survey.findings):
            if row not in earlier:
                stories.append({})
            stories[earlier.get(row, -1)][patrol.number] = replace(found, review=review_of(found.evidence))
    return [_told(story, patrols, surveys) for story in stories]


def _latest(story: Story) -> Finding:
    return story[max(story)]


def _same(earlier: Sequence[Finding], later: Sequence[Finding]) -> dict[int, int]:
    """For the row of a later finding, the row of the earlier one that it is. The nearest pair off first."""
    marks = {each.name: row for row, each in enumerate(earlier) if each.hazard.startswith("mark")}
    same = {n: marks[f.name] for n, f in enumerate(later) if f.hazard.startswith("mark") and f.name in marks}
    tree, pairs = shapely.STRtree([each.point for each in earlier]), []
    for row, found in enumerate(later):
        if found.point and not found.hazard.startswith("mark"):
            reach = _DRIFT + (found.doubt_m or 0) + (found.length_m or 0) / 2
            for column in tree.query(found.point, "dwithin", 2 * reach).tolist():
                old, distance = earlier[column], found.point.distance(earlier[column].point)
                is_another = found.mmsi and old.mmsi and found.mmsi != old.mmsi
                is_another = is_another or (found.name and old.name and found.name != old.name)
                if old.hazard == found.hazard and not is_another and distance < reach + (old.doubt_m or 0):
                    pairs.append((distance, row, column))
    return same | nearest_first(pairs)


def _told(story: Story, patrols: Sequence[Patrol], surveys: Sequence[Survey]) -> Finding:
    """A verdict holds for the patrol on which it was given: what is found again is judged again."""
    last, first = _latest(story), story[min(story)].evidence[0]
    name = f"{first.time or (min(story), first.seconds)} {first.camera} {first.key}".encode(errors="replace")
    real = {n: f for n, f in story.items() if f is last or not (f.review and f.review.verdict == "nothing")}
    checks = [
        patrol.number
        for patrol, survey in zip(patrols, surveys, strict=True)
        if patrol.number in story or _was_checked(last, patrol, survey)
    ]
    change: Change
    if max(real) < len(patrols):
        change = "gone" if checks[-1] > max(real) else "unchecked"
    else:
        change = "first-look" if len(checks) == 1 else "still-there" if checks[-2] in real else "new"
    return replace(
        last,
        id=hashlib.sha256(name).hexdigest()[:10],
        hazard=(last.review and last.review.hazard) or last.hazard,
        evidence=tuple(each for number in sorted(real, reverse=True) for each in real[number].evidence),
        patrols=tuple(real),
        change=change if len(patrols) > 1 else None,
    )


def _was_checked(found: Finding, patrol: Patrol, survey: Survey) -> bool:
    if found.hazard.startswith("mark"):
        return survey.marks.get(found.name or "") == "on-station"
    if found.hazard in patrol.gaps or not (found.point and patrol.seen.contains(found.point)):
        return False
    return not len(survey.occupied.query(found.point, "dwithin", _DRIFT + (found.doubt_m or 0) / 2))
