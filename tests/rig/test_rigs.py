import numpy as np
import pytest
from samples import marked_picture, write_video

from masthead import InputError, Rig, read_rig
from masthead.geometry.camera import Lens, View, rig_from_camera
from masthead.rig.camera import Camera
from masthead.rig.moments import files_of, read_moments

BOW = '[[camera]]\nname = "bow"\nsource = "bow.mp4"\nhfov_deg = 60\n'
VERSION_1 = """version = 1
[[camera]]
name = "船首"
source = "video/bow.mp4"
height_m = 2.5
yaw_deg = -10
pitch_deg = 2
roll_deg = 1
mask = [[[0, 600], [1280, 600], [640, 720]]]
distortion = [-0.2, 0.05, 0, 0]
intrinsics = { width = 1280, height = 720, fx = 900, fy = 900, cx = 639.5, cy = 359.5 }
"""


def rig_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "rig.toml").write_text(text, encoding, newline="\r\n")
    return read_rig(tmp_path / "rig.toml")


def test_version_1_opens_whole_and_survives_saving_elsewhere(tmp_path):
    rig = rig_of(tmp_path, VERSION_1, "utf-8-sig")
    (camera,) = rig.cameras
    assert files_of(rig) == [tmp_path / "video/bow.mp4"] and (camera.name, camera.height_m) == ("船首", 2.5)
    assert camera.view(640, 360).lens == Lens(640, 360, (450, 450), (320, 180), (-0.2, 0.05, 0, 0, 0))
    rig.save(tmp_path / "video/copy.toml")
    assert read_rig(tmp_path / "video/copy.toml") == rig
    assert 'source = "bow.mp4"' in (tmp_path / "video/copy.toml").read_text()
    with pytest.raises(InputError, match="another shape"):
        camera.view(640, 480)


@pytest.mark.parametrize("name", ['a"\n[intrinsics]\nb', "7", "it's \\ é"])
def test_any_name_stays_text(tmp_path, name):
    view = View(Lens.spanning(1, 64, 48, k1=-0.1), rig_from_camera(1, 0, 0))
    rig = Rig(cameras=[Camera.of(view, name, str(tmp_path / name))])
    rig.save(tmp_path / "rig.toml")
    assert read_rig(tmp_path / "rig.toml") == rig
    np.testing.assert_allclose(rig.cameras[0].view(64, 48).span, view.span, atol=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOW + "yaw = 90", "yaw: no such key"),
        (BOW + "pitch_deg = nan", "pitch_deg"),
        (BOW.replace("60", "190"), "hfov_deg.*170"),
        (BOW.replace("hfov_deg = 60", ""), "either hfov_deg or intrinsics"),
        (BOW + "mask = [[0, 0], [9, 0], [0, 9]]", "list of polygons"),
        (BOW + "mask = [[[0, 0], [1, 0], [0, 0.5]]]", "in pixels"),
        (VERSION_1.replace("900", "2.8"), "in pixels"),
        ("".join(BOW.replace("bow", name) for name in "abc"), "no camera has a yaw_deg"),
        (BOW + BOW, "2 cameras are called 'bow'"),
        ("version = 2\nnew = 1\n" + BOW, "newer masthead"),
        (BOW.replace("bow.mp4", r"C:\Users\bow.mp4"), "single quotes"),
        ("", "camera: it is missing"),
    ],
)
def test_a_mistake_names_the_key_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        rig_of(tmp_path, text)


def test_a_streams_password_is_in_no_message(tmp_path):
    with pytest.raises(InputError, match="camera bow") as refusal:
        files_of(rig_of(tmp_path, BOW.replace("bow.mp4", "rtsp://user:secret@camera.invalid/1")))
    assert "secret" not in str(refusal.value)


def test_frames_are_paired_by_time_and_a_camera_that_stops_is_named(tmp_path):
    slow = write_video(tmp_path / "slow.mp4", [marked_picture()] * 30, list(range(0, 3000, 100)))
    fast = write_video(tmp_path / "fast.mp4", [marked_picture()] * 75)
    short = write_video(tmp_path / "short.mp4", [marked_picture()] * 20)
    times = [[frame.time for frame in frames] for frames in read_moments([slow, fast])]
    assert len(times) == 30 and abs(np.diff(times)).max() < 0.021
    for paths in ([fast, short], [short, fast]):
        with pytest.raises(InputError, match=r"short\.mp4: its frames stop at 0\.8 s"):
            list(read_moments(paths))
