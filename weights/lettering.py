"""Makes the built-in `lettering` weights, which find painted names. Running it again resumes.

Real text is model-labelled by PaddleOCR, and more is painted beside it in the fonts that fontconfig lists,
of which some must be Chinese.
"""

import argparse
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from corpus import DATA
from install import install
from PIL import Image, ImageDraw, ImageFont

import masthead
from masthead.cli.train import say_progress
from masthead.datasets.coco_writer import write_coco
from masthead.detection.models import load_model
from masthead.geometry import boxes as box_ops
from masthead.geometry import rotated as rotated_ops
from masthead.hull.lines import Line, box_of, cut, find_lines, spot_lines
from masthead.hull.paddle import Paddle
from masthead.hull.rules import Rules
from masthead.hull.spelling import Speller
from masthead.media.pictures import write_picture
from masthead.scene import Dataset, LabelledPicture
from masthead.simulation.hull_numbers import LETTERS, paint, placing, random_number

NUMBERED = {"warship", "patrol_vessel", "combat_vessel", "tug", "anchor_handling_tug_supply"}
OTHER_PORTRAITS, SCENES, PAINTED = 250, 60, 5000
HAN = [bytes([row, cell]).decode("gb2312") for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)]


def originals() -> list[tuple[Path, str, float, np.ndarray]]:
    """Each picture with its source, its scale, and where to paint on it as shares of its sides."""
    rng, chosen = np.random.default_rng(0), []
    pictures = [p for p in masthead.read_dataset(DATA / "boxes/train.json").pictures if len(p.boxes)]
    for picture in rng.permutation(np.array(pictures, object)):
        x1, y1, x2, y2 = picture.boxes[box_ops.areas(picture.boxes).argmax()] / np.tile(
            [picture.width, picture.height], 2
        )
        hull, kinds = (
            np.array([x1, (y1 + y2) / 2, x2, y2]),
            set(() if picture.kinds is None else picture.kinds) - {None},
        )
        source = "numbered" if kinds & NUMBERED else "ships" if kinds else "scenes"
        room = {"ships": OTHER_PORTRAITS, "scenes": SCENES}.get(source, len(pictures))
        if sum(each[1] == source for each in chosen) < room:
            chosen.append(
                (
                    picture.path,
                    source,
                    600 / max(picture.width, picture.height) if kinds else 800 / picture.width,
                    hull,
                )
            )
    river = np.array([0.1, 0.1, 0.9, 0.9])
    return chosen + [(path, "river", 0.75, river) for path in sorted(DATA.glob("unlabelled/*"))]


def labelled(
    path: Path, image: np.ndarray, lines: list[Line], doubted: list[bool], source: str
) -> LabelledPicture:
    write_picture(path, image, quality=90)
    rotated = np.array([line.rotated for line in lines], np.float32).reshape(-1, 5)
    boxes, crowd = rotated_ops.bounds(rotated), np.array(doubted, bool)
    size = image.shape[1], image.shape[0]
    return LabelledPicture(
        path, *size, boxes, np.zeros(len(lines), int), crowd, frozenset([0]), source=source, rotated=rotated
    )


def lines_of(picture: LabelledPicture) -> list[Line]:
    return [Line.of(box, 1) for box in (() if picture.rotated is None else picture.rotated)]


@cache
def reader() -> tuple[Paddle, Speller]:
    paddle = Paddle("onnxruntime")
    return paddle, Speller(paddle.letters, Rules())


def legibility_of(image: np.ndarray, line: Line) -> float:
    """The odds of its likeliest text times that text's length: a long one is seldom certain, or chance."""
    paddle, speller = reader()
    keys = speller(paddle.letter_odds(cut(image, [line])))
    return max((odds * len(key) for key, odds in keys.items() if len(key) > 1), default=0)


def real_text(folder: Path, chosen: list) -> Dataset:
    """What PaddleOCR finds and can read is text, and what it only finds is ignored."""
    if not (folder / "real.json").exists():
        pictures = []
        for number, (path, source, scale, _) in enumerate(chosen):
            image = cv2.resize(
                masthead.read_picture(path), None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC
            )
            lines = find_lines(reader()[0], image, np.array([0, 0, *image.shape[1::-1]]), 1)[:8]
            doubted = [legibility_of(image, line) <= 0.3 for line in lines]
            pictures.append(labelled(folder / f"real-{number}.jpg", image, lines, doubted, source))
        write_coco(folder / "real.json", Dataset("real text", ("text",), tuple(pictures)))
    return masthead.read_dataset(folder / "real.json")


def relabelled(real: Dataset, pupil: Path, folder: Path) -> Dataset:
    """PaddleOCR's finder misses most pennants, which would be taught as background. A pupil does not."""
    if not (folder / "real.json").exists():
        model, pictures = load_model(pupil, "onnxruntime"), []
        for picture in real.pictures:
            image, lines, doubted = (
                masthead.read_picture(picture.path),
                lines_of(picture),
                list(picture.crowd),
            )
            for line in spot_lines(model, image, np.array([0, 0, picture.width, picture.height]), 1.25)[:4]:
                if box_ops.iou(line.box[None], picture.boxes[~picture.crowd]).max(initial=0) < 0.1:
                    legibility = legibility_of(image, line)
                    is_text = legibility > 1.2 and line.score > 0.2
                    if is_text or line.score > 0.5 or legibility > 0.4:
                        lines, doubted = [*lines, line], [*doubted, not is_text]
            pictures.append(labelled(folder / picture.path.name, image, lines, doubted, picture.source))
        write_coco(folder / "real.json", replace(real, pictures=tuple(pictures)))
    return masthead.read_dataset(folder / "real.json")


@cache
def fonts(language: str) -> list[ImageFont.FreeTypeFont]:
    listed = subprocess.check_output(["fc-list", f":lang={language}", "-f", "%{file}\n"], text=True)
    files = sorted({file for file in listed.splitlines() if "Italic" not in file and "Oblique" not in file})
    return [ImageFont.truetype(file, 64) for file in files]


def random_word(rng: np.random.Generator, least: int, most: int) -> str:
    return "".join(rng.choice(list(LETTERS + "AEIO"), rng.integers(least, most + 1)))


def random_name(rng: np.random.Generator, is_chinese: bool) -> str:
    if is_chinese:
        number = str(rng.integers(1, 10 ** rng.integers(1, 6))) if rng.random() < 0.7 else ""
        return "".join(rng.choice(HAN, rng.integers(2, 5))) + number
    if rng.random() < 0.7:
        return random_number(rng)[: 1 if rng.random() < 0.1 else None]
    return " ".join(random_word(rng, 3, 8) for _ in range(rng.integers(1, 3)))


def random_lettering(rng: np.random.Generator, is_chinese: bool) -> tuple[np.ndarray, np.ndarray]:
    """A name, and on a sheet of the same size any pinyin beneath its characters."""
    text, (font, small) = (
        random_name(rng, is_chinese),
        (rng.choice(fonts(each)) for each in ("zh-cn" if is_chinese else "en", "en")),
    )
    bolder, has_pinyin = int(rng.choice([0, 0, 1, 2])), is_chinese and rng.random() < 0.6
    gap = 64 * (
        rng.uniform(0.2, 2 if is_chinese else 0.6)
        if rng.random() < 0.2 + 0.3 * is_chinese
        else rng.uniform(0, 0.2)
    )
    name, pinyin = (Image.new("L", (int((70 + gap) * len(text)) + 60, 150)) for _ in range(2))
    x, small = 30.0, small.font_variant(size=rng.uniform(24, 28 + gap / 8))
    for letter in text:
        ImageDraw.Draw(name).text((x, 15), letter, 255, font, stroke_width=bolder)
        if has_pinyin and not letter.isdigit():
            ImageDraw.Draw(pinyin).text(
                (x + 32, 98), random_word(rng, 2, 4), 255, small, anchor="mt", stroke_width=1
            )
        x += font.getlength(letter) + bolder + gap * (0.1 if is_chinese and letter.isdigit() else 1)
    return np.asarray(name), np.asarray(pinyin)


def line_of(ink: np.ndarray, affine: np.ndarray) -> Line:
    """With about the margin that PaddleOCR's finder leaves."""
    left, top, width, height = cv2.boundingRect(ink)
    (x, y), tall = affine @ [left + width / 2, top + height / 2, 1], height * affine[1, 1]
    return Line(x, y, width * affine[0, 0] + 0.5 * tall, 1.45 * tall, affine[1, 0] / affine[0, 0], 1)


def with_more_text(
    picture: LabelledPicture, hull: np.ndarray, path: Path, rng: np.random.Generator
) -> LabelledPicture:
    image, lines = masthead.read_picture(picture.path).copy(), lines_of(picture)
    size = np.array([picture.width, picture.height])
    for _ in range(rng.integers(3, 8)):
        is_chinese = rng.random() < (0.75 if picture.source == "river" else 0.12)
        name, pinyin = random_lettering(rng, is_chinese)
        height = (11 if is_chinese else 6.5) * rng.uniform(1, 2.5) * rng.choice([1, 1, 1.7, 3])
        centre, slope = rng.uniform(hull[:2], hull[2:]) * size, np.clip(rng.laplace(0, 0.1), -0.5, 0.5)
        affine = placing(name, centre, height, slope, rng)
        new = [
            line_of(ink, affine)
            for ink in (name, pinyin)
            if ink.any() and cv2.boundingRect(ink)[3] * affine[1, 1] > 5
        ]
        x1, y1, x2, y2 = (box := box_of(new)).astype(int)
        is_free = not any(box_ops.intersections(box[None], other.box[None]).any() for other in lines)
        if is_free and min(x1, y1) >= 0 and x2 <= size[0] and y2 <= size[1] and x2 - x1 < size[0] / 2:
            under = image[y1:y2, x1:x2]
            if (kept := 15 / (under[..., 1].std() + 1)) < 0.6:  # nobody paints a name across railings
                under[:] = cv2.addWeighted(cv2.blur(under, (int(2 * height),) * 2), 1 - kept, under, kept, 0)
            paint(image, name | pinyin, affine, rng.uniform(0.3, 1), rng)
            lines += new
    doubted = [*picture.crowd, *[False] * (len(lines) - len(picture.crowd))]
    return labelled(path, retouched(image, rng), lines, doubted, f"{picture.source}, painted")


def retouched(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As photographs on the web are: enlarged, or with their local contrast raised."""
    if rng.random() < 0.3:
        small = cv2.resize(
            image, None, fx=(scale := rng.uniform(0.55, 0.85)), fy=scale, interpolation=cv2.INTER_AREA
        )
        image = cv2.resize(small, image.shape[1::-1])
    if rng.random() < 0.25:
        image = cv2.addWeighted(
            image, 1 + (more := rng.uniform(0.4, 1.2)), cv2.blur(image, (21, 21)), -more, 0
        )
    return image


def with_painted(real: Dataset, chosen: list, folder: Path) -> Dataset:
    rng = np.random.default_rng(list(folder.name.encode()))
    if not (folder / "painted.json").exists():
        odds = np.array([4 if picture.source == "river" else 1 for picture in real.pictures])
        rows = rng.choice(len(odds), PAINTED, p=odds / odds.sum())
        painted = [
            with_more_text(real.pictures[r], chosen[r][3], folder / f"{n}.jpg", rng)
            for n, r in enumerate(rows)
        ]
        write_coco(folder / "painted.json", replace(real, pictures=tuple(painted)))
    written = [picture for picture in real.pictures if (~picture.crowd).any()]
    return replace(
        real,
        name="painted names",
        pictures=(*written, *masthead.read_dataset(folder / "painted.json").pictures),
    )


def learn(corpus: Dataset, run: Path, minutes: float, start: str | Path) -> Path:
    return masthead.train(
        corpus, run, minutes=minutes, recipe="lettering", start=start, report=say_progress
    ).model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("runs/lettering"))
    parser.add_argument("--minutes", type=float, default=24)
    options = parser.parse_args()
    chosen, first, second = originals(), options.work / "pictures", options.work / "relabelled"
    real = real_text(first, chosen)
    pupil = learn(with_painted(real, chosen, first), options.work / "pupil", options.minutes / 7, "lookout")
    corpus = with_painted(relabelled(real, pupil, second), chosen, second)
    install(learn(corpus, options.work / "run", options.minutes * 6 / 7, pupil), corpus, lambda _: {})
