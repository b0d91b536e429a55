import math
import os
import socket
import time
from contextlib import closing

import pytest
from peers import FakeWire, free_port, program, until
from pymavlink.dialects.v20 import common as mavlink

from masthead.errors import InputError
from masthead.navigation.live import Instruments
from masthead.navigation.sentences import sentence_of
from masthead.simulation.voyage import Craft, Scene, nmea_lines
from masthead.wires.address import parse_address
from masthead.wires.wire import Wires

SCENE = Scene((Craft("trawler", 22, (0, 300), mmsi=244000001, ais_name="HOPE"),), course_deg=40, speed=0.1)
LINES = "".join(f"{line}\r\n" for line in nmea_lines(SCENE, 1)).encode()


@pytest.fixture
def opened():
    with closing(Wires()) as wires:

        def open_wire(text):
            wire = wires.to(parse_address(text, "nav"))
            instruments = Instruments([wire], 0)
            wires.open()
            return wire, instruments

        yield open_wire


def pose_by(instruments, now=None):
    instruments.catch_up(now := time.monotonic() if now is None else now)
    return instruments.logbook.pose_at(now)


def assert_hears_the_scene(instruments):
    def known():
        pose, station = pose_by(instruments), instruments.logbook.traffic.stations.get(244000001)
        return pose.place and pose.heading and station and station.name and (pose, station)

    pose, station = until(known, 40)
    assert pose.place == pytest.approx(SCENE.origin, abs=1e-4) and station.name == "HOPE"
    assert math.degrees(pose.heading) == pytest.approx(40, abs=3)


def test_instruments_over_a_serial_port(opened):
    master, slave = os.openpty()
    wire, instruments = opened(f"{os.ttyname(slave)}:38400")
    os.write(master, b"\xff\x00noise" + LINES)
    assert_hears_the_scene(instruments)
    wire.send(b"back\r\n")
    assert os.read(master, 99) == b"back\r\n"


def test_instruments_over_udp_without_line_ends(opened):
    _, instruments = opened(f"udp-listen://127.0.0.1:{(port := free_port(socket.SOCK_DGRAM))}")
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for line in LINES.split():
            sender.sendto(line, ("127.0.0.1", port))
    assert_hears_the_scene(instruments)


def test_instruments_through_gpsd(opened, tmp_path):
    (log := tmp_path / "nav.log").write_bytes(LINES)
    with program(
        "gpsfake",
        "-q",
        "-c",
        0.02,
        "-P",
        port := free_port(),
        log,
        port=port,
        env={"TMPDIR": tmp_path, "PATH": os.defpath + ":/usr/sbin"},
    ):
        assert_hears_the_scene(opened(f"tcp://127.0.0.1:{port}")[1])


def test_tcp_connects_late_and_again(opened):
    wire, instruments = opened(f"tcp://127.0.0.1:{(port := free_port())}")
    assert "refused" in wire.fault
    with socket.create_server(("127.0.0.1", port)) as server:
        server.accept()[0].close()
        with server.accept()[0] as peer:
            peer.sendall(LINES)
            assert_hears_the_scene(instruments)


@pytest.mark.parametrize("listens", [False, True])
def test_a_receiver_that_never_reads_is_cut_off(opened, listens):
    port = free_port()
    if listens:
        wire, _ = opened(f"tcp-listen://127.0.0.1:{port}")
        peer = socket.create_connection(("127.0.0.1", port))
        until(lambda: wire._transport._clients)
    else:
        peer = socket.create_server(("127.0.0.1", port))
        wire, _ = opened(f"tcp://127.0.0.1:{port}")
    with peer:
        for _ in range(20_000):  # which would never return if it waited
            wire.send(bytes(4096))
        until(lambda: not wire._transport._clients if listens else wire.fault)


def hearing(*chunks):
    """Each is a time and bytes, or a sentence's body."""
    instruments = Instruments([wire := FakeWire()], 0, range(50, 100))
    wire.heard.extend(
        (at, sentence_of(each).encode() if isinstance(each, str) else each) for at, each in chunks
    )
    return instruments


def test_stale_values_are_unknown_and_a_second_compass_takes_over():
    place = "GPGLL,5306.0,N,00512.0,E"
    instruments = hearing((1, place), (1, "HCHDT,10,T"), (1.5, "IIHDT,90,T"), (5, "IIHDT,91,T"))
    poses = [pose_by(instruments, now) for now in (1, 5.1, 7)]
    assert [pose.heading and round(math.degrees(pose.heading)) for pose in poses] == [10, 91, None]
    assert [pose.place is None for pose in poses] == [False, True, True]


def test_mavlink_that_comes_a_byte_at_a_time():
    link = mavlink.MAVLink(None, 1, 1)
    packets = link.attitude_encode(0, 0.1, 0.2, 0.3, 0, 0, 0).pack(link)
    packets += link.global_position_int_encode(0, 531_000_000, 52_000_000, 0, 0, 100, 0, 0, 0).pack(link)
    pose = pose_by(hearing(*((1, bytes([byte])) for byte in packets)), 1)
    assert (pose.roll, pose.pitch, pose.heading, *pose.place) == pytest.approx((0.1, 0.2, 0.3, 53.1, 5.2))


def test_radar_contacts_come_and_go():
    told = "RATTM,{},0.5,60.0,{},,,,,,N,,{},,,A"
    instruments = hearing(
        (1, told.format(7, "R", "T")),
        (1, told.format(50, "R", "T")),
        (1, told.format(8, "T", "T")),
        (2, told.format(8, "T", "L")),
    )
    instruments.catch_up(3)
    assert instruments.contacts == {7: (1, math.radians(60), False, 926)}
    instruments.catch_up(30)
    assert not instruments.contacts


@pytest.mark.parametrize(
    "text", ["udp://host", "http://h:1", "127.0.0.1:10110", "tcp://h:99999", "ws://[", "tcp://..:1"]
)
def test_a_bad_address_is_explained(text):
    with pytest.raises(InputError, match="plotter: an address is udp://host:port"):
        parse_address(text, "plotter")
