"""Placing cameras, matching features and composing frames, beside the published method and OpenCV."""

import json
import time

import cv2
import numpy as np
from common import DATA, report

import masthead
from masthead.geometry.camera import Lens
from masthead.imaging.horizon import find_horizon
from masthead.panorama.features import TOLERANCE, agreeing_on_a_homography, find_features, match
from masthead.panorama.stitcher import views_of
from masthead.simulation.ring import cut_view, uneven_ring

SEEDS = range(100, 104)  # of the rigs cut from each sphere
CORRECT_PX = 3


def cut_rig(sphere: np.ndarray, seed: int) -> tuple[list, list[np.ndarray]]:
    """Six 80 degree cameras at 720p, with gains from 0.7 to 1.25, noise and JPEG's losses."""
    rng = np.random.default_rng(seed)
    views, images = uneven_ring(Lens.spanning(np.radians(80), 1280, 720), 6, rng), []
    for view in views:
        noisy = cut_view(sphere, view, rng.uniform(0.7, 1.25)) + rng.normal(0, 2, (720, 1280, 1))
        packed = cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
        images.append(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return views, images


def worst_error_deg(truth: list, found: list) -> float:
    """Of any camera's direction from the first's. The spheres themselves are not level."""
    turns = [
        (truth[0].rotation.T @ t.rotation).T @ found[0].rotation.T @ f.rotation
        for t, f in zip(truth, found, strict=True)
    ]
    return float(np.degrees(max(np.linalg.norm(cv2.Rodrigues(turn)[0]) for turn in turns)))


def seconds(work, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def report_placing(rigs: list) -> None:
    for method in ("default", "published"):
        whole, errors = 0, []
        for views, images in rigs:
            result = masthead.stitch(images, hfov_deg=80, method=method)
            whole += len(result.placed) == 6
            truth, placed = ([each[n] for n in result.placed] for each in (views, images))
            errors.append(worst_error_deg(truth, views_of(result.rig, placed)))
        is_ours = method == "default"
        report(
            f"{method}: of {len(rigs)} rigs, wholly placed (simulated)", whole, len(rigs) if is_ours else None
        )
        report("  worst camera, degrees", max(errors), at_most=0.3 if is_ours else None)
    report("OpenCV's Stitcher: wholly placed", sum(bool(fitted_rival(images)) for _, images in rigs))


def report_matching() -> None:
    for method in ("surf", "sift"):
        counts = []
        for scene in sorted((DATA / "panorama/oxford").iterdir()):
            features = [
                find_features(masthead.read_picture(scene / f"img{n}.jpg"), method) for n in range(1, 5)
            ]
            for number, other in enumerate(features[1:], 2):
                truth, plain = np.loadtxt(scene / f"H1to{number}.txt"), match(features[0], other)
                for matches in (plain, agreeing_on_a_homography(plain, TOLERANCE)):
                    mapped = np.column_stack([matches.first - 0.5, np.ones(len(matches.first))]) @ truth.T
                    misses = np.linalg.norm(mapped[:, :2] / mapped[:, 2:] + 0.5 - matches.second, axis=1)
                    counts.append([(misses < CORRECT_PX).sum(), len(misses)])
        (right, kept) = np.reshape(counts, (-1, 2, 2)).T  # each by stage and pair
        plain, cleaned = 100 * (right / kept.clip(1)).mean(axis=1)
        report(f"oxford, plain {method}, correct matches, percent", plain)
        report("  after MSAC", cleaned, at_least=round(plain + 11.5, 1) if method == "surf" else None)
        report(
            f"  correct matches kept, of {right[0].sum()}, percent", 100 * right[1].sum() / right[0].sum(), 80
        )


def report_horizon() -> None:
    errors = []
    for label in map(json.loads, (DATA / "horizon/labels.jsonl").read_text().splitlines()):
        found = find_horizon(masthead.read_picture(DATA / "horizon" / label["raw_file"]))
        x, y = np.array([label["x_coordinate"], label["y_coordinate"]]) + 0.5
        errors.append(abs(found.left + found.slope * x - y).mean() if found else np.inf)
    report("thermal horizon, median error, px", np.median(errors))
    report("  worst", max(errors))


def fitted_rival(images: list[np.ndarray]) -> cv2.Stitcher | None:
    """OpenCV's, if it places every camera."""
    rival = cv2.Stitcher.create()
    return (
        rival if rival.estimateTransform(images) == cv2.Stitcher_OK and len(rival.component()) == 6 else None
    )


def report_speed(rigs: list) -> None:
    """On the first rig that OpenCV places whole. It composes only once after each fit."""
    images = next(images for _, images in rigs if fitted_rival(images))
    stitcher = masthead.Stitcher(masthead.stitch(images, hfov_deg=80).rig)
    frame = seconds(lambda: stitcher(images), 30)
    whole = seconds(lambda: cv2.Stitcher.create().stitch(images), 3)
    composing = np.median(
        [seconds(rival.composePanorama, 1) for _ in range(3) if (rival := fitted_rival(images))]
    )
    report("a frame of a fitted 6 x 720p rig, ms", 1000 * frame)
    report(f"  times as fast as OpenCV's Stitcher ({whole:.2f} s)", whole / frame, at_least=15)
    report(f"  as its composePanorama ({composing:.2f} s)", composing / frame, at_least=2)
    report("fitting it and the first frame, s", seconds(lambda: masthead.stitch(images, hfov_deg=80), 3))


if __name__ == "__main__":
    spheres = [masthead.read_picture(path) for path in sorted(DATA.glob("panorama/spheres/*"))]
    rigs = [cut_rig(sphere, seed) for sphere in spheres for seed in SEEDS]
    report_speed(rigs)
    report_placing(rigs)
    report_matching()
    report_horizon()
