"""The endless stream of training batches."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import cv2
import numpy as np
import psutil
import torch
from torch.utils.data import DataLoader, IterableDataset, default_collate, get_worker_info

from masthead.overlap import usable_cores
from masthead.scene import Dataset
from masthead.training.augment.store import Store
from masthead.training.recipes.recipe import Canvases, Recipe

type Batch = Any  # a recipe's targets, each stacked into a tensor
_MEMORY_SHARE = 0.5  # of the machine's, for decoded pictures


class Batches(IterableDataset[Batch]):
    def __init__(self, canvases: Canvases, recipe: Recipe, size: int, seed: list[int], threads: int) -> None:
        self._canvases, self._recipe = canvases, recipe
        self._size, self._seed, self._threads = size, seed, threads

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()

        def draw(number: int) -> tuple[np.ndarray, ...]:
            rng = np.random.default_rng([*self._seed, worker.id if worker else 0, number])
            return self._recipe.targets(self._canvases.draw(rng))

        cv2.setNumThreads(0)  # whole canvases are drawn in parallel instead
        with ThreadPoolExecutor(self._threads) as pool:
            for first in count(step=self._size):
                yield default_collate(list(pool.map(draw, range(first, first + self._size))))


class Feed:
    """On a CPU, batches are drawn between steps, which beats competing with them. A GPU is fed by workers."""

    def __init__(self, dataset: Dataset, device: torch.device, processes: int) -> None:
        memory = int(psutil.virtual_memory().total * _MEMORY_SHARE / processes)
        self._workers = 0 if device.type == "cpu" else max(1, usable_cores() // processes - 1)
        self._forks = self._workers > 0 and sys.platform == "linux"
        self._dataset = dataset
        self._store = Store(dataset, memory if self._forks else memory // max(1, self._workers))
        if self._forks:
            cv2.setNumThreads(0)  # its pool of threads would not survive the fork
            self._store.fill(self._workers)

    def batches(self, recipe: Recipe, seed: list[int]) -> Iterator[Batch]:
        canvases = recipe.canvases(self._dataset, self._store)
        if not self._workers:
            return iter(Batches(canvases, recipe, recipe.cpu_batch, seed, torch.get_num_threads()))
        loader = DataLoader(
            Batches(canvases, recipe, recipe.gpu_batch, seed, threads=1),
            batch_size=None,
            num_workers=self._workers,
            pin_memory=True,
            multiprocessing_context="fork" if self._forks else None,
            in_order=False,
        )
        return iter(loader)
