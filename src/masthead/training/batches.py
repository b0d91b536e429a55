"""The endless stream of training batches."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import cv2
import numpy as np
import psutil
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, default_collate, get_worker_info

from masthead.scene import Dataset
from masthead.training.augment.canvas import Canvases
from masthead.training.recipe import Recipe
from masthead.training.targets import Example, make_example

_MEMORY_SHARE = 0.5  # of the machine's, for decoded pictures


class Batches(IterableDataset[Example[Tensor]]):
    def __init__(
        self, dataset: Dataset, recipe: Recipe, size: int, seed: list[int], threads: int, max_bytes: int
    ) -> None:
        self._dataset, self._recipe, self._size = dataset, recipe, size
        self._seed, self._threads, self._max_bytes = seed, threads, max_bytes

    def __iter__(self) -> Iterator[Example[Tensor]]:
        cv2.setNumThreads(0)  # whole canvases are drawn in parallel instead
        canvases = Canvases(self._dataset, self._recipe, self._max_bytes)
        worker = get_worker_info()

        def draw(number: int) -> Example[np.ndarray]:
            rng = np.random.default_rng([*self._seed, worker.id if worker else 0, number])
            return make_example(canvases.draw(rng), self._recipe.strides)

        with ThreadPoolExecutor(self._threads) as pool:
            for first in count(step=self._size):
                yield default_collate(list(pool.map(draw, range(first, first + self._size))))


def stream_batches(
    dataset: Dataset, recipe: Recipe, device: torch.device, processes: int, seed: list[int]
) -> Iterator[Example[Tensor]]:
    """On a CPU, batches are drawn between steps, which beats competing with them. A GPU is fed by workers."""
    memory = int(psutil.virtual_memory().total * _MEMORY_SHARE / processes)
    if device.type == "cpu":
        return iter(Batches(dataset, recipe, recipe.cpu_batch, seed, torch.get_num_threads(), memory))
    workers = max(1, min(16, (psutil.cpu_count() or 1) // processes - 1))
    batches = Batches(dataset, recipe, recipe.gpu_batch, seed, threads=1, max_bytes=memory // workers)
    return iter(DataLoader(batches, batch_size=None, num_workers=workers, pin_memory=True))
