"""By how much an open console slows a lookout that has more to do than it can: four live 720p cameras.

    python benchmarks/console.py [--pairs N] [--seconds S] [--browser]

One lookout runs throughout, while a viewer of its panorama comes and goes: closed, open, open, closed, and
so on. The viewer asks as the page does, and draws nothing, like a browser on another machine. With
--browser it is Chromium, on the same cores. It needs mediamtx: see scripts/install-peers.
"""

import argparse
import json
import multiprocessing
import socket
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import numpy as np
import psutil
from common import ROOT, report
from live import CLIPS, send

from masthead.console.app import console
from masthead.console.archive import Archive
from masthead.console.guard import Access
from masthead.console.jobs import Jobs
from masthead.console.lookout import Lookout
from masthead.console.server import listen, serving
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.rig.links import Links
from masthead.scene.voyage import Moment
from masthead.voyage.folder import log_voyage
from masthead.voyage.live import Live

sys.path.append(str(ROOT / "tests"))
from browser import chromium, page_at
from peers import free_port, rtsp_server, until

RATE, SETTLING = 15, 2.0  # frames a second; seconds after each change that are not counted
CLOSED, OPEN, OVER = range(3)


def ask(port: int, state: Synchronized, pictures: Synchronized) -> None:
    while until(lambda: state.value, 600) == OPEN:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            had = 0
            while state.value == OPEN:
                connection.request("GET", f"/api/live?view=-1&had={had}")
                if picture := json.load(connection.getresponse()).get("picture"):
                    had, pictures.value = picture["stamp"], pictures.value + 1


def browse(port: int, state: Synchronized, _: Synchronized) -> None:
    with chromium() as browser, page_at(browser, "about:blank") as page:
        while until(lambda: state.value, 600) == OPEN:
            page.goto(f"http://127.0.0.1:{port}/")
            until(lambda: state.value != OPEN, 600)
            page.goto("about:blank")


def others_seconds() -> float:
    """Of CPU time, by all but this program and its children."""
    own, whole = psutil.Process(), psutil.cpu_times()
    ours = sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))
    return whole.user + whole.nice + whole.system - ours


def main(pairs: int, seconds: float, browser: bool) -> None:
    spawn, rows = multiprocessing.get_context("spawn"), []
    state, pictures = spawn.Value("i", CLOSED), spawn.Value("i", 0)

    def passed(moments: Iterable[Moment], span: float) -> Iterator[Moment]:
        end = time.monotonic() + span
        for moment in moments:
            yield moment
            if time.monotonic() > end:
                return

    def measured(moments: Iterable[Moment]) -> Iterator[Moment]:
        yield from passed(moments, 10)
        for number in range(2 * pairs):
            state.value = (CLOSED, OPEN, OPEN, CLOSED)[number % 4]
            yield from passed(moments, SETTLING)
            began, ages, looks = (time.monotonic(), live.frames_done.copy(), pictures.value), [], 0
            others = others_seconds()
            for moment in passed(moments, seconds):
                ages.append(moment.age)
                looks += any(live.watch.found_by(name) is not None for name in CLIPS)
                yield moment
            frames = sum(live.frames_done[n] - began[1][n] for n in range(len(CLIPS)))
            counts = np.array([frames, looks, pictures.value - began[2], others_seconds() - others])
            rows.append((state.value, *counts / (time.monotonic() - began[0]), np.percentile(ages, 95)))

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server, nav_port = stack.enter_context(rtsp_server(folder)), free_port(socket.SOCK_DGRAM)
        orders, theirs = multiprocessing.Pipe()
        (sender := spawn.Process(target=send, args=(server, CLIPS, RATE, nav_port, theirs))).start()
        stack.callback(sender.kill)
        orders.recv()
        cameras = [
            Camera(name=name, source=f"{server}/{name}", hfov_deg=95, height_m=2.5, yaw_deg=90 * number)
            for number, name in enumerate(CLIPS)
        ]
        lookout = Lookout(live := Live(Rig(cameras=cameras), Links(nav=f"udp://127.0.0.1:{nav_port}")))
        listener = stack.enter_context(listen("127.0.0.1", 0))
        stack.enter_context(serving(console(Archive(folder), Jobs(folder), lookout, Access()), listener))
        arguments = listener.getsockname()[1], state, pictures
        (viewer := spawn.Process(target=browse if browser else ask, args=arguments)).start()
        stack.callback(viewer.join)
        stack.callback(setattr, state, "value", OVER)
        assert not lookout.keep(measured(stack.enter_context(closing(log_voyage(live, folder / "voyage")))))

    closed, opened = (np.array([row[1:] for row in rows if row[0] == each]) for each in (CLOSED, OPEN))
    for column, what in enumerate(("frames tracked", "looks by the detector")):
        slower = 100 * (closed[:, column] - opened[:, column]) / closed[:, column].mean()
        report(f"{what}, a second, with the console closed", closed[:, column].mean())
        report("  fewer with it open, %", slower.mean(), at_most=15)
        report("  its standard error", slower.std(ddof=1) / pairs**0.5)
    for name, each in (("closed", closed), ("open", opened)):
        report(f"from a frame's arrival to its result, 95th, {name}, ms", 1e3 * each[:, 4].mean())
    if not browser:
        report("pictures a second", opened[:, 2].mean())
    report("cores that other programs took meanwhile", np.r_[closed, opened][:, 3].mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--browser", action="store_true")
    main(**vars(parser.parse_args()))
