"""Every recipe by name, at its narrow size. docs/recipes.md describes them."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from masthead.detection.card import Card
from masthead.errors import InputError
from masthead.training.recipes.lookout import Aerial, Lettering, Lookout
from masthead.training.recipes.recipe import Recipe
from masthead.training.recipes.ssd import RotatedSsd
from masthead.training.recipes.ultraws import Ultraws
from masthead.training.recipes.yolo import HullYolo, Yolo

__all__ = ["RECIPES", "Recipe", "recipe_named", "recipe_of"]


def _with_ideas(recipe: Recipe, ideas: str) -> Recipe:
    switches: dict[str, Any] = dict.fromkeys(ideas.split(), True)
    return replace(recipe, ideas=tuple(switches), **switches)


RECIPES = {
    recipe.name: recipe
    for recipe in [
        Lookout(),
        Aerial(),
        Lettering(),
        _with_ideas(HullYolo("hull-yolo"), "spatial_shift learnt_anchors ratio_assignment siou no_flips"),
        _with_ideas(
            Yolo("se-yolo", turn_deg=5),
            "focus csp mish ciou squeeze_excitation soft_suppression learnt_anchors staged",
        ),
        _with_ideas(Yolo("ds-yolo"), "separable simota"),
        _with_ideas(Ultraws("ultraws"), "elan sppcspc reparameterised cbam stride_4 ultralu"),
        _with_ideas(
            RotatedSsd("rotated-ssd"),
            "separable deformable_conv deformable_pool rotated_anchors r_iou angle_loss mixed_spectra",
        ),
    ]
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"no recipe is called {name!r}; choose from {', '.join(RECIPES)}")
    return RECIPES[name]


def recipe_of(card: Card) -> Recipe:
    """The recipe that a model was made with, switches and all."""
    usual = recipe_named(card.recipe or "")
    return TypeAdapter(type(usual)).validate_python(usual.settings() | card.settings)
