"""The endless stream of training batches."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import cv2
import numpy as np
import psutil
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, default_collate, get_worker_info

from masthead.overlap import usable_cores
from masthead.scene import Dataset
from masthead.training.augment.canvas import Canvases
from masthead.training.augment.store import Store
from masthead.training.recipe import Recipe
from masthead.training.targets import Example, make_example

_MEMORY_SHARE = 0.5  # of the machine's, for decoded pictures


class Batches(IterableDataset[Example[Tensor]]):
    def __init__(self, canvases: Canvases, recipe: Recipe, size: int, seed: list[int], threads: int) -> None:
        self._canvases, self._recipe = canvases, recipe
        self._size, self._seed, self._threads = size, seed, threads

    def __iter__(self) -> Iterator[Example[Tensor]]:
        worker = get_worker_info()

        def draw(number: int) -> Example[np.ndarray]:
            rng = np.random.default_rng([*self._seed, worker.id if worker else 0, number])
            return make_example(self._canvases.draw(rng), self._recipe.strides)

        cv2.setNumThreads(0)  # whole canvases are drawn in parallel instead
        with ThreadPoolExecutor(self._threads) as pool:
            for first in count(step=self._size):
                yield default_collate(list(pool.map(draw, range(first, first + self._size))))


def stream_batches(
    dataset: Dataset, recipe: Recipe, device: torch.device, processes: int, seed: list[int]
) -> Iterator[Example[Tensor]]:
    """On a CPU, batches are drawn between steps, which beats competing with them. A GPU is fed by workers."""
    memory = int(psutil.virtual_memory().total * _MEMORY_SHARE / processes)
    workers = max(1, usable_cores() // processes - 1)
    can_share = device.type == "cpu" or sys.platform == "linux"
    store = Store(dataset, memory if can_share else memory // workers)
    canvases = Canvases(dataset, recipe, store)
    if device.type == "cpu":
        return iter(Batches(canvases, recipe, recipe.cpu_batch, seed, torch.get_num_threads()))
    if can_share:
        cv2.setNumThreads(0)  # its pool of threads would not survive the fork
        store.fill(workers)
    loader = DataLoader(
        Batches(canvases, recipe, recipe.gpu_batch, seed, threads=1),
        batch_size=None,
        num_workers=workers,
        pin_memory=True,
        multiprocessing_context="fork" if can_share else None,
        in_order=False,
    )
    return iter(loader)
