"""An inspector's verdicts as pictures to train on."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from masthead.datasets.writing import write_dataset
from masthead.errors import InputError
from masthead.geometry import boxes as box_ops
from masthead.inspection.pictures import decoded, within
from masthead.inspection.reviews import Review, read_reviews
from masthead.inspection.rules import ROLES_FOR, Rules, read_rules
from masthead.inspection.waterway import find_voyages, inspect
from masthead.scene import Dataset, LabelledPicture
from masthead.voyage.logged import Voyage, open_voyage


def export_labels(voyages: Iterable[str | Path], out: str | Path, rules: Rules | None = None) -> int:
    """Each reviewed track's pictures, as COCO in a new folder. Gives their count.

    What was confirmed or corrected is boxed, and what was nothing is background. Nobody has judged the other
    tracks in a picture, so they are regions to ignore. What was only dismissed says nothing of its class.
    """
    classes: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        pictures = [
            picture
            for number, folder in enumerate(find_voyages(voyages), 1)
            for picture in _pictures(folder, Path(scratch, str(number)), classes, rules or read_rules())
        ]
        if not pictures:
            raise InputError("no finding with a picture has been confirmed, corrected or called nothing yet")
        write_dataset(
            {None: Dataset("reviewed findings", tuple(classes), tuple(pictures))}, Path(out), "coco"
        )
    return len(pictures)


def _pictures(folder: Path, stem: Path, classes: list[str], rules: Rules) -> Iterator[LabelledPicture]:
    reviews = {key: each for key, each in read_reviews(folder).items() if each.verdict != "dismissed"}
    findings = inspect(folder, rules=rules).findings if reviews else ()
    hazards = {evidence.key: each.hazard for each in findings for evidence in each.evidence}
    with open_voyage(folder) as voyage:
        classes += [name for name in voyage.facts["classes"] if name not in classes]
        for key in (key for key in reviews if key.startswith("track:")):
            for row in voyage.pictures(int(key.removeprefix("track:"))):
                path = stem.with_name(f"{stem.name}-track-{row['track']}-frame-{row['frame']}.jpg")
                path.write_bytes(row["jpeg"])
                roles = ROLES_FOR[hazard] if (hazard := reviews[key].hazard or hazards.get(key)) else ()
                yield _labelled(voyage, row, path, reviews[key], roles, classes, rules)


def _labelled(
    voyage: Voyage,
    row: dict[str, Any],
    path: Path,
    review: Review,
    roles: tuple[str, ...],
    classes: list[str],
    rules: Rules,
) -> LabelledPicture:
    image, _ = decoded(row)
    tracks = voyage.query(
        "SELECT track, label, box FROM sightings WHERE frame = ? AND camera = ? AND box NOT NULL",
        row["frame"],
        row["camera"],
    )
    tracks = [each for each in tracks if each["track"] != row["track"] or review.verdict != "nothing"]
    for own in (each for each in tracks if each["track"] == row["track"] and roles):
        names = (name for name in (own["label"], *classes) if rules.role_of(name) in roles)
        own["label"] = next(names, roles[0])
        classes += [own["label"]] * (own["label"] not in classes)
    boxes = within(row, np.reshape([each["box"] for each in tracks], (-1, 4)), image).astype(np.float32)
    is_shown = box_ops.sizes(boxes).min(axis=1) > 1
    return LabelledPicture(
        path,
        image.shape[1],
        image.shape[0],
        boxes[is_shown],
        np.array([classes.index(each["label"]) for each in tracks], int)[is_shown],
        np.array([each["track"] != row["track"] for each in tracks], bool)[is_shown],
        frozenset(range(len(classes))),
        source="model-labelled, with an inspector's verdict",
        group=path.stem.partition("-frame")[0],
    )
