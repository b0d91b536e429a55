from peers import encode_as_a_camera

from masthead.calibration.checkup import check_rig
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.rig.links import Links
from masthead.simulation.voyage import Cameras, Scene


def test_a_recording_is_checked_as_a_live_camera_is(tmp_path):
    bow = Camera(name="bow", source=str(tmp_path / "bow.mp4"), hfov_deg=60, height_m=4)
    lost = Camera(name="stern", source=str(tmp_path / "{0}.mp4"), hfov_deg=60)
    encode_as_a_camera(bow.source, Cameras(Scene(roll_deg=0, pitch_deg=0), Rig(cameras=[bow]), (640, 360))(0))
    found, missing = check_rig(Rig(cameras=[bow, lost]), Links(), tmp_path)
    assert found.is_ok and found.words.startswith("a recording of 640x360, clear; the horizon is 0.")
    assert found.picture == str(tmp_path / "camera-1.png")
    assert missing == ("camera stern", False, f"{lost.source}: no such file", None)
