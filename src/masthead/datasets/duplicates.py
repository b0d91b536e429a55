"""Grouping near-duplicate pictures without comparing every pair."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from masthead.datasets.fingerprints import MIRROR, Fingerprint

MIN_LIKENESS = 0.75
_SORTS, _BITS, _NEIGHBOURS = 64, 24, 4


class Groups:
    """Pictures by position, each alone until it is joined to another."""

    def __init__(self, count: int) -> None:
        self.ids = np.arange(count)
        self._members = {position: [position] for position in range(count)}

    def __iter__(self) -> Iterator[list[int]]:
        return iter(sorted(map(sorted, self._members.values())))

    def join(self, first: int, second: int) -> None:
        small, large = sorted(self.ids[[first, second]].tolist(), key=lambda k: len(self._members[k]))
        if small != large:
            self.ids[self._members[small]] = large
            self._members[large] += self._members.pop(small)

    def join_equal(self, keys: Iterable[Hashable]) -> None:
        """Those that share a key, unless it is empty."""
        firsts: dict[Hashable, int] = {}
        for position, key in enumerate(keys):
            if key:
                self.join(firsts.setdefault(key, position), position)


def near_duplicates(prints: Sequence[Fingerprint]) -> Groups:
    """Pictures that are alike, or mirror images, directly or through others.

    They are sorted many times by random hashes under which alike ones tend to lie side by side, and
    each is compared with its next few only. So thousands of alike frames cost no more than any others.
    """
    groups = Groups(len(prints))
    groups.join_equal(each.digest for each in prints)
    textures = np.array([each.texture for each in prints], np.float32).reshape(-1, len(MIRROR))
    textures = np.vstack([textures, textures * MIRROR])
    rng = np.random.default_rng(0)
    for _ in range(_SORTS):
        signs = textures @ rng.standard_normal((len(MIRROR), _BITS), np.float32) > 0
        order = np.argsort(signs @ 2 ** np.arange(_BITS), kind="stable")
        ordered, positions = textures[order], order % len(prints)
        for step in range(1, _NEIGHBOURS + 1):
            first, second = positions[:-step], positions[step:]
            alike = np.einsum("ij,ij->i", ordered[:-step], ordered[step:]) >= MIN_LIKENESS
            for row in np.flatnonzero(alike & (groups.ids[first] != groups.ids[second])):
                groups.join(first[row], second[row])
    return groups


def likeness(one: Fingerprint, others: Sequence[Fingerprint]) -> np.ndarray:
    """(N,) from 0 for unrelated pictures to 1 for the same."""
    textures = np.array([other.texture for other in others])
    is_same = [other.digest == one.digest for other in others]
    return np.max([textures @ one.texture, textures @ (one.texture * MIRROR), is_same], axis=0)
