from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from samples import CLASSES, detections, random_boxes

from masthead.cli.evaluate import print_evaluation
from masthead.detection.evaluation import Evaluation
from masthead.geometry import rotated
from masthead.metrics.detection import score_detections
from masthead.metrics.water import WaterIou
from masthead.scene import Dataset, Detections, LabelledPicture


def labelled(boxes, class_ids, crowd=None, classes=range(4), exhaustive=True):
    crowd = np.zeros(len(boxes), bool) if crowd is None else np.array(crowd)
    boxes, class_ids = np.array(boxes, np.float32), np.array(class_ids)
    return LabelledPicture(Path("a"), 999, 999, boxes, class_ids, crowd, frozenset(classes), exhaustive)


def turned(labels, guesses, labels_know=True, model_knows=True, crowd=None):
    """Scores of one picture of rotated vessels, given with angles in degrees and best first."""
    labels, guesses = (np.float32(boxes * np.array([1, 1, 1, 1, np.pi / 180])) for boxes in (labels, guesses))
    picture = labelled(rotated.bounds(labels), [0] * len(labels), crowd)
    picture = replace(picture, rotated=labels, bows_known=labels_know)
    scores, class_ids = np.linspace(0.9, 0.5, len(guesses)), np.zeros(len(guesses), int)
    found = Detections(rotated.bounds(guesses), scores, class_ids, CLASSES, None, guesses, model_knows)
    return score_detections(Dataset("", CLASSES, (picture,)), [found], 0.3)[0]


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


@pytest.mark.parametrize("turn", [None, 0, 0.7])
@pytest.mark.parametrize("seed", range(3))
def test_average_precision_agrees_with_pycocotools(seed, turn):
    def rotate(objects):
        affine = np.array([[np.cos(turn), -np.sin(turn), 0], [np.sin(turn), np.cos(turn), 0]])
        boxes = rotated.transform(rotated.from_upright(objects.boxes), affine)
        return replace(objects, boxes=rotated.bounds(boxes), rotated=boxes)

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
    expected = pycocotools_stats(pictures, found)[[0, 1, 3, 4, 5]]
    if turn is not None:
        pictures, found = list(map(rotate, pictures)), list(map(rotate, found))
    scores, _ = score_detections(Dataset("", CLASSES, tuple(pictures)), found, 0.3)
    ours = [scores.ap, scores.ap50, *scores.ap_by_size.values()]
    assert ours == pytest.approx(expected, abs=1e-6)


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


def test_a_marina_of_500_is_scored_whole_and_as_shapely_would():
    rng = np.random.default_rng(0)
    labels = np.array([[100 * (k % 25), 100 * (k // 25), 50, 10, rng.uniform(0, 360)] for k in range(500)])
    guesses = labels + rng.normal(0, [2, 2, 3, 1, 10], (500, 5))
    one, other = (shapely.polygons(rotated.corners(b * [1, 1, 1, 1, np.pi / 180])) for b in (labels, guesses))
    hits = shapely.area(shapely.intersection(one, other)) / shapely.area(shapely.union(one, other)) >= 0.5
    scores, misses = turned(labels, guesses), abs(guesses - labels)[hits]
    assert scores.recall == scores.precision == hits.mean()
    assert scores.centre_error_px == pytest.approx(np.hypot(*misses[:, :2].T).mean(), abs=1e-3)
    assert scores.heading_error_deg == pytest.approx(np.median(misses[:, 4]), abs=1e-3)
    assert scores.heading_within_15_deg == (misses[:, 4] <= 15).mean()
    assert turned(labels, labels).ap == pytest.approx(1)
    boxes = rotated.bounds(labels)
    upright = Dataset("", CLASSES, (labelled(boxes, [0] * 500),))
    assert score_detections(upright, [detections(*[(*box, 0.9, 0) for box in boxes])], 0.3)[0].ap50 > 0.999


@pytest.mark.parametrize(
    ("labels_know", "model_knows", "expected"),
    [(True, True, (89, 0.5, 0.5)), (True, False, (3, 1, None)), (False, True, (3, 1, None))],
)
def test_a_reversed_hull_is_a_hit_whose_bow_is_wrong(labels_know, model_knows, expected):
    labels = [[50, 50, 80, 20, 179], [200, 50, 80, 20, 10]]
    scores = turned(labels, [[50, 50, 80, 20, -179], [200, 50, 80, 20, 194]], labels_know, model_knows)
    assert scores.recall == 1
    headings = scores.heading_error_deg, scores.heading_within_15_deg, scores.bows_right
    assert headings == pytest.approx(expected, abs=1e-3)


def test_a_crossing_hull_is_no_hit_and_a_difficult_one_is_ignored():
    labels = [[50, 50, 80, 10, 45], [200, 50, 80, 10, 45]]
    scores = turned(labels, [[50, 50, 80, 10, -45], labels[1]], crowd=[False, True])
    assert (scores.objects, scores.recall, scores.false_alarms_per_picture) == (1, 0, 1)
    assert (scores.centre_error_px, scores.heading_error_deg) == (None, None)


def test_rotated_detections_of_upright_labels_are_scored_upright():
    found = replace(detections((3, 4, 103, 104, 0.9, 0)), rotated=np.float32([[53, 54, 130, 10, 0.8]]))
    scores, _ = score_detections(Dataset("", CLASSES, (labelled([[0, 0, 100, 100]], [0]),)), [found], 0.3)
    assert (scores.recall, scores.centre_error_px, scores.heading_error_deg) == (1, 5, None)


def test_only_the_figures_that_apply_are_printed(capsys):
    def printed(scores):
        print_evaluation(Evaluation(1, 0.3, scores, {}, None))
        text = capsys.readouterr().out
        return [word for word in ("Centre", "Heading", "Bow") if word in text]

    hull = [[50, 50, 80, 10, 45]]
    assert printed(turned(hull, hull)) == ["Centre", "Heading", "Bow"]
    assert printed(turned(hull, hull, labels_know=False)) == ["Centre", "Heading"]
    assert printed(turned(hull, [[500, 50, 80, 10, 45]])) == []


def test_water_iou_leaves_out_unknown_pixels():
    iou = WaterIou()
    iou.add(np.array([True, True, True, False]), np.array([255, 128, 0, 255]))
    assert iou.value == pytest.approx(1 / 3)
