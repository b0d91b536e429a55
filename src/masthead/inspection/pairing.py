"""Pairing things off, one to one."""

from collections.abc import Iterable


def nearest_first(candidates: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """A column for each row, from candidates of a distance, a row and a column. The lower wins a tie."""
    pairs: dict[int, int] = {}
    taken = set()
    for _, row, column in sorted(candidates):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs
