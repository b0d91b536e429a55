from pathlib import Path

import numpy as np
from PIL import Image

from masthead.scene import Dataset, LabelledPicture
from masthead.training.water import afloat_classes


def test_boats_float_and_people_who_also_stand_ashore_do_not(tmp_path):
    Image.fromarray(np.repeat(np.uint8([0, 255]), 5000).reshape(100, 100)).save(tmp_path / "water.png")
    boxes = np.float32([[10, 40, 40, 60], [60, 70, 64, 75], [60, 5, 64, 20]])
    picture = LabelledPicture(
        Path("a.jpg"), 100, 100, boxes, np.array([0, 1, 1]), np.zeros(3, bool), water=tmp_path / "water.png"
    )
    assert afloat_classes(Dataset("beach", ("boat", "person", "unseen"), (picture,))) == ("boat",)
