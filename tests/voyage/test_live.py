"""Live voyages, from a real RTSP server."""

import json
import math
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest
from peers import PASSWORD, Receiver, encode_as_a_camera, rtsp_server, until
from pymavlink.dialects.v20 import common as mavlink
from pynmeagps import NMEAReader

from masthead import InputError, Live, open_voyage, read_rig
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.rig.links import Links
from masthead.simulation.stream import Publisher
from masthead.simulation.voyage import Cameras, Craft, Scene
from masthead.voyage.relay import addresses_of

CALM = Scene((Craft("trawler", 22, (20, 110)),), speed=0, roll_deg=0, pitch_deg=0, yawing_deg=0)
BOW = {"name": "bow", "hfov_deg": 60, "height_m": 4}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder, rig = tmp_path_factory.mktemp("videos"), Rig(cameras=[Camera(**BOW)])
    return [
        encode_as_a_camera(folder / f"{size[0]}.mp4", (cameras(frame / 10)[0] for frame in range(10)))
        for size in ((960, 540), (640, 480))
        if (cameras := Cameras(CALM, rig, size))
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory, videos):
    with rtsp_server(tmp_path_factory.mktemp("server")) as url, closing(Publisher(videos[0], f"{url}/bow")):
        yield url


def masthead(*arguments, **options):
    command = [sys.executable, "-m", "masthead", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def rig_file(folder, server, links=""):
    table = "".join(
        f"{key} = {json.dumps(value)}\n" for key, value in (BOW | {"source": f"{server}/bow"}).items()
    )
    (path := folder / "rig.toml").write_text(f"[links]\n{links}\n[[camera]]\n{table}")
    return path


def rings_of(autopilot):
    messages = mavlink.MAVLink(None).parse_buffer(b"".join(autopilot.got))
    return [each for each in messages if each.get_type() == "OBSTACLE_DISTANCE"]


def test_a_camera_that_stalls_or_dies_is_blind_and_comes_back_at_another_size(server, videos):
    def next_with(stern):
        return until(lambda: (step := next(watched))[0].cameras == {"bow": "ok", "stern": stern} and step)

    stern = Camera(name="stern", source=f"{server}/stern", hfov_deg=60, yaw_deg=180)
    with closing(watched := Live(Rig(cameras=[Camera(**BOW, source=f"{server}/bow"), stern])).watched()):
        next_with("blind")
        assert "404" in until(lambda: next(watched)[0].alerts)[0].message
        with closing(publisher := Publisher(videos[0], stern.source)):
            assert next_with("ok")[1][1].size == (960, 540)
            publisher.paused.set()
            assert next_with("blind")[1][1] is None
        with closing(Publisher(videos[1], stern.source)):
            assert next_with("ok")[1][1].size == (640, 480)
            until(
                lambda: {track.camera for track in next(watched)[0].tracks if track.box} == {"bow", "stern"}
            )


def test_a_reader_slower_than_the_camera_gets_the_newest_frame(server):
    with closing(watched := Live(Rig(cameras=[Camera(**BOW, source=f"{server}/bow")])).watched()):
        numbers = []
        while len(numbers) < 4:
            if (shot := next(watched)[1][0]) and shot.index not in numbers:
                numbers.append(shot.index)
                time.sleep(0.45)
    assert numbers[-1] - numbers[0] > 6


def test_a_rig_feeds_its_links_stops_cleanly_and_keeps_its_password(server, tmp_path):
    with closing(Receiver()) as plotter, closing(Receiver()) as autopilot:
        rig = rig_file(
            tmp_path, server, f'plotter = "{plotter.address}"\nautopilot = "{autopilot.address}"\nmcap = true'
        )
        with masthead("run", rig, "--out", tmp_path / "voyage", "--json", pipesize=4096) as run:
            until(lambda: len(plotter.got) > 2 or run.poll() is not None, 60)
            # A busy machine may blind the camera, and the water is then unknown until the next look.
            until(lambda: 65_001 in rings_of(autopilot)[-1].distances)
            run.send_signal(signal.SIGTERM)
            printed = "".join(run.communicate(timeout=30))
        assert run.returncode == 0, printed
        first, *_, last = (NMEAReader.parse(each).payload for each in plotter.got)
        rings = rings_of(autopilot)
    assert (first[3], first[11], last[11]) == ("R", "T", "L")
    assert float(first[2]) == pytest.approx(math.degrees(math.atan2(20, 110)), abs=1)
    assert (
        6000 < rings[-1].distances[2] < 11_500
        and rings[-1].distances[-3] == 65_001
        and rings[-1].distances[36] == 65_535
    )
    with open_voyage(tmp_path / "voyage") as voyage:
        assert voyage.facts["finished"] and len(voyage.tracks()) == 1
    assert PASSWORD not in printed
    assert not any(PASSWORD.encode() in path.read_bytes() for path in (tmp_path / "voyage").iterdir())


@pytest.mark.parametrize("command", ["run", "check", "detect"])
def test_a_wrong_password_is_in_no_message(server, tmp_path, command):
    url = server.replace(PASSWORD, f"{PASSWORD}x")
    with masthead(command, f"{url}/bow", "--out", tmp_path / "out") as run:
        printed = "".join(run.communicate(timeout=60))
    assert run.returncode == 1 and PASSWORD not in printed and ("401" in printed or command == "detect")


def test_check_tells_each_part_and_draws_the_horizon(server, tmp_path):
    with closing(Receiver()) as plotter:
        rig = rig_file(tmp_path, server, f'nav = "/dev/no-such-port"\nplotter = "{plotter.address}"')
        with masthead("check", rig, "--json", "--seconds", 1, "--out", tmp_path) as run:
            camera, nav, link = map(json.loads, run.communicate(timeout=60)[0].splitlines())
        assert not plotter.got
    assert (run.returncode, camera["ok"], nav["ok"], link["ok"]) == (1, True, False, True)
    assert "960x540" in camera["message"] and "horizon is 0." in camera["message"]
    assert (tmp_path / "camera-1.png").exists()


@pytest.mark.parametrize(
    "start",
    ["admin:", "rtsp//admin:", "rtsp:/admin:", " rtsp://admin:", "rtsp://admin:a#", "rtsp://admin:1/"],
)
def test_a_mistyped_address_is_refused_without_its_password(tmp_path, start):
    with pytest.raises(InputError, match="an address such as") as refusal:
        Live(read_rig(rig_file(tmp_path, f"{start}{PASSWORD}@127.0.0.1:9")))
    assert PASSWORD not in str(refusal.value)


@pytest.mark.parametrize(
    ("nav", "autopilot", "shared"),
    [
        ("/dev/x", "/dev/x:921600", "/dev/x:921600"),
        ("/dev/x", "/dev/x", "/dev/x:57600"),
        ("udp://127.0.0.1:9", "udp://127.0.0.1:9", "udp-listen://127.0.0.1:9"),
    ],
)
def test_instruments_and_the_autopilot_share_a_port(nav, autopilot, shared):
    assert set(map(str, addresses_of(Links(nav=nav, autopilot=autopilot), None).values())) == {shared}
