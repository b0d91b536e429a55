"""A sample of labelled pictures on one sheet."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from masthead.datasets.check import Check
from masthead.datasets.repair import is_empty
from masthead.errors import InputError
from masthead.files import written_aside
from masthead.media.drawing import draw_detections
from masthead.media.pictures import read_picture
from masthead.scene import Detections, LabelledPicture

_COLUMNS, _ROWS = 5, 6
_WIDTH, _HEIGHT, _CAPTION, _MARGIN = 384, 256, 20, 4  # of a tile
_MAX_NAME = 36
_FAULT_COLOUR, _PLAIN_COLOUR, _PAPER = (255, 120, 100), (220, 220, 220), 32


def write_contact_sheet(path: Path, check: Check) -> bool:
    """Pictures at fault come first, a leak beside its like. False if no picture could be shown."""
    classes = tuple(dict.fromkeys(name for part in check.parts for name in part.dataset.classes))
    by_path = {picture.path: (part.dataset.classes, picture) for part, picture in check.pictures}
    if path.resolve() in {file.resolve() for file in by_path if file.name == path.name}:
        raise InputError(f"{path}: it is one of the pictures; name another file for the sheet")
    tiles = []
    for file, fault in _chosen(check).items():
        own_classes, picture = by_path[file]
        with suppress(InputError):  # it is among the faults
            tiles.append(
                _tile(picture, np.array([classes.index(c) for c in own_classes], int), classes, fault)
            )
    if not tiles:
        return False
    columns = min(_COLUMNS, len(tiles))
    tiles += [np.full_like(tiles[0], _PAPER)] * (-len(tiles) % columns)
    sheet = np.vstack([np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)])
    with written_aside(path, durable=False) as aside:
        Image.fromarray(sheet).save(aside)
    return True


def _chosen(check: Check) -> dict[Path, str]:
    """Up to half are at fault, of every kind. Then one of each class, and an even spread of the rest."""
    pictures, room = check.pictures, _COLUMNS * _ROWS
    known = {picture.path for _, picture in pictures}
    shown = [fault for fault in check.faults if fault.path in known and fault.kind != "bad picture"]
    kinds = dict.fromkeys(fault.kind for fault in shown)
    chosen: dict[Path, str] = {}
    for kind in kinds:
        of_kind = [fault for fault in shown if fault.kind == kind]
        for fault in _spread(of_kind, room // 2 // len(kinds) // (2 if kind == "leak" else 1)):
            chosen |= dict.fromkeys(filter(None, (fault.path, fault.other)), kind)
    examples = {part.dataset.classes[k]: p.path for part, p in pictures for k in p.class_ids}
    chosen |= {path: "" for path in [*examples.values()][: room - len(chosen)] if path not in chosen}
    rest = [picture.path for _, picture in pictures if picture.path not in chosen]
    chosen |= dict.fromkeys(_spread(rest, room - len(chosen)), "")
    at_fault = {path: fault.kind for fault in shown for path in (fault.path, fault.other)}
    return {path: kind or at_fault.get(path, "") for path, kind in chosen.items()}


def _spread[Item](items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[step * len(items) // count] for step in range(count)]


def _tile(
    picture: LabelledPicture, class_ids: np.ndarray, classes: tuple[str, ...], fault: str
) -> np.ndarray:
    scale = min((_WIDTH - _MARGIN) / picture.width, _HEIGHT / picture.height)
    width, height = (max(1, round(side * scale)) for side in (picture.width, picture.height))
    tile = np.full((_HEIGHT + _CAPTION + _MARGIN, _WIDTH, 3), _PAPER, np.uint8)
    tile[:height, :width] = cv2.resize(
        read_picture(picture.path), (width, height), interpolation=cv2.INTER_AREA
    )
    labels = Detections(
        picture.boxes * scale,
        np.full(len(picture.boxes), np.nan),
        np.where(picture.crowd, len(classes), class_ids[picture.class_ids]),
        (*classes, "ignored"),
        rotated=None if picture.rotated is None else picture.rotated * [scale, scale, scale, scale, 1],
        bows_known=picture.bows_known,
    )
    tile[:_HEIGHT] = draw_detections(tile[:_HEIGHT], labels[~is_empty(picture)])
    name = picture.path.name[-_MAX_NAME:].encode(errors="replace").decode()
    text, colour = (f"{fault}: {name}", _FAULT_COLOUR) if fault else (name, _PLAIN_COLOUR)
    cv2.putText(tile, text, (2, height + _CAPTION - 5), colour, cv2.FontFace("uni"), 13)
    return tile
