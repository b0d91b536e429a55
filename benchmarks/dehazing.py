"""The dehazer beside the textbook one and a contrast stretch, and what it does for the detector."""

import time

import cv2
import numpy as np
from common import DATA, report

import masthead
from masthead.detection.evaluation import AP_FLOOR
from masthead.haze.dark_channel import dark_channel_dehaze
from masthead.metrics.detection import score_detections


def stretch(image: np.ndarray) -> np.ndarray:
    low, high = np.percentile(image, [0.5, 99.5])
    return ((image - low) * 255 / (high - low)).clip(0, 255).astype(np.uint8)


def pairs(prefix: str) -> list[tuple[np.ndarray, np.ndarray]]:
    paths = sorted((DATA / "haze/pairs").glob(f"{prefix}*_hazy.jpg"))
    return [
        (masthead.read_picture(p), masthead.read_picture(p.with_name(p.name.replace("hazy", "clear"))))
        for p in paths
    ]


def under(far: float, near: float) -> list[tuple[np.ndarray, np.ndarray]]:
    """The synthetic pairs' scenes, with these transmissions at top and bottom."""
    laid = []
    for number, (_, clear) in enumerate(pairs("reside")):
        transmission = np.linspace(far, near, len(clear))[:, None, None]
        laid.append(
            ((clear * transmission + (190 + 5 * number) * (1 - transmission)).round().astype(np.uint8), clear)
        )
    return laid


METHODS = {"dark channel": dark_channel_dehaze, "stretch": stretch, "masthead": masthead.dehaze}


def report_quality() -> None:
    sets = {
        "synthetic": pairs("reside"),
        "dense and even (simulated)": under(0.3, 0.3),
        "dense and graded (simulated)": under(0.15, 0.45),
        "real": pairs("ohaze"),
    }
    for title, examples in sets.items():
        scores = {
            name: np.mean([cv2.PSNR(method(a), b) for a, b in examples]) for name, method in METHODS.items()
        }
        textbook = scores["dark channel"]
        target = round(textbook + 2 if title == "real" else max(textbook + 4, scores["stretch"]), 2)
        for name, score in scores.items():
            report(f"{title}, {name}, dB", score, at_least=target if name == "masthead" else None)
    changes = [cv2.absdiff(masthead.dehaze(clear), clear).mean() for _, clear in pairs("")]
    report(f"of {len(changes)} clear pictures, unchanged", changes.count(0))
    report("  the most changed, in levels", max(changes))


def report_speed() -> None:
    image, times = cv2.resize(pairs("ohaze")[0][0], (1920, 1080)), {"dark channel": [], "masthead": []}
    for _ in range(
        3
    ):  # ten in a row, as in a video: the first after the other method must map its memory anew
        for name, spent in [pair for pair in times.items() for _ in range(10)]:
            began = time.perf_counter()
            METHODS[name](image)
            spent.append(1000 * (time.perf_counter() - began))
    for name, spent in times.items():
        report(f"1080p, {name}, ms", np.median(spent))
    report("times as fast", np.median(times["dark channel"]) / np.median(times["masthead"]), at_least=30)


def report_detection() -> None:
    fog, detector = masthead.read_dataset(DATA / "boxes/val-fog.json"), masthead.Detector(min_score=AP_FLOOR)
    for name, method in {"as it is": np.asarray, **METHODS}.items():
        found = [detector(method(masthead.read_picture(picture.path))) for picture in fog.pictures]
        scores = score_detections(fog, found, detector.card.min_score)[1]["vessel"]
        report(f"fog, {name}, AP50 (F1 {100 * scores.f1:.1f})", 100 * scores.ap50)


if __name__ == "__main__":
    report_speed()
    report_quality()
    report_detection()
