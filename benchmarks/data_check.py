"""How the time of `masthead data check` grows with ten times the pictures."""

import shutil
import time

import cv2
import numpy as np
from common import WORK, report
from PIL import Image

from masthead.datasets.check import Check
from masthead.datasets.contact_sheet import write_contact_sheet

FEW = 1000
SIZE = (160, 120)  # small, so that decoding does not hide the cost of comparing


def scene(seed: int) -> np.ndarray:
    return cv2.resize(np.random.default_rng(seed).uniform(40, 200, (12, 16)), SIZE)


KINDS = {
    "all different": scene,
    "frames of one video": lambda seed: scene(0) + np.random.default_rng(seed).normal(0, 4, SIZE[::-1]),
    "blank": lambda seed: np.full(SIZE[::-1], 90),
}


def seconds_to_check(draw, count: int) -> float:
    """Of the processor, without Python's start. A fifth of the pictures are in val."""
    shutil.rmtree(folder := WORK / "data-check", ignore_errors=True)
    for number in range(count):
        split = folder / ("train" if number % 5 else "val")
        split.mkdir(parents=True, exist_ok=True)
        Image.fromarray(draw(number).astype(np.uint8)).save(split / f"{number}.jpg")
        (split / f"{number}.txt").write_text("10 10 60 20 58 30 8 20 ship 0\n")
    began = time.process_time()
    check = Check([folder])
    check.examine()
    write_contact_sheet(WORK / "contact-sheet.png", check)
    return time.process_time() - began


if __name__ == "__main__":
    for kind, draw in KINDS.items():
        few, many = seconds_to_check(draw, FEW), seconds_to_check(draw, 10 * FEW)
        report(f"{FEW} pictures, {kind}, seconds", few)
        report(f"{10 * FEW} pictures, {kind}, seconds", many)
        report("  times as long", many / few, at_most=12)
