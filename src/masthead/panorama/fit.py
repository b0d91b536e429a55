"""Fitting a whole rig: where each camera points, and which pictures do not belong."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from masthead.errors import InputError
from masthead.geometry.camera import Lens, View
from masthead.overlap import map_ahead, usable_cores
from masthead.panorama.adjust import STATED_LENS, UNKNOWN_LENS, adjust, misfit
from masthead.panorama.features import Features, Method, find_features
from masthead.panorama.level import level
from masthead.panorama.links import GUESSED_HFOV, Link, link, pairs_by_distance

_STRONG = 30  # matches, for a link to need no support
_LEAST_FEATURES = 50  # of a picture that is not blank
_MOST_MISFIT = 0.01  # of a picture's width
_LEAST_OVERLAP = 0.1  # of its outline, for a pair to be matched although others join it already
_MOMENTS = (1, 3, 8)  # of a video, tried in turn until all cameras are joined


@dataclass(frozen=True)
class LeftOut:
    reason: str
    is_stranger: bool  # rather than a camera of the rig that could not be placed


@dataclass(frozen=True)
class Fit:
    views: dict[int, View]  # by the picture's place among those given
    left_out: dict[int, LeftOut]
    levelled_by_horizon: bool


def fit_views(
    moments: Iterable[Sequence[np.ndarray]], names: Sequence[str], hfov: float | None, method: Method
) -> Fit:
    """`moments` gives each camera's picture at one time after another. With `hfov`, clockwise order helps."""
    moments = iter(moments)
    images, features = next(moments), list[list[Features]]()
    moments, find = chain([images], moments), partial(find_features, method=method)
    for count in _MOMENTS:
        more = [list(map_ahead(find, m, usable_cores())) for m in islice(moments, count - len(features))]
        if not more:
            break
        features += more
        links, tried = _find_links(features, hfov, method)
        if len(_groups(len(names), [each for each in links if each.strength >= _STRONG])) == 1:
            break
    views, links = _place(features, links, tried, hfov, method)
    if len(views) < 2:
        reasons = [_why_left_out(n, features[0], links, names, hfov).reason for n in range(len(names))]
        raise InputError(f"no two pictures could be joined. {' '.join(f'{r}.' for r in reasons)}")

    levelled, by_horizon = level(list(views.values()), [images[number] for number in views])
    others = [number for number in range(len(names)) if number not in views]
    left_out = {number: _why_left_out(number, features[0], links, names, hfov) for number in others}
    return Fit(dict(zip(views, levelled, strict=True)), left_out, by_horizon)


def _find_links(
    features: list[list[Features]], hfov: float | None, method: Method
) -> tuple[list[Link], set[tuple[int, int]]]:
    """And the pairs that were tried: neighbours, and any that no strong links have joined yet."""
    count = len(features[0])
    links, tried, joined = [], set(), DisjointSet(range(count))
    for first, second in pairs_by_distance(count):
        if second == (first + 1) % count or not joined.connected(first, second):
            tried.add((first, second))
            if found := link(features, first, second, hfov, method):
                links.append(found)
                if found.strength >= _STRONG:
                    joined.merge(first, second)
    return links, tried


def _groups(count: int, links: Iterable[Link]) -> list[list[int]]:
    """The largest first."""
    joined = DisjointSet(range(count))
    for each in links:
        joined.merge(each.first, each.second)
    return sorted(map(sorted, joined.subsets()), key=len, reverse=True)


def _place(
    features: list[list[Features]],
    links: list[Link],
    tried: set[tuple[int, int]],
    hfov: float | None,
    method: Method,
) -> tuple[dict[int, View], list[Link]]:
    """The largest group, and the links that hold. The one that fits worst goes, until all fit."""
    links, count = list(links), len(features[0])
    while links:
        group = _groups(count, links)[0]
        own = [each for each in links if each.first in group]
        views, tree = _along_strongest(group[0], own, features[0], hfov or GUESSED_HFOV)
        if not hfov:  # with a guessed lens, a ring would be closed after the wrong number of turns
            views = adjust(views, tree, UNKNOWN_LENS[:1])
        views = adjust(views, own, STATED_LENS if hfov else UNKNOWN_LENS)
        untried = [pair for pair in pairs_by_distance(count) if pair not in tried and _overlap(views, *pair)]
        tried = tried | set(untried)
        more = [each for pair in untried if (each := link(features, *pair, hfov, method))]
        worst = max(own, key=partial(misfit, views))
        if misfit(views, worst) > _MOST_MISFIT:
            links = [each for each in links if each is not worst]
        elif not more:
            return views, links
        links += more
    return {}, links


def _along_strongest(
    root: int, links: list[Link], features: list[Features], hfov: float
) -> tuple[dict[int, View], list[Link]]:
    """A first guess, by a tree of the strongest links, and that tree."""
    turns, tree = {root: np.eye(3)}, []
    while open_links := [each for each in links if (each.first in turns) != (each.second in turns)]:
        tree.append(best := max(open_links, key=lambda each: each.strength))
        if best.first in turns:
            turns[best.second] = turns[best.first] @ best.turn
        else:
            turns[best.first] = turns[best.second] @ best.turn.T
    return {n: View(Lens.spanning(hfov, *features[n].size), turns[n]) for n in sorted(turns)}, tree


def _overlap(views: dict[int, View], first: int, second: int) -> bool:
    if first not in views or second not in views:
        return False
    return bool(views[first].sees(views[second].rays(views[second].lens.outline())).mean() > _LEAST_OVERLAP)


def _why_left_out(
    number: int, features: list[Features], links: list[Link], names: Sequence[str], hfov: float | None
) -> LeftOut:
    count, name = len(names), names[number]
    if len(features[number].points) < _LEAST_FEATURES:
        return LeftOut(
            f"{name}: it shows too little detail to be placed; is it dark, fogged or covered?", False
        )
    group = next(group for group in _groups(count, links) if number in group)
    if len(group) > 1:
        fellows = ", ".join(names[other] for other in group if other != number)
        return LeftOut(f"{name}: it joins {fellows}, but no overlap ties them to the rest", False)
    before, after = (number - 1) % count, (number + 1) % count
    is_at_an_end = number in (0, count - 1) and count * (hfov or 0) < math.tau
    if hfov and not is_at_an_end and not any({each.first, each.second} == {before, after} for each in links):
        neighbours = " or ".join(dict.fromkeys([names[before], names[after]]))
        return LeftOut(
            f"{name}: nothing in it matches {neighbours}; the overlaps are too narrow or too bare", False
        )
    return LeftOut(f"{name}: it shares no view with the others", True)
