"""Where each track lay and how it moved, from all its sights together."""

from typing import NamedTuple

import numpy as np

_BEARING, _OWN_PLACE = np.radians(1.5), 1.5  # standard deviations of a sight: radians, metres
_RANGE, _EXTENT = 0.1, 0.25  # and as shares of its range, and of the object's width
_CUT = 0.4  # of its range: the doubt of a box that the picture's edge cuts
_DEPTH = 0.6  # in its widths, and as doubtful: from its near end to its middle
_INDEPENDENT = 8  # sights: more than these share their errors
_USUAL_RANGE, _USUAL_SPEED = 150.0, 6.0
_STILL, _STILL_SHARE = 0.5, 0.15  # m/s, and of the own speed, since a wrong scale of range looks like motion
_DRIFT, _GIVES_WAY = 0.6, 0.14  # m/s more for what is under 3 m wide; and for each metre of width
_SURE_SPEED, _LEAST_SECONDS = 1.5, 3.0


class Fix(NamedTuple):
    point: np.ndarray  # at `time`; NaN if it cannot be placed
    velocity: np.ndarray  # 0 unless it plainly moves
    time: float
    doubt: float  # metres: about two standard deviations
    is_still: bool  # as far as can be told
    is_ranged: bool  # and not placed by crossed bearings alone

    @property
    def is_placed(self) -> bool:
        return bool(np.isfinite(self.point[0]))


def misses(sights: np.ndarray, points: np.ndarray, slack: float = 0) -> np.ndarray:
    """(N, 2) by how many deviations each sight misses its point, across and along. `slack` is in metres."""
    axes, targets = _lines(sights)
    return (np.einsum("nij,nj->ni", axes, points) - targets) / np.hypot(_spreads(sights, points), slack)


def fix_tracks(sights: np.ndarray, starts: np.ndarray) -> list[Fix]:
    """Of the tracks that begin at these rows. All are fitted at once: a day's log has thousands."""
    owners, counts = np.cumsum(np.isin(np.arange(len(sights)), starts)) - 1, np.diff([*starts, len(sights)])
    merits = sights["pixels"] ** 2 * np.where(sights["is_cut"], 0.1, 1) + 1e-9
    times = np.add.reduceat(merits * sights["time"], starts) / np.add.reduceat(merits, starts)
    ages = sights["time"] - times[owners]
    whole = np.where(np.isfinite(sights["range"]) & (sights["is_cut"] == 0), sights["pixels"], 1e-9)
    widths = np.add.reduceat(whole * np.nan_to_num(sights["width"] * sights["range"]), starts)
    widths /= np.add.reduceat(whole, starts)
    fits = (_fitted(sights, starts, owners, widths, each) for each in (None, ages))
    (still, still_spread), (moving, spread) = fits

    eyes, ends = eyes_of(sights), starts + counts - 1
    seconds = sights["time"][ends] - sights["time"][starts]
    own_way = (eyes[ends] - eyes[starts]) / np.maximum(seconds, 1)[:, None]
    own_speed = np.hypot(*own_way.T)
    # Close by, the box of a long hull falls short of its near end, so that it seems to give way.
    along = own_way / (own_speed[:, None] + 1e-9)
    giving_way = (moving[:, 2:] * along).sum(axis=1).clip(0, _GIVES_WAY * widths)
    speed, speed_doubt = (
        np.hypot(*(moving[:, 2:] - giving_way[:, None] * along).T),
        _widest(spread[:, 2:, 2:]),
    )
    is_ranged = np.add.reduceat(np.isfinite(sights["range"]) * 1, starts) >= np.minimum(counts, 2)
    is_slow, is_told = (
        speed < _STILL + _STILL_SHARE * own_speed + _DRIFT * (widths < 3),
        is_ranged & (seconds >= _LEAST_SECONDS),
    )
    moves = is_told & ~is_slow & (speed > speed_doubt)

    points = np.where(moves[:, None], moving[:, :2], still[:, :2])
    ahead = ((points[owners] - eyes) * _lines(sights)[0][:, 1]).sum(axis=1)
    nearest = np.minimum.reduceat(abs(ahead), starts)
    doubts = 2 * np.where(moves, _widest(spread[:, :2, :2]), _widest(still_spread[:, :2, :2]))
    is_ahead = np.add.reduceat((ahead > 3) * 1, starts) > counts / 2
    points[~(is_ahead & (is_ranged | (doubts < 5 + nearest / 2)))] = np.nan
    columns = (
        points,
        moving[:, 2:] * moves[:, None],
        times.tolist(),
        np.hypot(doubts, 2 * _OWN_PLACE + 0.05 * nearest).tolist(),
        (is_told & ~moves & (speed_doubt < _SURE_SPEED * (1 + is_slow))).tolist(),
        is_ranged.tolist(),
    )
    return [Fix(*row) for row in zip(*columns, strict=True)]


def eyes_of(sights: np.ndarray) -> np.ndarray:
    return np.column_stack([sights["x"], sights["y"]])


def _lines(sights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 2, 2) unit vectors across and along each sight, and (N, 2) where on them it puts the object."""
    sin, cos = np.sin(sights["bearing"]), np.cos(sights["bearing"])
    axes = np.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2)
    targets = np.einsum("nij,nj->ni", axes, eyes_of(sights))
    targets[:, 1] += np.nan_to_num(sights["range"], nan=_USUAL_RANGE)
    return axes, targets


def _spreads(sights: np.ndarray, points: np.ndarray | None) -> np.ndarray:
    """(N, 2) metres, across and along."""
    guess = (
        _USUAL_RANGE if points is None else np.fmax(np.hypot(*(points - eyes_of(sights)).T), sights["near"])
    )
    distance = np.where(np.isnan(sights["range"]), np.nan_to_num(guess, nan=_USUAL_RANGE), sights["range"])
    extent = np.hypot(_OWN_PLACE, (_EXTENT * sights["width"] + _CUT * sights["is_cut"]) * distance)
    along = np.hypot(_RANGE * distance, (sights["far"] - sights["near"]) / 3.6)
    return np.hypot(np.column_stack([_BEARING * distance, np.nan_to_num(along, nan=1e5)]), extent[:, None])


def _fitted(
    sights: np.ndarray, starts: np.ndarray, owners: np.ndarray, widths: np.ndarray, ages: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each track's point, and with `ages` its velocity too; and their covariance. Outliers count for less."""
    axes, targets = _lines(sights)
    # A range is to a hull's near end, and a bearing to its middle, which lies some share of its width beyond.
    beyond = np.outer(widths[owners], [0, 1])
    targets += _DEPTH * beyond
    terms = np.dstack([axes, axes * (0 if ages is None else ages[:, None, None]), beyond])
    prior = np.diag(np.array([1e7, 1e7, _USUAL_SPEED, _USUAL_SPEED, _DEPTH]) ** -2)
    is_known, targets, points, errors = ~np.isnan(targets), np.nan_to_num(targets), None, 0 * targets[:1, :1]
    for _ in range(3):
        spreads = _spreads(sights, points)
        weights = np.where(is_known, 1 / (spreads**2 + np.nan_to_num(errors) ** 2 / 4), 0)
        across = weights[:, 0] + 1e-30
        effective = np.add.reduceat(across, starts) / np.maximum.reduceat(across, starts)
        weighed = terms.mT * (weights * np.minimum(1, _INDEPENDENT / effective)[owners, None])[:, None]
        covariance = np.linalg.inv(np.add.reduceat(weighed @ terms, starts) + prior)
        state = (covariance @ np.add.reduceat(weighed @ targets[..., None], starts))[..., 0]
        points = state[owners, :2] + (0 if ages is None else state[owners, 2:4] * ages[:, None])
        errors = np.einsum("nij,nj->ni", terms, state[owners]) - targets
    return state[:, :4], covariance[:, :4, :4]


def _widest(covariances: np.ndarray) -> np.ndarray:
    return np.sqrt(np.linalg.eigvalsh(covariances)[:, -1].clip(0))
