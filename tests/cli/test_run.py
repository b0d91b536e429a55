import json
import os
import shutil
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
from samples import SHARED, needs_shared, write_video

from masthead import InputError, open_voyage, read_frames, read_rig
from masthead.media.encoding import video_writer
from masthead.media.video import pixel_aspect
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.voyage import Craft, Scene, write_voyage


@pytest.fixture(scope="module")
def boat(tmp_path_factory):
    rig = Rig(
        cameras=[
            Camera(name=name, hfov_deg=60, height_m=4, yaw_deg=yaw)
            for name, yaw in (("'bow\"", 0), ("side", 55))
        ]
    )
    return write_voyage(
        Scene((Craft("launch", 12, (10, 100)),), course_deg=10),
        rig,
        tmp_path_factory.mktemp("boat"),
        2,
        size=(640, 360),
    )


def test_a_rig_with_its_log_gives_records_mot_text_and_a_log_that_is_never_overwritten(
    masthead, tmp_path, boat
):
    result = masthead(
        "run", boat, "--nav", boat.with_name("nav.log"), "--out", "v ?#", "--json", "--annotate"
    )
    records = [json.loads(line) for line in result.stdout.splitlines()]
    (track,), folder = records[-1]["tracks"], tmp_path / "v ?#"
    assert result.returncode == 0 and len(records) == 20 and records[1]["time"] == "2027-01-04T12:00:00.100Z"
    assert track["bearing_deg"] == pytest.approx(5.5, abs=0.6) and track["lat"] == pytest.approx(
        53.1009, abs=2e-4
    )
    frame, number, x, y, width, height = np.loadtxt(folder / "camera-1.mot.txt", delimiter=",")[-1, :6]
    assert (frame, number) == (20, 1) and [x - 1, y - 1, x - 1 + width, y - 1 + height] == pytest.approx(
        track["box"], abs=0.02
    )
    with open_voyage(folder) as voyage:
        (logged,) = voyage.tracks()
        assert voyage.facts["finished"] and all(
            logged[key] == value for key, value in track.items() if key != "id"
        )
        assert voyage.pictures(1)[0]["jpeg"][:2] == b"\xff\xd8" and (folder / "camera-2.tracked.mp4").exists()
    before = (folder / "voyage.sqlite").read_bytes()
    (folder / "camera-1.mot.txt").unlink()
    (folder / "camera-2.mot.txt").unlink()
    assert (
        "earlier voyage" in masthead("run", boat, "--out", folder).stderr
        and (folder / "voyage.sqlite").read_bytes() == before
    )


def test_squeezed_pixels_give_the_same_range_and_are_played_as_wide(masthead, tmp_path, boat):
    rig = read_rig(boat)
    with video_writer(tmp_path / "squeezed.mp4", 480, 360, fine=True, pixel_aspect=4 / 3) as write:
        for frame in read_frames(rig.cameras[0].source):
            write(frame.image, frame.time)
    ranges = []
    for name, video in (("square", rig.cameras[0].source), ("squeezed", "squeezed.mp4")):
        result = masthead(
            "run", video, "--hfov", "60", "--height", "4", "--out", name, "--json", "--annotate"
        )
        ranges.append(json.loads(result.stdout.splitlines()[-1])["tracks"][0]["range_m"])
    assert ranges[1] == pytest.approx(ranges[0], rel=0.08)
    masthead("detect", "squeezed.mp4", "--fast", "--out", ".")
    masthead("dehaze", "squeezed.mp4", "--out", "clear.mp4")
    for copy in ("squeezed/camera-1.tracked.mp4", "squeezed.detected.mp4", "clear.mp4"):
        assert pixel_aspect(tmp_path / copy) == 4 / 3


def test_a_damaged_video_of_any_name_is_no_whole_record(masthead, tmp_path, boat):
    images = [frame.image for frame in read_frames(read_rig(boat).cameras[0].source)]
    video = write_video(tmp_path / "a.mkv", images, codec="mjpeg", pixels="yuvj420p")
    os.truncate(video := video.rename(tmp_path / os.fsdecode(b"caf\xe9.mkv")), 2 * video.stat().st_size // 3)
    result = masthead("run", video, "--fast", "--out", "v")
    assert result.returncode == 1 and "cut short" in result.stderr and "Traceback" not in result.stderr
    assert json.loads(masthead("report", "v", "--json").stdout)["whole"] is False


def test_a_video_that_took_a_voyages_name_is_not_shown_as_its_own(masthead, tmp_path, boat):
    bow, side = (camera.source for camera in read_rig(boat).cameras)
    shutil.copy(bow, tmp_path / "0001.mp4")
    masthead("run", "0001.mp4", "--fast", "--out", "monday")
    with open_voyage(tmp_path / "monday") as voyage:
        assert voyage.frame_at("0001", 1).shape == (360, 640, 3)
        shutil.copy(side, tmp_path / "0001.mp4")
        with pytest.raises(InputError, match="no longer the video of this voyage"):
            voyage.frame_at("0001", 1)


def test_a_bare_video_knows_only_boxes_and_a_log_of_another_day_is_refused(masthead, tmp_path, boat):
    video = boat.with_name("camera-1.mp4")
    (track,) = json.loads(
        masthead("run", video, "--height", "4", "--out", "v", "--json").stdout.splitlines()[-1]
    )["tracks"]
    assert track["box"] and {
        track[key] for key in ("relative_bearing_deg", "bearing_deg", "range_m", "lat", "has_ais")
    } == {None}
    result = masthead(
        "run", video, "--nav", boat.with_name("nav.log"), "--start", "2027-01-04T12:00+08:00", "--out", "w"
    )
    assert result.returncode == 1 and "time zone" in result.stderr and not (tmp_path / "w").exists()


def test_a_killed_voyage_keeps_what_it_had_and_a_newer_one_is_refused(tmp_path, clip):
    command = [sys.executable, "-m", "masthead", "run", clip, "--out", tmp_path, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if json.loads(line)["frame"] > 30)
        process.kill()
    with open_voyage(tmp_path) as voyage:
        assert voyage.tracks() and voyage.query("SELECT max(seconds) AS s FROM moments")[0]["s"] >= 0.2
        assert not voyage.facts["finished"] and voyage.query("PRAGMA integrity_check") == [
            {"integrity_check": "ok"}
        ]
    (newer := sqlite3.connect(tmp_path / "voyage.sqlite")).execute("PRAGMA user_version = 99")
    newer.close()
    with pytest.raises(InputError, match="newer masthead"):
        open_voyage(tmp_path)


@needs_shared
def test_calibrating_a_real_shore_camera(masthead, tmp_path):
    folder, options = (
        SHARED / "ais-camera",
        ["--hfov", "22.1", "--height", "37.2", "--position", "24.29,120.51722"],
    )
    result = masthead(
        "calibrate",
        folder / "12.webp",
        *options,
        "--sightings",
        folder / "sightings.csv",
        "--out",
        "port.toml",
        "--json",
    )
    assert {5, 6, 7} < set(json.loads(result.stdout)["outliers"]) and (
        tmp_path / "port-camera-1.png"
    ).exists()
    assert read_rig(tmp_path / "port.toml").cameras[0].yaw_deg == pytest.approx(275.7, abs=0.2)
