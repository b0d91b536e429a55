import math

import numpy as np
import pytest
from peers import FakeWire
from pymavlink.dialects.v20 import common as mavlink

from masthead.detection.detector import Detector
from masthead.errors import InputError
from masthead.geometry.earth import towards
from masthead.links.gimbal import Gimbal
from masthead.navigation.live import RadarContact
from masthead.pod.cues import parse_subject
from masthead.rig.links import Pod
from masthead.scene import Shot
from masthead.scene.voyage import Moment, Pose
from masthead.simulation.voyage import Craft, Scene
from masthead.simulation.voyage.pod import pursue
from masthead.voyage.names import Namer
from masthead.voyage.spotter import Spotter

POD = Pod(source="0", gimbal="", hfov_deg=(60, 3), height_m=3)


def test_a_radar_contact_is_found_held_and_read_by_a_late_pod():
    craft = Craft("trawler", 22, tuple(towards(math.radians(-60), 400)), 200, 5, "K317")
    late = POD.model_copy(update={"delay_s": 0.42, "slew_deg_s": 48})
    steps = list(pursue(Scene((craft,), roll_deg=6, seed=5), POD, late, 6, math.radians(1)))
    assert all(max(map(abs, step.offset)) < 1 / 6 for step in steps if step.time >= 3)
    assert steps[-1].record | {"hfov_deg": 0} == {
        "state": "holding",
        "subject": "radar:7",
        "name": "K317",
        "hfov_deg": 0,
    }


def test_subjects_as_users_type_them():
    assert parse_subject(" Radar 07") == ("radar", 7)
    with pytest.raises(InputError, match="such as radar:7"):
        parse_subject("7")


def test_a_slow_camera_loses_no_picture_to_the_commands_between():
    looks, detector = [], Detector(fast=True)

    def look(image):
        looks.append(image)
        return detector(image)

    spotter, picture = Spotter(POD, Gimbal(FakeWire()), look, Namer("auto")), np.zeros((32, 32, 3), np.uint8)
    for tick in range(200):  # 5 pictures a second
        time = tick / 100
        moment = Moment(tick, time, None, Pose(), {}, [], [])
        shot = None if tick % 20 else Shot(picture.view)
        spotter.step(moment, {7: RadarContact(time, 0, False, 400)}, shot, time)
    assert len(looks) == 7  # all from 0.6 s on, when it has arrived


def test_control_is_asked_again_of_an_autopilot_that_is_heard_late():
    gimbal, autopilot = Gimbal(wire := FakeWire()), mavlink.MAVLink(None, 7, 1)
    gimbal.aim(0, 0, True)
    beat = autopilot.heartbeat_encode(mavlink.MAV_TYPE_SURFACE_BOAT, mavlink.MAV_AUTOPILOT_PX4, 0, 0, 0)
    wire.heard.append((0, beat.pack(autopilot)))
    for time in range(2):
        gimbal.component.beat(time)
        gimbal.aim(0, 0, True)
    commands = [m for m in autopilot.parse_buffer(b"".join(wire.sent)) if m.get_type() == "COMMAND_LONG"]
    asked = [m.target_system for m in commands if m.command == mavlink.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE]
    assert asked == [1, 7]
