"""The stitcher that users call."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from masthead.errors import InputError
from masthead.geometry.camera import View
from masthead.imaging.rgb import checked_rgb
from masthead.panorama.compose import Composer
from masthead.panorama.sheet import Sheet
from masthead.rig.camera import MAX_HFOV_DEG, MIN_HFOV_DEG, Camera
from masthead.rig.file import MAX_CAMERAS, Rig

Method = Literal["default", "published"]


class Stitcher:
    """Panoramas from a rig whose cameras are placed. After the first, it may be shared between threads."""

    def __init__(self, rig: Rig, method: Method = "default") -> None:
        self.rig, self._method = rig, _checked(method)
        self._composer: Composer | None = None

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """From one picture of each camera, in the rig's order."""
        images = checked_moment(self.rig, images)
        if not self._composer:
            blend = "arc" if self._method == "published" else "seam"
            self._composer = Composer(views_of(self.rig, images), images, blend)  # type: ignore[arg-type]
        return self._composer(images)


@dataclass(frozen=True, eq=False)
class FittedRig:
    rig: Rig
    placed: list[int]  # for each camera, which of the given pictures it is
    strangers: dict[int, str]  # pictures that show something else, with a sentence on each
    failures: dict[int, str]  # and those that should have had a place
    levelled_by_horizon: bool


@dataclass(frozen=True, eq=False)
class Stitched(FittedRig):
    image: np.ndarray


def stitch(
    images: Sequence[np.ndarray], *, hfov_deg: float | None = None, method: Method = "default"
) -> Stitched:
    """Fit a rig to RGB pictures, and compose them. With `hfov_deg`, give them in clockwise order."""
    images = [checked_rgb(image) for image in images]
    fitted = fit_rig([images], [None] * len(images), hfov_deg, method)
    return Stitched(**vars(fitted), image=Stitcher(fitted.rig, method)([images[n] for n in fitted.placed]))


def fit_rig(
    moments: Iterable[Sequence[np.ndarray]],
    sources: Sequence[Path | None],
    hfov_deg: float | None,
    method: Method,
) -> FittedRig:
    from masthead.panorama.fit import fit_views  # loading SciPy would slow a rig that is fitted already

    if not 2 <= len(sources) <= MAX_CAMERAS:
        raise InputError(f"stitching takes from 2 to {MAX_CAMERAS} pictures or videos, not {len(sources)}")
    if hfov_deg is not None and not MIN_HFOV_DEG <= hfov_deg <= MAX_HFOV_DEG:
        raise InputError(
            f"the field of view must be from {MIN_HFOV_DEG} to {MAX_HFOV_DEG} degrees, not {hfov_deg}"
        )
    names = [str(source or f"picture {number}") for number, source in enumerate(sources)]
    features = "surf" if _checked(method) == "published" else "sift"
    fit = fit_views(moments, names, hfov_deg and math.radians(hfov_deg), features)  # type: ignore[arg-type]
    stems = [Path(name).stem for name in names]
    cameras = [
        Camera.of(view, stems[n] if stems.count(stems[n]) == 1 else f"{stems[n]} {n + 1}", _file(sources[n]))
        for n, view in fit.views.items()
    ]
    strangers, failures = (
        {n: why.reason for n, why in fit.left_out.items() if why.is_stranger == kind}
        for kind in (True, False)
    )
    return FittedRig(
        Rig(camera=tuple(cameras)), list(fit.views), strangers, failures, fit.levelled_by_horizon
    )


def layout(rig: Rig, images: Sequence[np.ndarray]) -> dict[str, Any]:
    """The JSON of `masthead stitch` that tells where the cameras point, and what the panorama spans."""
    views = views_of(rig, images)
    sheet = Sheet.around(views)
    cameras = [
        camera.model_dump(include={"name", "source", "yaw_deg", "pitch_deg", "roll_deg"})
        | {"hfov_deg": round(math.degrees(view.lens.hfov), 3)}
        for camera, view in zip(rig.cameras, views, strict=True)
    ]
    return {
        "cameras": cameras,
        "closed": sheet.is_ring,
        "width": sheet.width,
        "height": sheet.height,
        "left_deg": round(math.degrees(sheet.left), 3),
        "top_deg": round(math.degrees(sheet.top), 3),
        "pixels_per_deg": round(math.radians(sheet.scale), 5),
    }


def views_of(rig: Rig, images: Sequence[np.ndarray]) -> list[View]:
    return [camera.view(*image.shape[1::-1]) for camera, image in zip(rig.cameras, images, strict=True)]


def checked_moment(rig: Rig, images: Sequence[np.ndarray]) -> list[np.ndarray]:
    if len(images) != len(rig.cameras):
        raise InputError(f"the rig has {len(rig.cameras)} cameras, and {len(images)} pictures were given")
    return [checked_rgb(image) for image in images]


def _file(source: Path | None) -> str | None:
    return str(source.absolute()) if source else None


def _checked(method: Method) -> Method:
    if method not in get_args(Method):
        raise InputError(f"no method is called {method!r}; choose from {', '.join(get_args(Method))}")
    return method
