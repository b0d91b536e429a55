"""Which pictures overlap, and by what turn of the camera."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from masthead.geometry.camera import Lens, turn_between
from masthead.panorama.features import TOLERANCE, Features, Matches, Method, agreeing_on_a_homography, match

_SAMPLES, _MOST_MATCHES = 600, 400  # of the search for a turn
_LEAST, _LEAST_OF_NEIGHBOURS = 12, 6  # matches for a link; chance gives up to 4
_LENS_DOUBT = 0.012  # of the width, by which a lens that is not yet fitted misplaces a match
_STILL = 0.004  # of the width: a match that moves less is a caption, or dirt on the lens
GUESSED_HFOV = math.radians(60)


class Link(NamedTuple):
    first: int
    second: int
    matches: Matches
    turn: np.ndarray  # the first camera's frame from the second's

    @property
    def strength(self) -> int:
        return len(self.matches.first)


def pairs_by_distance(count: int) -> Iterator[tuple[int, int]]:
    """Every pair once, neighbours in a ring first."""
    for gap, first in product(range(1, count // 2 + 1), range(count)):
        if 2 * gap < count or first < gap:
            yield first, (first + gap) % count


def link(
    moments: Sequence[Sequence[Features]], first: int, second: int, hfov: float | None, method: Method
) -> Link | None:
    """`moments` holds the features of every camera at one time or at several."""
    one, other = moments[0][first], moments[0][second]
    found = [_moving(match(moment[first], moment[second]), one) for moment in moments]
    matches = Matches(*map(np.concatenate, zip(*found, strict=True)))
    lenses = [Lens.spanning(hfov or GUESSED_HFOV, *features.size) for features in (one, other)]
    if hfov and method == "sift":
        rays = lenses[0].rays(matches.first), lenses[1].rays(matches.second)
        matches = matches.kept(_agreeing_on_a_turn(*rays, _LENS_DOUBT * hfov))
    else:
        matches = agreeing_on_a_homography(matches, TOLERANCE / other.scale)
    if len(matches.first) < _LEAST_OF_NEIGHBOURS or not _is_spread(matches, other):
        return None
    turn = turn_between(lenses[0].rays(matches.first), lenses[1].rays(matches.second))
    is_next = hfov and method == "sift" and second == (first + 1) % len(moments[0])
    is_expected = is_next and turn[0, 2] > 0 and turn[1, 1] > 0.9  # clockwise, and about as upright
    return Link(first, second, matches, turn) if is_expected or len(matches.first) >= _LEAST else None


def _moving(matches: Matches, features: Features) -> Matches:
    """Unless so much stands still that the two pictures are of one view."""
    moves = np.linalg.norm(matches.first - matches.second, axis=1) > _STILL * features.size[0]
    return matches if (~moves).sum() > 0.3 * len(features.points) else matches.kept(moves)


def _is_spread(matches: Matches, features: Features) -> bool:
    """Matches on one spot fix no turn, and are what a repeated pattern gives."""
    return all(np.ptp(side, axis=0).max() > 0.05 * features.size[0] for side in matches)


def _agreeing_on_a_turn(first: np.ndarray, second: np.ndarray, tolerance: float) -> np.ndarray:
    """Rows, by MSAC. Two matches fix a turn where a homography needs four, so a few right ones suffice."""
    if len(first) < _LEAST_OF_NEIGHBOURS:
        return np.zeros(0, int)
    rng = np.random.default_rng(0)
    judges = rng.permutation(len(first))[:_MOST_MATCHES]
    samples = rng.choice(judges, (20 * _SAMPLES, 2))
    apart = [np.arccos(np.vecdot(*rays[samples.T]).clip(-1, 1)) for rays in (first, second)]
    samples = samples[(abs(apart[0] - apart[1]) < tolerance) & (apart[0] > 2 * tolerance)][:_SAMPLES]
    if not len(samples):
        return np.zeros(0, int)
    turns = turn_between(first[samples], second[samples])
    misses = np.linalg.norm(second[judges] @ turns.mT - first[judges], axis=2)
    turn = turns[(misses.clip(max=tolerance) ** 2).sum(axis=1).argmin()]
    return np.flatnonzero(np.linalg.norm(second @ turn.T - first, axis=1) < tolerance)
