"""Four live 720p cameras through mediamtx, with instruments in, and a plotter and an autopilot listening.

    python benchmarks/live.py [--minutes N] [--rate FPS] [--cameras N] [--fast]

The server and the four senders run on the same cores. It needs mediamtx: see scripts/install-peers.
"""

import argparse
import multiprocessing
import socket
import sys
import tempfile
import time
from array import array
from contextlib import ExitStack, closing
from itertools import cycle
from multiprocessing.connection import Connection
from pathlib import Path

import cv2
import numpy as np
import psutil
from common import DATA, ROOT, WORK, report

import masthead
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.rig.links import Links
from masthead.simulation.stream import Publisher
from masthead.simulation.voyage import Scene, nmea_lines
from masthead.voyage.folder import log_voyage

sys.path.append(str(ROOT / "tests"))
from peers import Receiver, encode_as_a_camera, free_port, rtsp_server

CLIPS = ("sea", "lake", "river", "distant-boat")


def video_of(name: str, rate: int) -> Path:
    """Its first seconds, forwards and then backwards, so that it repeats without a cut."""
    if not (path := WORK / f"live-{name}-{rate}.mp4").exists():
        images = []
        for frame in masthead.read_frames(DATA / "video" / f"{name}.mp4"):
            while len(images) < 5 * rate and len(images) / rate <= frame.time:
                images.append(cv2.resize(frame.image, (1280, 720), interpolation=cv2.INTER_AREA))
            if len(images) == 5 * rate:
                break
        WORK.mkdir(parents=True, exist_ok=True)
        encode_as_a_camera(path, images + images[::-1], rate)
    return path


def send(server: str, clips: tuple[str, ...], rate: int, nav_port: int, orders: Connection) -> None:
    """The cameras and the instruments. The first camera obeys "stall", "die" and "return"."""
    videos, senders = [video_of(name, rate) for name in clips], []
    for name, video in zip(clips, videos, strict=True):
        senders.append(Publisher(video, f"{server}/{name}"))
        time.sleep(np.random.default_rng(len(name)).random() / rate)
    orders.send("ready")
    lines, nav = (
        cycle(nmea_lines(Scene(roll_deg=0.5, pitch_deg=0.3), 60, 0)),
        socket.socket(type=socket.SOCK_DGRAM),
    )
    while True:
        nav.sendto(next(lines).encode(), ("127.0.0.1", nav_port))
        match orders.recv() if orders.poll(1 / 6) else None:
            case "stall":
                senders[0].paused.set()
            case "die":
                senders[0].close()
            case "return":
                senders[0].close()
                senders[0] = Publisher(videos[0], f"{server}/{CLIPS[0]}")


def main(minutes: float, rate: int, cameras: int, fast: bool) -> None:
    clips = CLIPS[:cameras]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server, nav_port = stack.enter_context(rtsp_server(folder)), free_port(socket.SOCK_DGRAM)
        (orders, theirs), spawn = multiprocessing.Pipe(), multiprocessing.get_context("spawn")
        (sender := spawn.Process(target=send, args=(server, clips, rate, nav_port, theirs))).start()
        stack.callback(sender.kill)
        orders.recv()
        plotter, autopilot = (stack.enter_context(closing(Receiver())).address for _ in range(2))
        mounts = [
            Camera(name=name, source=f"{server}/{name}", hfov_deg=85, height_m=2.5, yaw_deg=90 * number)
            for number, name in enumerate(clips)
        ]
        links = Links(nav=f"udp://127.0.0.1:{nav_port}", plotter=plotter, autopilot=autopilot)
        live = masthead.Live(Rig(cameras=mounts), links, detector=masthead.Detector(fast=fast))
        times, ages, looks = array("f"), array("f"), array("f")  # lists would look like a leak
        sixths, frames = [], 0  # after each sixth of the time: MB, CPU seconds and frames
        moments = stack.enter_context(closing(log_voyage(live, folder / "voyage")))
        for moment in moments:
            done, seconds = [live.frames_done[n] for n in range(len(clips))], moment.seconds
            if sum(done) > frames:
                frames = sum(done)
                times.append(seconds)
                ages.append(moment.age)
            if any(live.watch.found_by(name) is not None for name in clips):
                looks.append(moment.age)
            if seconds > 10 * minutes * (1 + len(sixths)):
                sixths.append((psutil.Process().memory_info().rss / 1e6, time.process_time(), frames))
                if len(sixths) == 6:
                    break
        report(f"frames a second of the slowest camera, sent at {rate}", min(done) / seconds, at_least=10)
        times, ages = np.array(times), np.array(ages)
        report("from a frame's arrival to its messages, median, ms", 1e3 * np.median(ages))
        report("  95th percentile", 1e3 * np.percentile(ages, 95), at_most=100)
        for name, half in (("first", times < seconds / 2), ("second", times >= seconds / 2)):
            report(f"  in the {name} half", 1e3 * np.percentile(ages[half], 95))
        report("looks by the detector, a second and camera", len(looks) / len(clips) / seconds)
        report("  from the frame's arrival to what it found, 95th, ms", 1e3 * np.percentile(looks, 95))
        report("the longest without a message, ms", 1e3 * np.diff(times + ages).max(), at_most=500)
        memory, cpu_seconds, frames = np.transpose(sixths)
        print("MB after each sixth of the time:", memory.round())
        print("ms of CPU a frame, from the second:", (1e3 * np.diff(cpu_seconds) / np.diff(frames)).round(1))

        def seconds_until(order: str, health: str) -> float:
            orders.send(order)
            began = time.monotonic()
            next(moment for moment in moments if moment.cameras[CLIPS[0]] == health)
            taken = time.monotonic() - began
            next(moment for moment in moments if time.monotonic() - began > 5)
            return taken

        for order in ("stall", "die"):
            report(f"a camera made to {order} is blind after, s", seconds_until(order, "blind"), at_most=1)
            report("  and back after its return, s", seconds_until("return", "ok"), at_most=5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--rate", type=int, default=15)
    parser.add_argument("--cameras", type=int, choices=range(1, 5), default=4)
    parser.add_argument("--fast", action="store_true")
    main(**vars(parser.parse_args()))
