"""Training a network that `masthead.train` cannot rebuild from a card."""

from functools import partial
from pathlib import Path

from torch import nn

from masthead.cli.train import say_progress
from masthead.scene import Dataset
from masthead.training.checkpoint import Record, read_average, read_record
from masthead.training.loop import Job, make_fabric, run_job
from masthead.training.recipes import Recipe


def learn(
    network: nn.Module,
    recipe: Recipe,
    dataset: Dataset,
    minutes: float,
    checkpoint: Path,
    is_fine_tuning: bool = False,
    seed: int = 0,
) -> int:
    """Leave the run's running mean in `network`, and give how many canvases it saw. It resumes."""
    record = Record(identity={})
    job = Job(dataset, recipe, network, is_fine_tuning, 60 * minutes, checkpoint, record, seed, say_progress)
    make_fabric(None).launch(partial(run_job, job=job))
    network.load_state_dict(read_average(checkpoint))
    return read_record(checkpoint).canvases
