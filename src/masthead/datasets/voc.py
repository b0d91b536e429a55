"""Pascal VOC's XML, with roLabelImg's `robndbox` for a rotated box."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from masthead.datasets.reading import Reading
from masthead.datasets.rows import numbers, spelled
from masthead.datasets.shapes import Label, Size
from masthead.errors import InputError
from masthead.geometry.rotated import corners
from masthead.scene import LabelledPicture
from masthead.text import read_text

_UPRIGHT = ("xmin", "ymin", "xmax", "ymax")
_ROTATED = ("cx", "cy", "w", "h", "angle")  # radians, clockwise


class _WithoutDoctype(ElementTree.TreeBuilder):
    """Entities can be declared only in a DOCTYPE, so none can swell or fetch anything."""

    def doctype(self, *_: object) -> None:
        raise ElementTree.ParseError("a DOCTYPE is not allowed")


def read_voc(path: Path, reading: Reading) -> tuple[list[Label], Size]:
    """A file's objects, and the size that it states for its picture, or 0x0."""
    if not (text := read_text(path, reading.encoding).strip()):
        return [], (0, 0)
    try:
        root = ElementTree.fromstring(text, ElementTree.XMLParser(target=_WithoutDoctype()))
    except ElementTree.ParseError as error:
        raise InputError(f"{path}: not valid XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise InputError(f"{path}: expected VOC's <annotation>, not <{root.tag}>")
    labels = []
    for number, element in enumerate(root.iter("object"), 1):
        with reading.attempt("bad label", path):
            labels.append(_label(element, f"{path}, object {number}"))
    width, height = numbers([root.findtext(f"size/{side}", "") for side in ("width", "height")]) or (0, 0)
    return labels, (width, height)


def _label(element: Element, place: str) -> Label:
    if not (name := element.findtext("name", "").strip()):
        raise InputError(f"{place}: it has no <name>")
    box, keys = ("bndbox", _UPRIGHT) if element.find("robndbox") is None else ("robndbox", _ROTATED)
    texts = [element.findtext(f"{box}/{key}", "") for key in keys]
    if (shape := numbers(texts)) is None:
        raise InputError(f"{place}: <{box}> needs numbers for {', '.join(keys)}, not {str(texts)[:80]}")
    if keys is _ROTATED:
        shape = corners(np.array([shape])).ravel().tolist()
    return Label(name, shape, crowd=element.findtext("difficult", "").strip().lower() in ("1", "1.0", "true"))


def write_voc(path: Path, picture: LabelledPicture, classes: Sequence[str]) -> None:
    """A rotated box has its bounds in `bndbox` too, for tools that know no other."""
    root = _element("annotation", [("filename", picture.path.name)])
    root.append(_element("size", [("width", picture.width), ("height", picture.height), ("depth", 3)]))
    for row, class_id in enumerate(picture.class_ids):
        element = _element("object", [("name", classes[class_id]), ("difficult", int(picture.crowd[row]))])
        element.append(_element("bndbox", zip(_UPRIGHT, map(spelled, picture.boxes[row]), strict=True)))
        if picture.rotated is not None:
            *box, angle = picture.rotated[row]
            texts = [*map(spelled, box), spelled(angle % (2 * np.pi), 6)]
            element.append(_element("robndbox", zip(_ROTATED, texts, strict=True)))
        root.append(element)
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(root).write(path, "utf-8")


def _element(tag: str, children: Iterable[tuple[str, object]]) -> Element:
    element = Element(tag)
    for name, value in children:
        ElementTree.SubElement(element, name).text = str(value)
    return element
