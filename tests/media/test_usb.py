"""A USB camera, through `masthead run` and OpenCV's V4L2 code. Only the kernel's part is a stand-in."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import closing, suppress
from pathlib import Path

import cv2
import pytest

from masthead import open_voyage
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.voyage import Cameras, Craft, Scene

CALM = Scene((Craft("trawler", 22, (20, 110)),), speed=0, roll_deg=0, pitch_deg=0, yawing_deg=0)


class Webcam:
    """Plugged in until it is closed. Its one mode is `fourcc` at the picture's size."""

    def __init__(self, path, image, fourcc):
        self.mode, self.asked = struct.pack("II4s", *image.shape[1::-1], fourcc), []
        self.frame = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_YUYV).tobytes()
        if fourcc == b"MJPG":  # with stray bytes before its end, as many cameras send
            self.frame = cv2.imencode(".jpg", image[..., ::-1])[1].tobytes()[:-2] + bytes(16) + b"\xff\xd9"
        self.spoilt, self.is_hung, self.opened, self._closed = deque(), False, 0, threading.Event()
        path.unlink(missing_ok=True)
        self._port = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._port.bind(str(path))
        self._port.listen()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        while not self._closed.is_set():
            with suppress(OSError), self._port.accept()[0] as driver:
                self.opened, self.is_hung = self.opened + 1, False
                while len(request := driver.recv(12)) == 12:
                    self.asked.append(struct.unpack("II4s", request))
                    driver.send(self.mode)
                while not self._closed.wait(1 / 15) and not (self.is_hung and not driver.recv(1)):
                    driver.send(b"." + (self.spoilt.popleft() if self.spoilt else self.frame))

    def close(self):
        self._closed.set()
        self._port.close()


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="it needs Linux and cc")
def test_a_usb_camera_outlasts_spoilt_frames_a_hang_and_unplugging(tmp_path):
    def picture(*size):
        return Cameras(CALM, Rig(cameras=[Camera(name="bow", hfov_deg=60, height_m=4)]), size)(0)[0]

    def seconds_until(condition):
        began = time.monotonic()
        assert any(condition(json.loads(line)) for line in run.stdout), run.stderr.read()
        return time.monotonic() - began

    def sees(record):
        return any(t["box"] and abs(t["relative_bearing_deg"] - 10.3) < 1 for t in record["tracks"])

    def is_blind(record):
        return record["health"] == "blind"

    driver, port, small = tmp_path / "webcam.so", tmp_path / "usb", picture(400, 224)
    subprocess.run(["cc", "-shared", "-fPIC", "-o", driver, Path(__file__).with_name("webcam.c")], check=True)
    arguments = f"run 63 --hfov 60 --height 4 --fast --json --seconds 30 --out {tmp_path}/voyage".split()
    with (
        closing(webcam := Webcam(port, picture(960, 540), b"MJPG")),
        subprocess.Popen(
            [sys.executable, "-m", "masthead", *arguments],
            env=os.environ | {"LD_PRELOAD": str(driver), "WEBCAM": str(port)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as run,
    ):
        seconds_until(sees)
        assert webcam.asked[-1] == (1280, 720, b"MJPG")
        webcam.spoilt += [b"", webcam.frame, b"no picture", webcam.frame[:300], *[webcam.frame] * 3]
        seconds_until(lambda _: not webcam.spoilt)
        assert webcam.opened == 1
        webcam.is_hung = True  # until it is opened again
        assert seconds_until(is_blind) < 2 and seconds_until(sees) < 5
        webcam.close()
        assert seconds_until(is_blind) < 1
        with closing(Webcam(port, small, b"YUYV")):
            assert seconds_until(sees) < 5
            run.terminate()
            complaints = run.communicate(timeout=30)[1]
    assert run.returncode == 0 and "JPEG" not in complaints
    with open_voyage(tmp_path / "voyage") as voyage:
        assert voyage.facts["finished"]
