"""Every message is parsed back by an outside library."""

import base64
import hmac
import json
import math
import random
import time
from contextlib import closing
from dataclasses import replace
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from peers import PASSWORD, FakeWire, signalk_server, until
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from pynmeagps import NMEAReader
from rosbags.highlevel import AnyReader

from masthead.links.autopilot import CLEAR, NEAREST, UNKNOWN, Autopilot
from masthead.links.plotter import Plotter, target_sentence
from masthead.links.ros import Bag
from masthead.links.signalk import SignalK, stream_of
from masthead.scene import Detections
from masthead.scene.voyage import Alert, Moment, Pose, Track
from masthead.wires.address import parse_address
from masthead.wires.wire import Wires

NOON = 1_799_064_000
HOSTILE = ["A,B*00\r\n$GPRMC,", "!AIVDM\\^~", "浙岱渔 03886", "ÆRØ ÉTÉ", '"</b>', "=1+1", "W" * 300, "\0\x7f"]
NEAR = Track(
    1, "vessel", 0.9, "bow", (10, 20, 110, 60), None, math.radians(10), math.radians(100), math.radians(8),
    185.2, (150, 240), (53.1, 5.2), (3.0, 0.0), 92.6, 30, "P120",
)  # fmt: skip
FAR = Track(
    2, "vessel", 0.5, "bow", None, relative_bearing=math.radians(359.99), range_interval=(926, math.inf)
)


def moment(seconds=0, tracks=(NEAR, FAR), alerts=(), **cameras):
    return Moment(0, seconds, NOON + seconds, Pose(), cameras or {"bow": "ok"}, list(tracks), list(alerts))


def parsed(sentence):
    assert len(sentence) <= 82 and sentence.isascii() and sentence.count(b"\n") == 1
    return NMEAReader.parse(sentence)


def test_a_placed_track_is_tracked_and_a_far_one_acquired():
    Plotter((sent := []).append, (50, 99)).tell(moment())
    near, far = map(parsed, sent)
    assert ",".join(near.payload) == "50,0.100,100.0,T,5.8,90.0,T,0.050,0.5,N,P120,T,,120000.00,A"
    assert far.payload[:12] == ["51", "0.500", "0.0", "R", "", "", "", "", "", "N", "vessel 2", "Q"]


def test_no_name_or_number_breaks_a_sentence():
    rng = random.Random(0)
    names = HOSTILE + ["".join(map(chr, rng.choices(range(300), k=30))) for _ in range(300)]
    for name in names:
        metres = 10 ** rng.uniform(-2, 4.5)
        track = replace(NEAR, hull_name=name, range=metres, cpa=metres, tcpa=10 ** rng.uniform(0, 9))
        fields = parsed(target_sentence(99, track, NOON + 59.999)).payload
        assert len(fields) == 15 and float(fields[1]) > 0 and len(fields[10]) <= 20 and fields[11] == "T"


def test_numbers_go_to_the_nearest_and_are_given_back_as_lost():
    plotter, nearer = Plotter((sent := []).append, (7, 7)), replace(NEAR, id=3, range=20, hull_name="NEARER")
    for each in (moment(0), moment(0.5), moment(1), moment(1.1, [NEAR, nearer])):
        plotter.tell(each)
    plotter.close()
    told = [(fields[0], fields[10], fields[11]) for fields in (parsed(each).payload for each in sent)]
    assert told == [
        ("07", *rest) for rest in [("P120", "T")] * 2 + [("P120", "L"), ("NEARER", "T"), ("NEARER", "L")]
    ]


def test_a_slow_line_hears_of_every_track_in_turn():
    plotter, tracks = Plotter((sent := []).append, (0, 99), 4800), [replace(NEAR, id=n) for n in range(20)]
    for tick in range(100):
        plotter.tell(moment(tick / 10, tracks))
    assert len({each[7:9] for each in sent}) == 20 and len(b"".join(sent)) < 10 * 480


def heard(wire, kind):
    return [
        each for each in mavlink.MAVLink(None).parse_buffer(b"".join(wire.sent)) if each.get_type() == kind
    ]


def test_obstacles_are_one_ring_around_the_bow():
    edge = np.array([[math.radians(-30), 80], [math.radians(-25), math.inf], [math.radians(10), 400]])
    autopilot, touching = (
        Autopilot(wire := FakeWire(), lambda: edge),
        replace(FAR, relative_bearing=math.pi, range_interval=(0, 3)),
    )
    beat = mavlink.MAVLink_heartbeat_message(11, mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, 0, 0, 0, 3)
    wire.heard.append((0, beat.pack(mavlink.MAVLink(None, 42, 1))))
    autopilot.tell(moment(tracks=[NEAR, FAR, touching]))
    (ring,) = heard(wire, "OBSTACLE_DISTANCE")
    known = {5 * sector: each for sector, each in enumerate(ring.distances) if each != UNKNOWN}
    assert known == {0: CLEAR, 5: 15000, 10: 15000, 15: 15000, 180: NEAREST, 330: 8000, 335: CLEAR}
    assert (ring.frame, ring.min_distance, ring.max_distance + 1) == (
        mavlink.MAV_FRAME_BODY_FRD,
        NEAREST,
        CLEAR,
    )
    assert ring.get_srcSystem() == 42


@pytest.mark.parametrize("name", HOSTILE)
def test_a_blind_camera_has_its_own_alarm_and_no_ring_is_sent_unseen(name):
    autopilot, blind = (
        Autopilot(wire := FakeWire(), lambda: np.zeros((0, 2))),
        Alert("camera-blind", f"Camera {name}"),
    )
    autopilot.tell(moment(0, alerts=[blind], bow="blind", stern="ok"))
    autopilot.tell(moment(11, alerts=[blind], bow="blind", stern="frozen"))
    assert [each.severity for each in heard(wire, "STATUSTEXT")] == [mavlink.MAV_SEVERITY_CRITICAL] * 2
    assert {each.system_status for each in heard(wire, "HEARTBEAT")} == {mavlink.MAV_STATE_CRITICAL}
    assert len(heard(wire, "OBSTACLE_DISTANCE")) == 1


def test_ros_messages_are_read_by_rosbags(tmp_path):
    found = Detections(np.array([[0.0, 0, 4, 2]]), np.array([0.5]), np.array([0]), (HOSTILE[2],))
    with closing(Bag(path := tmp_path / "voyage.mcap")) as bag:
        bag.add_tracks(moment(0.25), 1, [NEAR])
        bag.add_detections(moment(0.25), 1, found)
        bag.add_state(moment(0.25, [replace(NEAR, hull_name=HOSTILE[0])]))
    with AnyReader([path]) as reader:
        read = {each.topic: reader.deserialize(raw, each.msgtype) for each, _, raw in reader.messages()}
    (track,), (seen,) = (read[f"/masthead/camera_1/{topic}"].detections for topic in ("tracks", "detections"))
    assert (track.id, track.bbox.center.position.x, track.bbox.size_y) == ("1", 60, 40)
    assert (track.header.stamp.sec, track.header.stamp.nanosec) == (NOON, 250_000_000)
    assert (seen.results[0].hypothesis.class_id, seen.results[0].hypothesis.score) == (HOSTILE[2], 0.5)
    assert json.loads(read["/masthead/state"].data)["tracks"][0]["name"] == HOSTILE[0]


def test_signalk_server_shows_targets_and_alerts_but_only_with_a_token(tmp_path):
    def encoded(content):
        return base64.urlsafe_b64encode(content).rstrip(b"=")

    def model():
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/signalk/v1/api/") as answer:
            whole = json.load(answer)
        return whole["vessels"].pop(whole["self"].removeprefix("vessels.")), list(whole["vessels"].values())

    def after(link, **told):
        link.tell(moment(next(seconds), **told))
        time.sleep(0.05)
        return link

    signed = encoded(b'{"alg":"HS256"}') + b"." + encoded(b'{"device":"masthead"}')
    token = (signed + b"." + encoded(hmac.digest(PASSWORD.encode(), signed, "sha256"))).decode()
    alert, seconds = Alert("closest-approach", HOSTILE[4], 1), iter(range(10**6))
    told = {"tracks": [replace(NEAR, hull_name="".join(HOSTILE)), FAR], "alerts": [alert]}
    with (
        signalk_server(tmp_path, is_secure=True) as port,
        closing(Wires()) as wires,
        closing(Wires()) as others,
    ):
        until(model)
        address = f"ws://127.0.0.1:{port}"
        stranger = SignalK(others.to(stream_of(parse_address(address, ""))))
        link = SignalK(wires.to(stream_of(parse_address(f"{address}?token={token}", ""))))
        others.open()
        wires.open()
        assert "token" in until(lambda: after(stranger, **told).fault) and not model()[1]
        for _ in range(15):
            after(link, **told)
        until(lambda: not after(link, **told).fault and model()[1])
        own, (target,) = model()
        assert target["name"] == "".join(HOSTILE)
        assert target["navigation"]["position"]["value"] == {"latitude": 53.1, "longitude": 5.2}
        assert target["navigation"]["courseOverGroundTrue"]["value"] == pytest.approx(math.pi / 2)
        assert [each["distance"] for each in own["sensors"]["masthead"]["tracks"]["value"]] == [185.2, None]
        raised = own["notifications"]["masthead"]["closestApproach"]["track1"]["value"]
        assert (raised["state"], raised["message"]) == ("alarm", HOSTILE[4])
        link.close()
        until(lambda: model()[1][0]["navigation"]["position"]["value"] is None)
        cleared = model()[0]["notifications"]["masthead"]["closestApproach"]["track1"]["value"]
        assert cleared is None or cleared["state"] == "normal"
