"""What a format cannot hold."""

import re
from collections import Counter
from collections.abc import Sequence

from masthead.datasets.about import About
from masthead.datasets.dota import one_word
from masthead.datasets.reading import Format
from masthead.errors import InputError
from masthead.scene import LabelledPicture

HOLD_NO_CROWD = ("yolo", "theta")


def count_losses(
    pictures: Sequence[LabelledPicture], classes: Sequence[str], format: Format, about: About
) -> Counter[str]:
    """Each way in which the written labels will say less than these, or something else, and how often."""
    if format == "coco":
        return Counter()
    losses: Counter[str] = Counter()
    for p in pictures:
        if format in HOLD_NO_CROWD:
            losses["regions to ignore left out, which become background"] += int(p.crowd.sum())
        if format in ("dota", "theta") and p.rotated is None:
            losses["upright boxes written as rotated ones, though they tell no hull's angle"] += len(p.boxes)
        if format == "theta" and not p.bows_known:
            losses["boxes whose θ may point at the stern, which only masthead.yaml says"] += len(p.boxes)
        if p.bows_known and not about.has_bows(format):
            losses["known bows taken as unknown, since other boxes have none"] += len(p.boxes)
        if p.kinds is not None:
            losses["ship kinds left out"] += sum(map(bool, p.kinds))
        is_partial = not p.exhaustive or len(p.labelled) < len(classes)
        losses["pictures labelled only in part, whose other objects become background"] += is_partial
        losses["pictures whose group is left out"] += bool(p.group)
        losses["pictures whose source is left out"] += p.source != about.source
        losses["pictures whose weight is left out"] += p.weight != 1
        losses["water masks left out"] += bool(p.water)
    for name in classes:
        if re.search(r"[\x00-\x1f\x85\u2028\u2029]", name):
            raise InputError(f"the class {name!r} has a control character, which only COCO can hold")
    if format == "dota":
        words = [one_word(name) for name in classes]
        for name, word in zip(classes, words, strict=True):
            if words.count(word) > 1 or word.startswith("#"):
                raise InputError(f"the class {name!r} has no spelling of its own in DOTA; rename it")
            losses["classes written with hyphens for spaces, which classes.txt spells out"] += word != name
    return +losses
