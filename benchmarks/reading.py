"""Reading names beside RapidOCR: `python benchmarks/reading.py [--one-pass MINUTES]`.

With `--one-pass`, it also trains `hull-yolo` on painted numbers, and reads ever smaller ones both ways.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from common import DATA, KINDS, WORK, report

import masthead
from masthead.hull.reader import Reader
from masthead.hull.rules import key_of
from masthead.simulation import hull_numbers as painted

HEIGHTS, PER_HEIGHT = (32, 24, 16, 12, 10, 8, 6), 40  # of painted characters in pixels, and pictures of each


def labelled(language: str) -> list[tuple[np.ndarray, set[str]]]:
    rows = (line.split("\t") for line in (DATA / f"hull/{language}.tsv").read_text().splitlines()[1:])
    return [
        (masthead.read_picture(DATA / "hull" / file), set(map(key_of, text.split("|"))))
        for file, text in rows
    ]


def first(reader: Reader):
    return lambda image: next((reading.text for reading in reader(image)), None)


def rapid_ocr():
    """As it comes. Its answer is its surest line of two characters or more."""
    from masthead.detection.runtimes import import_onnxruntime

    import_onnxruntime()
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error"})

    def read(image: np.ndarray) -> str | None:
        result = engine(np.ascontiguousarray(image[..., ::-1]))
        lines = [
            pair for pair in zip(result.scores or (), result.txts or (), strict=True) if len(pair[1]) > 1
        ]
        return max(lines, default=(0, None))[1]

    return read


def measure(title: str, readers: dict, examples: list) -> dict[str, float]:
    """Gives each reader's seconds. They do not take turns: RapidOCR's threads spin on after a picture."""
    seconds, answers = dict.fromkeys(readers, 0.0), {name: [] for name in readers}
    for name, read in readers.items():
        read(examples[0][0])
        began = time.perf_counter()
        answers[name] = [read(image) for image, _ in examples]
        seconds[name] = time.perf_counter() - began
    for name, texts in answers.items():
        right = np.array(
            [key_of(text or "") in truth for text, (_, truth) in zip(texts, examples, strict=True)]
        )
        has_target = name == "masthead" and "simulated" not in title
        report(f"{title}, {name}: right, percent", 100 * right.mean(), at_least=85 if has_target else None)
        wrong = ~right & [text is not None for text in texts]
        report("  a wrong name, percent", 100 * wrong.mean(), at_most=5 if has_target else None)
        report("  ms a picture", 1000 * seconds[name] / len(examples))
    return seconds


def train_one_pass(minutes: float) -> Path:
    numbers = WORK / "painted-numbers/numbers.json"
    if not numbers.exists():
        ships = masthead.read_dataset(DATA / "boxes/train.json").as_one_class("ship", of={"vessel"})
        painted.write_hull_numbers(ships, numbers.parent, 4000)
    run = WORK / "one-pass"
    return masthead.train(masthead.read_dataset(numbers), run, minutes=minutes, recipe="hull-yolo").model


def with_numbers(height: int) -> list[tuple[np.ndarray, set[str]]]:
    """On validation portraits of merchant ships, which bear no pennant of their own."""
    ships = masthead.read_dataset(DATA / "boxes/val-portraits.json")
    merchant = {
        p.path for p in ships.pictures if p.kinds is not None and KINDS.get(p.kinds[0]) in ("cargo", "tanker")
    }
    portraits, rng, examples = (
        [p for p in painted.portraits_of(ships) if p[0] in merchant],
        np.random.default_rng(height),
        [],
    )
    for number in range(PER_HEIGHT):
        (image, ship), text = (
            painted.blank_hull(portraits[number % len(portraits)]),
            painted.random_number(rng),
        )
        painted.paint_number(image, text, painted.on_hull(ship, rng.uniform(0.25, 0.75), rng), height, rng)
        examples.append((image, {text}))
    return examples


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one-pass", type=float, metavar="MINUTES")
    minutes = parser.parse_args().one_pass
    ours = {"masthead": first(Reader())}
    if minutes:
        ours["one pass"] = first(Reader(model=train_one_pass(minutes)))
    readers = ours | {"RapidOCR": rapid_ocr()}
    for language in ("latin", "chinese"):
        examples = labelled(language)
        seconds = measure(language, readers, examples)
        report(
            f"{language}: times as fast as RapidOCR", seconds["RapidOCR"] / seconds["masthead"], at_least=3
        )
    for height in HEIGHTS if minutes else ():
        measure(f"{height} px (simulated)", ours, with_numbers(height))
