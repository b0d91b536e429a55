from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from samples import CLASSES, detections, random_boxes

from masthead.metrics.detection import score_detections
from masthead.metrics.water import WaterIou
from masthead.scene import Dataset, Detections, LabelledPicture


def labelled(boxes, class_ids, crowd=None, classes=range(4), exhaustive=True):
    crowd = np.zeros(len(boxes), bool) if crowd is None else np.array(crowd)
    boxes, class_ids = np.array(boxes, np.float32), np.array(class_ids)
    return LabelledPicture(Path("a"), 999, 999, boxes, class_ids, crowd, frozenset(classes), exhaustive)


def pycocotools_stats(pictures, found):
    def record(image, box, class_id):
        x1, y1, x2, y2 = box.tolist()
        return {"image_id": image, "category_id": int(class_id), "bbox": [x1, y1, x2 - x1, y2 - y1]}

    truths = [
        record(image, box, class_id) | {"iscrowd": int(crowd), "area": float((box[2:] - box[:2]).prod())}
        for image, p in enumerate(pictures)
        for box, class_id, crowd in zip(p.boxes, p.class_ids, p.crowd, strict=True)
    ]
    results = [
        record(image, box, class_id) | {"score": score}
        for image, d in enumerate(found)
        for box, class_id, score in zip(d.boxes, d.class_ids, d.scores, strict=True)
    ]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": k} for k in range(len(pictures))],
        "categories": [{"id": k} for k in range(4)],
        "annotations": [truth | {"id": k} for k, truth in enumerate(truths, 1)],
    }
    coco.createIndex()
    evaluation = COCOeval(coco, coco.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats


@pytest.mark.parametrize("seed", range(3))
def test_average_precision_agrees_with_pycocotools(seed):
    rng = np.random.default_rng(seed)
    pictures, found = [], []
    for _ in range(15):
        boxes, class_ids = random_boxes(rng, 12, 300), rng.integers(3, size=12)
        pictures.append(labelled(boxes, class_ids, rng.random(12) < 0.15))
        guesses = np.vstack(
            [boxes[:9] + rng.uniform(0, 8, (9, 4)) * [-1, -1, 1, 1], random_boxes(rng, 9, 300)]
        )
        guessed_ids = np.concatenate([class_ids[:9], rng.integers(4, size=9)])
        found.append(Detections(guesses, rng.random(18), guessed_ids, CLASSES))
    scores, _ = score_detections(Dataset("", CLASSES, tuple(pictures)), found, 0.3)
    ours = [scores.ap, scores.ap50, *scores.ap_by_size.values()]
    assert ours == pytest.approx(pycocotools_stats(pictures, found)[[0, 1, 3, 4, 5]], abs=1e-6)


def test_counts_at_the_threshold():
    picture = labelled([[0, 0, 10, 10], [20, 0, 30, 10], [50, 0, 99, 99]], [0, 0, 0], [False, False, True])
    hit, again = (0, 0, 10, 10, 0.9, 0), (0, 0, 10, 9, 0.8, 0)
    in_crowd, too_weak = (60, 5, 70, 15, 0.9, 0), (20, 0, 30, 10, 0.1, 0)
    found = detections(hit, again, in_crowd, too_weak)
    scores, _ = score_detections(Dataset("", CLASSES, (picture,)), [found], 0.3)
    assert (scores.precision, scores.recall, scores.f1, scores.false_alarms_per_picture) == (0.5, 0.5, 0.5, 1)


@pytest.mark.parametrize(("stray_class", "exhaustive"), [(1, True), (0, False)])
def test_what_was_not_labelled_is_no_false_alarm(stray_class, exhaustive):
    picture = labelled([[0, 0, 10, 10]], [0], classes=[0], exhaustive=exhaustive)
    found = detections((50, 50, 60, 60, 0.9, stray_class), (0, 0, 10, 10, 0.5, 0))
    scores, by_class = score_detections(Dataset("", CLASSES, (picture,)), [found], 0.3)
    assert (scores.ap50, scores.precision, list(by_class)) == (pytest.approx(1), 1, ["vessel"])


def test_finding_nothing_has_no_precision():
    scores, _ = score_detections(Dataset("", CLASSES, (labelled([[0, 0, 9, 9]], [0]),)), [detections()], 0.3)
    assert (scores.ap50, scores.precision, scores.recall) == (0, None, 0)


def test_water_iou_leaves_out_unknown_pixels():
    iou = WaterIou()
    iou.add(np.array([True, True, True, False]), np.array([255, 128, 0, 255]))
    assert iou.value == pytest.approx(1 / 3)
