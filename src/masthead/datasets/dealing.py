"""Dealing pictures out to new splits, so that nothing leaks between them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from masthead.datasets.check import count_boxes
from masthead.datasets.duplicates import near_duplicates
from masthead.datasets.fingerprints import read_fingerprints
from masthead.datasets.reading import SPLITS, Reading, Split
from masthead.datasets.splits import Splits
from masthead.errors import InputError
from masthead.scene import Dataset


def shares_of(val: float, test: float) -> dict[Split, float]:
    """Of each split that is to have pictures. Train has the rest."""
    if not (val >= 0 and test >= 0 and 0 < val + test < 1):
        raise InputError(f"--val {val:g} and --test {test:g} must be shares, with a sum between 0 and 1")
    return {split: share for split, share in zip(SPLITS, (1 - val - test, val, test), strict=True) if share}


def pooled(splits: Splits) -> Dataset:
    pictures = tuple(picture for dataset in splits.values() for picture in dataset.pictures)
    return replace(next(iter(splits.values())), pictures=pictures, notes=Counter())


def split_dataset(
    dataset: Dataset, shares: Mapping[Split, float], seed: int = 0, advance: Callable[[], None] = lambda: None
) -> Splits:
    """Pictures of one stated group, and near-duplicates, stay together. `advance` follows each picture."""
    prints = read_fingerprints([picture.path for picture in dataset.pictures], Reading(), advance)
    together = near_duplicates([each for each in prints if each])
    together.join_equal(picture.group for picture in dataset.pictures)
    groups = list(together)
    if len(groups) < len(shares):
        raise InputError(
            f"{dataset.name}: {len(shares)} splits need as many groups of pictures that are not alike,"
            f" and it has {len(groups)}"
        )
    hands = _deal(groups, np.array([*shares.values()]) * len(prints), np.random.default_rng(seed))
    return {
        split: replace(dataset, pictures=tuple(dataset.pictures[position] for position in sorted(hand)))
        for split, hand in zip(shares, hands, strict=True)
    }


def untaught_classes(splits: Splits) -> list[str]:
    """Those that have boxes, but none in train."""
    taught = count_boxes(splits["train"])
    return [name for name, count in count_boxes(pooled(splits)).items() if count and not taught[name]]


def _deal(groups: Sequence[list[int]], wanted: np.ndarray, rng: np.random.Generator) -> list[list[int]]:
    """The largest first, each by lot among the hands that have room for it. None is left empty."""
    hands: list[list[int]] = [[] for _ in wanted]
    ordered = sorted((groups[k] for k in rng.permutation(len(groups))), key=len, reverse=True)
    for dealt, group in enumerate(ordered):
        held = np.array([len(hand) for hand in hands])
        room = wanted - held
        if len(groups) - dealt <= (held == 0).sum():
            room[held > 0] = -np.inf
        odds = np.where(room >= len(group), room, 0)
        hands[rng.choice(len(hands), p=odds / odds.sum()) if odds.any() else room.argmax()] += group
    return hands
