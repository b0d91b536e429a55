"""Outside programs and stand-ins for the tests to talk to, all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections import deque
from contextlib import contextmanager, suppress

import av
import pytest

PASSWORD = "s3cr3t"


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=20):
    """What the condition gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


@contextmanager
def program(name, *arguments, port, through=(), **options):
    """Running, and listening on this port."""
    if not (path := shutil.which(name)):
        pytest.skip(f"{name} is not installed; scripts/install-peers gets it")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(
        [*through, path, *map(str, arguments)], start_new_session=True, **quiet, **options
    ) as process:
        try:
            until(lambda: is_listening(port), 90)
            yield process
        finally:
            os.killpg(process.pid, 9)


@contextmanager
def rtsp_server(folder):
    """Gives the start of its addresses, with the password that it asks for."""
    port, rights = free_port(), [{"action": "publish"}, {"action": "read"}]
    settings = dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [{"user": "admin", "pass": PASSWORD, "permissions": rights}],
        "paths": {"all_others": None},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    with program("mediamtx", folder / "mediamtx.yml", port=port, cwd=folder):
        yield f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}"


@contextmanager
def signalk_server(folder, is_secure=False):
    """Gives its port. It would listen everywhere, so it is handed a socket as systemd would."""
    unused = ["appstore", "nmea-tcp", "tcp", "plugins", "wasm", "mfd_webapp", "webapps"]
    settings = {"mdns": False, "interfaces": dict.fromkeys(unused, False), "pipedProviders": []}
    if is_secure:
        settings["security"] = {"strategy": "./tokensecurity"}
        device = {"clientId": "masthead", "permissions": "readwrite"}
        rules = {"secretKey": PASSWORD, "allow_readonly": True, "users": [], "devices": [device]}
        (folder / "security.json").write_text(json.dumps(rules))
    (folder / "settings.json").write_text(json.dumps(settings))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, fd = listener.getsockname()[1], listener.fileno()
        through = ["bash", "-c", f'LISTEN_FDS=1 SIGNALK_DISABLE_SERVER_UPDATES=1 exec "$0" "$@" 3<&{fd}']
        with program("signalk-server", "-c", folder, port=port, through=through, pass_fds=[fd]):
            yield port


def encode_as_a_camera(path, images, rate=10):
    """H.264 with a key frame each second, no B-frames, and 4 Mbit/s at most."""
    with av.open(path, "w") as container:
        options = {"preset": "veryfast", "bf": "0", "g": str(rate), "maxrate": "4M", "bufsize": "4M"}
        stream = container.add_stream("libx264", rate, options=options)
        for image in images:
            if not stream.codec_context.is_open:
                stream.codec_context.height, stream.codec_context.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())
    return path


class Receiver:
    """A UDP port."""

    def __init__(self):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.setblocking(False)
        self.address, self._got = f"udp://127.0.0.1:{self.socket.getsockname()[1]}", []

    @property
    def got(self):
        with suppress(BlockingIOError):
            while True:
                datagram, self.sender = self.socket.recvfrom(65536)
                self._got.append(datagram)
        return self._got

    def close(self):
        self.socket.close()


class FakeWire:
    fault = None

    def __init__(self):
        self.sent, self.heard = [], deque()
        self.send = self.sent.append

    def inbox(self):
        return self.heard
