"""A recipe picks the parts of the skeleton and how they are trained."""

from dataclasses import dataclass

from masthead.networks.lookout import PlainBackbone, TopDownNeck
from masthead.networks.skeleton import CellHead, Network


@dataclass(frozen=True)
class Recipe:
    name: str = "lookout"

    # The network
    widths: tuple[int, ...] = (32, 64, 96, 128, 128)  # the stem, then strides 8 to 64
    depths: tuple[int, ...] = (2, 3, 2, 2)
    finest_width: int = 48
    strides: tuple[int, ...] = (8, 16, 32)
    side_multiple: int = 64  # the coarsest stride, which the sides of an input are a multiple of
    max_gain: float = 4.0  # of the contrast stretch on every input

    # What it is shown
    canvas_width: int = 512
    canvas_height: int = 384
    whole_canvases: float = 0.15  # the share that are not cut into bands
    pasted_objects: float = 1.0  # how many, relative to the usual
    weather: float = 1.0  # how often haze, glare, blur and the rest are applied, relative to the usual
    clutter: float = 0.12  # the chance that a tile gains a drawn own bow or a caption

    # How it learns
    cpu_batch: int = 6  # canvases a step
    gpu_batch: int = 32
    learning_rate: float = 5e-3
    fine_tuning_rate: float = 1.5e-3
    weight_decay: float = 0.05

    def network(self, class_count: int) -> Network:
        neck_widths = (self.finest_width, *self.widths[1:-1])
        return Network(
            PlainBackbone(self.widths, self.depths),
            TopDownNeck(neck_widths),
            CellHead(neck_widths[:-1], self.strides, class_count),
        )


RECIPES = {recipe.name: recipe for recipe in [Recipe()]}
