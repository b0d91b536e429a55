"""Anchors learnt from the sizes of a dataset's boxes."""

import cv2
import numpy as np

MAX_RATIO = 4.0  # between a side of a box and that of an anchor which can answer for it
_MAX_SIZES = 2000  # that are fitted
_GENERATIONS = 400


def side_ratios(sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """(sizes, anchors): the factor, 1 or more, by which the worse side differs."""
    ratios = sizes[:, None] / anchors
    return np.maximum(ratios, 1 / ratios).max(axis=2)


def fitness(sizes: np.ndarray, anchors: np.ndarray) -> float:
    """From 0 to 1: how near each box's best anchor is. One out of reach counts as 0."""
    best = side_ratios(sizes, anchors).min(axis=1)
    return float(((best < MAX_RATIO) / best).mean())


def learn_anchors(sizes: np.ndarray, count: int) -> np.ndarray:
    """(count, 2), smallest first: k-means, then mutations of which the fittest is kept. Always the same."""
    rng = np.random.default_rng(0)
    # Jittered as augmentation will, which also gives a handful of boxes enough to cluster.
    sizes = (rng.choice(sizes, _MAX_SIZES) * 2 ** rng.uniform(-0.5, 0.5, (_MAX_SIZES, 1))).clip(2)
    logs = np.log(sizes).astype(np.float32)
    by_area = (logs.sum(axis=1).argsort().argsort() * count // len(logs)).astype(np.int32)[:, None]
    rounds = (cv2.TERM_CRITERIA_MAX_ITER, 30, 0)
    anchors = np.exp(cv2.kmeans(logs, count, by_area, rounds, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2])
    best = fitness(sizes, anchors)
    for _ in range(_GENERATIONS):
        mutant = anchors * np.exp(rng.normal(0, 0.1 * rng.random(), anchors.shape))
        if (score := fitness(sizes, mutant)) > best:
            anchors, best = mutant, score
    return anchors[anchors.prod(axis=1).argsort()]
