"""Still pictures, through Pillow."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from masthead.errors import InputError, NotMediaError
from masthead.files import written_aside
from masthead.media.depth import to_eight_bits

MAX_PIXELS = 170_000_000  # just inside Pillow's own limit
WRITTEN_SUFFIXES = (".png", ".avif", ".bmp", ".jpeg", ".jpg", ".tif", ".tiff", ".webp")
_PAGES_AT_ONCE = 16
_ANIMATED = {"AVIF", "GIF", "PNG", "TIFF", "WEBP"}  # a JPEG's further pictures are only previews
_DEEP_MODES = ("I", "F")  # how the names of Pillow's 16-bit, 32-bit and float modes begin
_ONLY_RECOGNISED = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}  # Pillow does not decode these itself


@contextmanager
def open_picture(path: Path) -> Iterator[ImageFile]:
    """The file with its header read. Whatever goes wrong with it in the block becomes an InputError."""
    too_large = f"{path}: larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        with warnings.catch_warnings(action="ignore"):  # of size, and of damaged metadata
            picture = Image.open(path)
        with picture:
            if picture.format in _ONLY_RECOGNISED:
                raise UnidentifiedImageError
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        cause = "not a picture in any known format" if path.stat().st_size else "the file is empty"
        raise NotMediaError(f"{path}: {cause}") from None
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_picture(path: str | Path) -> np.ndarray:
    """The upright picture as (H, W, 3) RGB uint8. 16-bit and float pictures are stretched."""
    with closing(read_pages(Path(path))) as pages:
        return next(pages)[0]


def read_pages(path: Path) -> Generator[tuple[np.ndarray, float | None]]:
    """Each picture in the file, with the seconds that it lasts if it is part of an animation."""
    try:
        with open_picture(path) as picture:
            is_sequence = picture.format in _ANIMATED and getattr(picture, "is_animated", False)
            if _is_deep_colour(picture) and (picture.format == "TIFF" or not is_sequence):
                yield from _read_deep(path)
                return
            for _ in ImageSequence.Iterator(picture) if is_sequence else [picture]:
                image, milliseconds = _to_rgb(picture), picture.info.get("duration")
                yield image, milliseconds / 1000 if is_sequence and milliseconds is not None else None
    except NotMediaError:
        if path.suffix.lower() not in (".tif", ".tiff") or not path.stat().st_size:
            raise
        yield from _read_deep(path)


def _read_deep(path: Path) -> Iterator[tuple[np.ndarray, None]]:
    """OpenCV reads what thermal cameras write and Pillow cannot: 64-bit floats, and 16 bits in colour."""
    content, flags = np.memmap(path, np.uint8, "r"), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    for first in count(step=_PAGES_AT_ONCE):
        try:
            _, pages = cv2.imdecodemulti(content, flags, None, (first, first + _PAGES_AT_ONCE))
        except cv2.error:
            pages = ()
        if not pages and not first:
            raise InputError(f"{path}: damaged, or not a picture")
        for page in pages:
            to_rgb = cv2.COLOR_BGR2RGB if page.ndim == 3 else cv2.COLOR_GRAY2RGB
            yield cv2.cvtColor(to_eight_bits(page), to_rgb), None
        if len(pages) < _PAGES_AT_ONCE:
            return


def _to_rgb(picture: Image.Image) -> np.ndarray:
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith(_DEEP_MODES):
        return cv2.cvtColor(to_eight_bits(np.asarray(picture)), cv2.COLOR_GRAY2RGB)
    if picture.mode == "P":
        picture = picture.convert("RGBA")  # the only target that Pillow allows for every palette
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def _is_deep_colour(picture: ImageFile) -> bool:
    """Pillow would keep only the high byte of such a file, where a thermal picture is flat."""
    return (
        picture.mode in ("RGB", "RGBA")
        and picture.format in ("PNG", "TIFF")
        and ";16" in str(picture.tile[:1])
    )


def picture_size(path: Path) -> tuple[int, int]:
    """Width and height of the upright picture, from its header."""
    with open_picture(path) as picture:
        # Pillow reports a TIFF's size already turned, and would decode a whole PNG to look for EXIF.
        has_exif = picture.format != "TIFF" and "exif" in picture.info
        on_its_side = has_exif and picture.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (picture.height, picture.width) if on_its_side else picture.size


def write_picture(path: Path, image: np.ndarray, quality: int = 95) -> None:
    """In the format of its suffix."""
    options = {".png": {"compress_level": 1}, ".tif": {}, ".tiff": {}}.get(
        path.suffix.lower(), {"quality": quality}
    )
    try:
        with written_aside(path, durable=False) as aside:
            Image.fromarray(image).save(aside, None, **options)
    except ValueError as error:  # too large for the format
        raise InputError(f"{path}: {error}") from None


def read_mask(path: Path) -> np.ndarray:
    """(H, W) uint8."""
    with open_picture(path) as picture:
        return np.asarray(picture.convert("L"))
