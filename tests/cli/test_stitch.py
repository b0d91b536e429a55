import json

import pytest
from PIL import Image
from samples import ring_pictures, sea_sphere, write_video

from masthead import read_frames, read_picture


@pytest.fixture(scope="module")
def images():
    return ring_pictures(sea_sphere())[1]


def test_videos_give_a_rig_that_stitches_again_and_detects_all_round(masthead, tmp_path, images):
    (tmp_path / "trip").mkdir()
    for number, image in enumerate(images):
        write_video(tmp_path / f"trip/{number}.mkv", [image] * 3, codec="ffv1")
    result = masthead(
        "stitch", "trip", "--hfov", "80", "--out", "a.mp4", "--save-rig", "rigs/boat.toml", "--json"
    )
    record = json.loads(result.stdout)
    assert result.returncode == 0 and record["closed"] and len(record["cameras"]) == 6
    assert {"source": "trip/0.mkv", "yaw_deg": 0}.items() <= record["cameras"][0].items()

    assert masthead("stitch", "rigs/boat.toml", "--out", "b.mp4").returncode == 0
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()
    found = [
        json.loads(line)
        for line in masthead("detect", "rigs/boat.toml", "--json", "--out", "o").stdout.splitlines()
    ]
    assert [(each["frame"], each["width"]) for each in found] == [(n, record["width"]) for n in range(3)]
    assert [f.image.shape[1] for f in read_frames(tmp_path / "o/boat.detected.mp4")] == [record["width"]] * 3


def test_a_bad_file_is_named_the_rest_are_joined_and_nothing_is_replaced(masthead, tmp_path, images):
    for name, image in zip("ab", images, strict=False):
        Image.fromarray(image).save(tmp_path / f"{name}.png")
    (tmp_path / "bad.jpg").write_text("no picture")
    result = masthead("stitch", ".", "--hfov", "80", "--out", "wide.png")
    assert result.returncode == 1 and "bad.jpg" in result.stderr and "b.png" in result.stdout
    assert read_picture(tmp_path / "wide.png").shape[1] > 600
    assert "exists" in masthead("stitch", "a.png", "b.png", "--out", "wide.png").stderr
    assert "original" in masthead("stitch", "a.png", "b.png", "--out", "a.png", "--replace").stderr
    assert "from 2 to" in masthead("stitch", "a.png", "--out", "one.png").stderr


def test_a_blind_camera_is_never_an_empty_sea_nor_saved_away(masthead, tmp_path, images):
    for name, image in zip("abc", [0 * images[0], *images[1:3]], strict=True):
        Image.fromarray(image).save(tmp_path / f"{name}.png")
    result = masthead("stitch", ".", "--hfov", "80", "--out", "wide.png", "--save-rig", "rig.toml")
    assert result.returncode == 1 and "a.png: it shows too little" in result.stderr
    assert not (tmp_path / "rig.toml").exists()
    cameras = (f'[[camera]]\nname = "{name}"\nsource = "{name}.png"\nhfov_deg = 80\n' for name in "ab")
    (tmp_path / "rig.toml").write_text("".join(cameras))
    result = masthead("detect", "rig.toml", "--json")
    assert (
        result.returncode == 1
        and json.loads(result.stdout)["blind"] == ["a"]
        and "a is blind" in result.stderr
    )
