"""Generated harbours as a labelled folder."""

from pathlib import Path

import numpy as np
from PIL import Image

from masthead.datasets import write_classes, write_theta
from masthead.errors import InputError
from masthead.simulation.overhead.harbour import TYPES, draw_harbour
from masthead.simulation.overhead.hull import Shapes


def write_overhead(
    folder: str | Path, count: int, seed: int = 0, shapes: Shapes = "trained", infrared_share: float = 0.3
) -> Path:
    """Pictures with `class x y w h θ` labels, for `read_dataset`. Names end in "visible" or "infrared".

    The infrared ones are spread evenly. Files of an earlier call are replaced, and never mixed with these.
    """
    if not 0 <= infrared_share <= 1:
        raise ValueError(f"infrared_share must be from 0 to 1, not {infrared_share}")
    folder = Path(folder)
    is_infrared = np.diff(np.round(np.arange(count + 1) * infrared_share)) > 0
    names = [f"{k:06}-{'infrared' if infrared else 'visible'}" for k, infrared in enumerate(is_infrared)]
    if strays := {path.stem for path in folder.glob("images/*.jpg")} - set(names):
        raise InputError(
            f"{folder}: it holds other pictures, such as {min(strays)}.jpg; give an empty folder"
        )
    for part in ("images", "labels"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    write_classes(folder, TYPES)
    for number, name in enumerate(names):
        rng = np.random.default_rng([seed, number, shapes == "held-out"])
        image, ships, type_ids = draw_harbour(rng, infrared=bool(is_infrared[number]), shapes=shapes)
        Image.fromarray(image).save(folder / "images" / f"{name}.jpg", quality=95, subsampling=0)
        write_theta(folder / "labels" / f"{name}.txt", type_ids, ships)
    return folder
