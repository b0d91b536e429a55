"""Trying each camera, instrument and link of a rig, without sending a target."""

import math
import time
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from masthead.calibration.cameras import rotation_of, with_horizon
from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.geometry.camera import View
from masthead.links.mavlink import Component
from masthead.media.pictures import write_picture
from masthead.media.video import read_shots
from masthead.navigation.mavlink import dialect
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.rig.links import Links
from masthead.rig.moments import files_of
from masthead.scene import Shot
from masthead.scene.voyage import Health, Pose
from masthead.tracking.eye import USUAL_HEIGHT
from masthead.tracking.flow import small_grey
from masthead.tracking.skyline import see_level
from masthead.voyage.health import Vitals
from masthead.voyage.live import Live
from masthead.voyage.watch import pose_of
from masthead.wires.wire import Wire

_TOPICS = {
    "places": "position",
    "headings": "heading",
    "pitches": "pitch",
    "rolls": "roll",
    "ais": "AIS",
    "radar": "radar",
}
_LOOKS = {"ok": "clear", "frozen": "frozen", "covered": "without any detail", "blind": "black"}
_MOST_ASKEW = 3.0  # degrees


class Finding(NamedTuple):
    part: str
    is_ok: bool
    words: str
    picture: str | None = None


class _Sample(NamedTuple):
    words: str  # what the camera gave, with {}x{} for its size; or else why it gave nothing
    shot: Shot | None = None
    health: Health = "blind"
    pose: Pose = Pose()


def check_rig(rig: Rig, links: Links, folder: Path, seconds: float = 4) -> list[Finding]:
    """Each camera's picture goes into the folder, with the horizon as the rig file predicts it."""
    detector = Detector(fast=True, kinds=False)
    if rig.is_live:
        samples, of_wires = _listen(Live(rig, links, detector=detector), seconds)
    else:
        samples, of_wires = [_sample_of(file, rig) for file in files_of(rig)], []
    return [
        _of_camera(camera, sample, detector, folder / f"camera-{number}.png")
        for number, (camera, sample) in enumerate(zip_longest(rig.cameras, samples), 1)
    ] + of_wires


def _listen(live: Live, seconds: float) -> tuple[list[_Sample], list[Finding]]:
    """A sample of each camera and last of the pod, and what was found of the wires."""
    peers = {
        role: Component(wire, dialect().MAV_COMP_ID_ONBOARD_COMPUTER)
        for role, wire in live.relay.wires.items()
        if role in ("autopilot", "gimbal")
    }
    live.relay.links.clear()
    with live.connected():
        firsts, vitals = [camera.newest for camera in live.cameras], [Vitals() for _ in live.cameras]
        ends_at = time.monotonic() + seconds
        while (now := time.monotonic()) < ends_at:
            shots = [camera.newest for camera in live.cameras]
            firsts = [first or shot for first, shot in zip(firsts, shots, strict=True)]
            healths = [
                each(small_grey(shot)[0] if shot else None, now)
                for each, shot in zip(vitals, shots, strict=True)
            ]
            live.instruments.catch_up(live.epoch + now)
            for peer in peers.values():
                peer.beat(now)
            if live.relay.signalk:
                live.relay.signalk.close()  # which says only that no lookout is kept
            time.sleep(0.1)
        samples = []
        for camera, first, shot, health in zip(live.cameras, firsts, shots, healths, strict=True):
            if first and shot:
                rate = (shot.index - first.index) / max(shot.time - first.time, 1e-3)
                pose = pose_of(live.rig, live.instruments.logbook, live.epoch, shot.time - live.delay)
                samples.append(_Sample(f"{{}}x{{}} at {rate:.0f} frames a second", shot, health, pose))
            else:
                samples.append(_Sample(camera.fault or "it gives no picture"))
        return samples, list(_of_wires(live, peers))


def _sample_of(file: Path, rig: Rig) -> _Sample:
    try:
        shot = next(read_shots(file))
    except InputError as error:
        return _Sample(str(error) if file.exists() else f"{file}: no such file")
    return _Sample(
        "a recording of {}x{}", shot, Vitals()(small_grey(shot)[0], 0), pose_of(rig, None, None, 0)
    )


def _of_camera(camera: Camera | None, sample: _Sample, detector: Detector, path: Path) -> Finding:
    """None is the pod, which has no fixed horizon."""
    part, (words, shot, health, pose) = f"camera {camera.name}" if camera else "pod", sample
    if not shot:
        return Finding(part, False, words)
    finding = Finding(part, health == "ok", f"{words.format(*shot.size)}, {_LOOKS[health]}")
    return _with_picture(finding, camera, shot, pose, detector, path) if camera else finding


def _with_picture(
    finding: Finding, camera: Camera, shot: Shot, pose: Pose, detector: Detector, path: Path
) -> Finding:
    try:
        mount, height = camera.view(*shot.size), camera.height_m or USUAL_HEIGHT
    except InputError as error:
        return finding._replace(is_ok=False, words=str(error))
    view = View(mount.lens, rotation_of(pose, heading=0) @ mount.rotation)
    write_picture(path, with_horizon(shot.image, view, height, camera.mask))
    level = see_level(shot.image, detector(shot.image), view.lens, view.rotation[1], height, anywhere=True)
    words, is_ok = "no open horizon to check its tilt by", finding.is_ok
    if level and level.is_horizon:
        askew = math.degrees(np.linalg.norm(level.down - view.rotation[1]))
        words = f"the horizon is {askew:.1f} degrees from where the rig puts it"
        if askew > _MOST_ASKEW:
            words, is_ok = (
                f"{words}: calibrate it{', unless the boat is heeled' * (pose.roll is None)}",
                False,
            )
    return Finding(finding.part, is_ok, f"{finding.words}; {words}", str(path))


def _of_wires(live: Live, peers: dict[str, Component]) -> Iterator[Finding]:
    ears = {f"nav-{number}": ear for number, ear in enumerate(live.instruments.ears, 1)}
    for role, wire in live.relay.wires.items():
        if fault := live.relay.fault_of(role):
            is_ok, words = False, fault
        elif ear := ears.get(role):
            heard = ", ".join(name for topic, name in _TOPICS.items() if topic in ear.topics)
            is_ok, words = bool(heard), heard or ear.complaint
        elif peer := peers.get(role):
            is_ok = peer.autopilot is not None
            words = f"system {peer.link.srcSystem} answers" if is_ok else "no autopilot's heartbeat is heard"
        else:
            is_ok, words = True, _state_of(wire)
        yield Finding(f"{role} {wire.address}", is_ok, words)


def _state_of(wire: Wire) -> str:
    states = {"udp": "open; UDP cannot tell whether anyone hears", "serial": "open"}
    return states.get(wire.address.scheme, "listening" if "listen" in wire.address.scheme else "connected")
