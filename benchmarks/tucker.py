"""What Tucker decomposition costs a narrow `ultraws` that has learnt ship portraits. It resumes."""

import argparse
from dataclasses import replace

from common import DATA, WORK, report

import masthead
from masthead.cli.train import say_progress
from masthead.scene import Dataset
from masthead.training.compress import Tucker, compress
from masthead.training.recipes import RECIPES

SIDE = 224  # pixels: a ship that fills its portrait needs no more


def portraits(file: str) -> Dataset:
    dataset = masthead.read_dataset(DATA / "boxes" / file).as_one_class("vessel", of=["vessel"])
    sources = ("rf_typesofships", "rf_vessel5", "rf_ship2")
    return replace(dataset, pictures=tuple(p for p in dataset.pictures if p.source in sources))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of training")
    parser.add_argument("--fine-tuning", type=float, default=8, help="minutes of it")
    options = parser.parse_args()
    train, val = portraits("train.json"), portraits("val-portraits.json")
    recipe = replace(
        RECIPES["ultraws"], canvas_width=SIDE, canvas_height=SIDE, overview_pixels=SIDE**2, mosaic=0.2
    )
    whole = masthead.train(
        train, WORK / "tucker", minutes=options.minutes, recipe=recipe, report=say_progress
    ).model
    (out := WORK / "tucker-halved.onnx").unlink(missing_ok=True)
    plan = Tucker(minutes=options.fine_tuning)
    before, after = compress(whole, train, out, tucker=plan, int8=False, validation=val, max_loss=100)
    report("portraits AP50 before", 100 * before.ap50, at_least=70)
    report("points lost", 100 * (before.ap50 - after.ap50), at_most=2)
    for name, now, then in zip(before.backbone._fields, after.backbone, before.backbone, strict=True):
        report(f"share of the backbone's {then:,} {name} that is left", now / then, at_most=0.5)
