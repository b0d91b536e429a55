"""Which recipe a run follows, where the user has not said."""

from pathlib import Path
from typing import Literal

import torch

from masthead.detection.models import locate_model
from masthead.scene import Dataset
from masthead.training.recipes import Recipe, recipe_named
from masthead.training.start import read_start


def choose_recipe(
    dataset: Dataset,
    name: str | None = None,
    start: str | Path | None = None,
    size: Literal["narrow", "published"] | None = None,
) -> Recipe:
    """That of the model to start from, size and switches included, unless another is named."""
    if start is not None and size is None:
        inherited = read_start(locate_model(start, int8=False)).recipe
        if name in (None, inherited.name):
            return inherited
    recipe = recipe_named(name or ("aerial" if dataset.is_rotated else "lookout"))
    is_published = size == "published" if size else torch.cuda.is_available()
    return recipe.published() if is_published else recipe
