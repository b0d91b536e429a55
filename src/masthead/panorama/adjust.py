"""Bundle adjustment: all cameras and their lenses at once, so that no error piles up around a ring."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from masthead.geometry.camera import Lens, View
from masthead.panorama.links import Link

_MATCHES = 120  # of each link
_NOISE = 0.0006  # of a picture's width, in a right match
_SAME_ZOOM = 0.002  # by which the log of one picture's focal length usually differs from the others'
_WORTH_IT = 0.7  # of the cost, for a further freedom to be believed
_MOST_STEPS = 40


class Freedom(NamedTuple):
    """What of the lenses may change."""

    zoom: bool
    own_zoom: bool  # of each picture
    distortion: bool


class _Solution(NamedTuple):
    views: dict[int, View]
    cost: float


STATED_LENS = Freedom(False, False, False), Freedom(True, False, False), Freedom(True, False, True)
UNKNOWN_LENS = Freedom(True, True, False), Freedom(True, True, True)


def adjust(views: Mapping[int, View], links: Sequence[Link], freedoms: Sequence[Freedom]) -> dict[int, View]:
    """From views with plain lenses, of which the first keeps its direction.

    A further freedom is taken only if it fits much better: narrow overlaps say little of a lens, and a
    focal length that is 0.3% off moves the far end of an open ring by most of a degree.
    """
    best = latest = _solve(views, links, freedoms[0])
    for freedom in freedoms[1:]:
        latest = _solve(latest.views, links, freedom)
        best = latest if latest.cost < _WORTH_IT * best.cost else best
    return best.views


def misfit(views: Mapping[int, View], link: Link) -> float:
    """The median distance between the two ends of its matches, as a share of a picture's width."""
    return float(np.median(np.linalg.norm(_misses(views, link), axis=1)))


def _misses(views: Mapping[int, View], link: Link) -> np.ndarray:
    """In widths and not in radians, which a longer lens would always shrink."""
    first, second = views[link.first], views[link.second]
    focal = math.sqrt(math.prod(view.lens.focal[0] / view.lens.width for view in (first, second)))
    return (first.rays(link.matches.first) - second.rays(link.matches.second)) * focal


def _solve(views: Mapping[int, View], links: Sequence[Link], freedom: Freedom) -> _Solution:
    """The unknowns are a shared zoom and distortion, then a small turn and a zoom for each camera."""
    places = {number: 2 + 4 * row for row, number in enumerate(views)}
    links = [each._replace(matches=each.matches.kept(_thinned(each.strength))) for each in links]

    def view_at(unknowns: np.ndarray, number: int) -> View:
        own, lens = unknowns[places[number] :][:4], views[number].lens
        focal = lens.focal[0] * math.exp(
            np.clip(freedom.zoom * unknowns[0] + freedom.own_zoom * own[3], -4, 4)
        )
        k1 = freedom.distortion * np.clip(unknowns[1], -0.5, 0.5)
        lens = Lens.spanning(2 * math.atan(lens.width / 2 / focal), lens.width, lens.height, k1)
        return View(lens, views[number].rotation @ Rotation.from_rotvec(own[:3]).as_matrix())

    def link_errors(unknowns: np.ndarray, link: Link) -> np.ndarray:
        ends = {number: view_at(unknowns, number) for number in (link.first, link.second)}
        return _misses(ends, link).ravel() / _NOISE

    pulls = np.r_[1, 5, np.tile([0, 0, 0, 1 / _SAME_ZOOM], len(views))]
    pulls[2:5] = 1e3

    def errors(unknowns: np.ndarray) -> np.ndarray:
        return np.concatenate([pulls * unknowns, *(link_errors(unknowns, each) for each in links)])

    def slopes(unknowns: np.ndarray) -> np.ndarray:
        """A link depends on ten unknowns alone."""
        blocks = [np.diag(pulls)]
        for each in links:
            now = link_errors(unknowns, each)
            blocks.append(np.zeros((len(now), len(unknowns))))
            for column in np.r_[:2, places[each.first] + np.arange(4), places[each.second] + np.arange(4)]:
                nudged = unknowns + 1e-6 * (np.arange(len(unknowns)) == column)
                blocks[-1][:, column] = (link_errors(nudged, each) - now) / 1e-6
        return np.vstack(blocks)

    unknowns = np.zeros(len(pulls))
    for loss in ("soft_l1", "cauchy"):  # the first finds the valley, and the second ignores what drifted
        result = least_squares(errors, unknowns, slopes, loss=loss, ftol=1e-4, max_nfev=_MOST_STEPS)
        unknowns = result.x
    return _Solution({number: view_at(unknowns, number) for number in views}, result.cost)


def _thinned(count: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, _MATCHES)).astype(int)
