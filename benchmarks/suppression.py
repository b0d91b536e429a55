"""Milliseconds of CPU time to suppress 5,000 rotated boxes, and whether Shapely keeps the same ones."""

import time
from functools import partial

import numpy as np
import shapely
from common import report

from masthead.geometry import rotated
from masthead.geometry.suppression import soften, suppress_r_iou, suppress_rotated

COUNT, SOFT_COUNT = 5000, 1500


def ships(rng, count, side):
    length = np.exp(rng.uniform(np.log(20), np.log(250), count))
    breadth, angle = length / rng.uniform(3, 8, count), rng.uniform(-np.pi, np.pi, count)
    return np.column_stack([rng.uniform(0, side, (count, 2)), length, breadth, angle])


def guesses(rng, truths):
    """Boxes about each ship, as a detector gives them."""
    boxes = truths[rng.integers(len(truths), size=COUNT)]
    boxes[:, :2] += rng.normal(0, 0.12, (COUNT, 2)) * boxes[:, 3:4]
    boxes[:, 2:4] *= np.exp(rng.normal(0, 0.08, (COUNT, 2)))
    boxes[:, 4] += rng.normal(0, 0.04, COUNT)
    return boxes


def scenes(rng):
    berths = np.array([[11 * (k % 50), 40 * (k // 50), 32, 10, np.pi / 2] for k in range(500)])
    askew = np.array([[1, -1, 500], [1, 1, 0]]) / np.sqrt(2)
    return {
        "150 ships": guesses(rng, ships(rng, 150, 2000)),
        "scattered": ships(rng, COUNT, 4000),
        "a marina of 500": guesses(rng, rotated.transform(berths, askew)),
        "one ship": guesses(rng, ships(rng, 1, 100)),
        "one spot, any size and angle": ships(rng, COUNT, 10),
    }


def milliseconds(work):
    times = []
    for _ in range(9):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * np.median(times)


def shapely_survivors(boxes, scores, max_iou):
    polygons = shapely.polygons(rotated.corners(boxes.astype(float)))
    tree, areas = shapely.STRtree(polygons), shapely.area(polygons)
    is_waiting, survivors = np.ones(len(boxes), bool), []
    for best in np.argsort(-scores, kind="stable"):
        if is_waiting[best]:
            survivors.append(best)
            near = tree.query(polygons[best])
            near = near[is_waiting[near]]
            shared = shapely.area(shapely.intersection(polygons[best], polygons[near]))
            is_waiting[near] = shared / (areas[best] + areas[near] - shared) <= max_iou
    return survivors


def main():
    rng = np.random.default_rng(0)
    scores, class_ids = rng.random(COUNT, np.float32), np.zeros(COUNT, int)
    for name, boxes in scenes(rng).items():
        boxes = boxes.astype(np.float32)
        for max_iou in (0.5, 0.3):
            work = partial(suppress_rotated, boxes, scores, class_ids, max_iou)
            report(f"{name}: ms at IoU {max_iou}", milliseconds(work), at_most=20)
            differing = np.setxor1d(work()[0], shapely_survivors(boxes, scores, max_iou))
            report("  survivors that differ from Shapely's", len(differing), at_most=0)
        report("  ms by R-IoU", milliseconds(partial(suppress_r_iou, boxes, scores, class_ids, 0.5, True)))
        few = rotated.bounds(boxes)[:SOFT_COUNT], scores[:SOFT_COUNT], class_ids[:SOFT_COUNT]
        report(f"  ms to soften {SOFT_COUNT} upright boxes", milliseconds(partial(soften, *few, 0.5, 0.01)))
    matching = partial(rotated.r_iou, ships(rng, 20_000, 384), ships(rng, 36, 384), True)
    report("R-IoU of 20,000 anchors and 36 ships: ms", milliseconds(matching))


if __name__ == "__main__":
    main()
