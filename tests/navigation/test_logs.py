import math
import struct
from datetime import UTC, datetime

import numpy as np
import pytest
from pyais import encode_dict
from pymavlink.dialects.v10 import common as version_1
from pymavlink.dialects.v20 import common as version_2
from pynmeagps import GET, NMEAMessage, NMEAReader
from samples import SHARED, needs_shared

from masthead import InputError, read_logbook
from masthead.navigation.nmea import read_nmea
from masthead.navigation.sentences import checksum

MIDNIGHT = datetime(2027, 1, 5, tzinfo=UTC).timestamp()


def sentences(*bodies):
    return [f"${body}*{checksum(body)}" for body in bodies]


def rmc(clock, date="040127", place="5306.000,N,00512.000,E", rest="0.0,"):
    return f"GPRMC,{clock},A,{place},{rest},{date},2.0,W"


def test_places_agree_with_pynmeagps():
    for lat, lon in np.random.default_rng(0).uniform(-1, 1, (50, 2)) * [89, 179]:
        line = NMEAMessage(
            "GN", "GGA", GET, time=datetime(2027, 1, 5, 1, 2, 3).time(), lat=lat, lon=lon, quality=1
        ).serialize()
        expected = NMEAReader.parse(line)
        assert read_nmea([line.decode()], MIDNIGHT).pose_at(MIDNIGHT + 3723).place == pytest.approx(
            (expected.lat, expected.lon)
        )


@pytest.mark.parametrize("dates", [("040127", "050127"), ("", "")])
def test_across_midnight_north_and_the_antimeridian(dates):
    first, second = (
        rmc("235959", dates[0], "0100.0,S,17959.994,E"),
        rmc("000001", dates[1], "0100.0,S,17959.982,W"),
    )
    pose = read_nmea(sentences(first, "HCHDT,358,T", second, "HCHDT,4,T"), MIDNIGHT + 9000).pose_at(MIDNIGHT)
    assert pose.place == pytest.approx((-1, -179.9999)) and math.degrees(pose.heading) == pytest.approx(1)


@pytest.mark.parametrize(
    ("bodies", "degrees"),
    [
        (["HCHDG,100,1,E,4,W"], 97),
        (["HCHDG,100,,,,"], 98),
        (["HCHDM,100,M"], 98),
        (["HCHDG,100,,,0,E", "HCHDG,100,,,0,E", "GPTHS,90,A"], 90),
        (["GPTHS,90,V", "IIHDT,,T"], None),
    ],
)
def test_a_true_heading_from_the_best_instrument(bodies, degrees):
    heading = read_nmea(sentences(rmc("000000", "050127"), *bodies), None).pose_at(MIDNIGHT).heading
    assert heading == (degrees and pytest.approx(math.radians(degrees)))


@pytest.mark.parametrize(
    "body",
    [
        "IIXDR,A,2,D,PTCH,A,-5,D,ROLL",
        "IIXDR,C,C,9,C,AIR,A,-5,D,Heel,A,2.0,D,M5_PITCH",
        "PASHR,000000,10,T,-5,2,0,,,,1,1",
    ],
)
def test_attitude(body):
    pose = read_nmea(sentences(rmc("000000", "050127"), body), None).pose_at(MIDNIGHT)
    assert np.degrees([pose.pitch, pose.roll]) == pytest.approx([2, -5])


def test_course_is_a_heading_only_under_way_and_nothing_stale_is_reused():
    log = read_nmea(
        sentences(rmc("000000", "050127", rest="1.0,80"), rmc("001000", "050127", rest="6.0,80")), None
    )
    assert log.pose_at(MIDNIGHT).heading is None and log.pose_at(MIDNIGHT + 600).heading == pytest.approx(
        math.radians(80)
    )
    assert log.pose_at(MIDNIGHT + 300).place is None


def test_damaged_lines_change_nothing_and_never_raise():
    lines = sentences(
        *(body for second in range(10) for body in (rmc(f"0000{second:02}", "050127"), "HCHDT,10,T"))
    )
    rng, junk = np.random.default_rng(0), []
    for line in lines * 20:
        cut = rng.integers(7, len(line) - 3)
        junk += [
            line[:cut],
            line[:cut] + "9" + line[cut:],
            *sentences(line[1 : min(cut, 7)]),
        ]
    pose = read_nmea([lines[0], *junk, *(f"\\s:a*00\\{line}\r\n" for line in lines)], None).pose_at(
        MIDNIGHT + 5
    )
    assert pose.place == pytest.approx((53.1, 5.2)) and pose.heading == pytest.approx(math.radians(10))


def test_ais_is_carried_on_and_what_is_not_there_is_not_around():
    messages = [
        {"type": 1, "mmsi": 1, "lat": 53.1, "lon": 5.2, "speed": 10, "course": 90},
        {"type": 5, "mmsi": 1, "shipname": "HOPE", "to_bow": 20, "to_stern": 10},
        {"type": 18, "mmsi": 2, "lat": 53.1, "lon": 5.2, "speed": 102.3, "course": 360},
        {"type": 1, "mmsi": 3, "lat": 91, "lon": 181},
        {"type": 21, "mmsi": 4, "lat": 53.1, "lon": 5.2, "virtual_aid": True},
    ]
    lines = [line for message in messages for line in encode_dict(message, sentence_type="VDM")]
    own = encode_dict({"type": 1, "mmsi": 5, "lat": 53.1, "lon": 5.2}, sentence_type="VDO")
    traffic = read_nmea([*sentences(rmc("000000", "050127")), *lines, *own], None).traffic
    hope, still = traffic.around((53.1, 5.2), MIDNIGHT + 10)
    assert (hope.station.name, hope.station.length) == ("HOPE", 30) and hope.offset == pytest.approx(
        [51.4, 0], abs=0.3
    )
    assert still.offset == pytest.approx([0, 0], abs=0.3) and not list(
        traffic.around((53.1, 5.2), MIDNIGHT + 900)
    )


def test_a_long_log_is_read_in_full_only_around_the_times_that_are_needed():
    clocks = (f"{second // 3600:02}{second // 60 % 60:02}{second % 60:02}" for second in range(40_000))
    lines = list(sentences(*(rmc(clock, "050127") for clock in clocks)))
    whole, part = read_nmea(lines, None), read_nmea(lines, MIDNIGHT + 16_000, MIDNIGHT + 16_500)
    assert part.span == whole.span and len(part.places.times) < 0.65 * len(whole.places.times)
    assert set(whole.places.times[15_000:17_500]) <= set(part.places.times)


@pytest.mark.parametrize("dialect", [version_1, version_2])
def test_telemetry_as_pymavlink_writes_it(tmp_path, dialect):
    link, content = dialect.MAVLink(None, 1, 1), b""
    for second, yaw in enumerate((3.1, -3.1, -3.1)):
        for message in (
            link.heartbeat_encode(11, 3, 0, 0, 0),
            link.attitude_encode(0, 0.1, -0.05, yaw, 0, 0, 0),
            link.global_position_int_encode(0, 531_000_000, 52_000_000, 0, 0, 300, 100, 0, 0),
        ):
            content += struct.pack(">Q", int((MIDNIGHT + second) * 1e6)) + message.pack(link)
        content += b"noise"
    (tmp_path / "a.tlog").write_bytes(content[:-20])
    pose = read_logbook(tmp_path / "a.tlog").pose_at(MIDNIGHT + 0.5)
    assert (*pose.place, *pose.velocity, pose.heading, pose.pitch, pose.roll) == pytest.approx(
        (53.1, 5.2, 1, 3, math.pi, -0.05, 0.1)
    )


def test_gpx_even_when_it_was_never_closed(tmp_path):
    points = "".join(
        f'<trkpt lat="{53 + n * 1e-4}" lon="5"><time>2027-01-05T01:00:{5 * n:02}+01:00</time></trkpt>'
        for n in range(4)
    )
    (tmp_path / "a.xml").write_text(
        f'<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}<trk',
        "utf-8-sig",
    )
    pose = read_logbook(tmp_path / "a.xml").pose_at(MIDNIGHT + 7.5)
    assert (
        pose.place == pytest.approx((53.00015, 5))
        and pose.velocity == pytest.approx((0, 2.226), abs=0.01)
        and pose.roll is None
    )


def test_dji_subtitles(tmp_path):
    note = "[latitude: 41.5] [longitude: -2.25] [rel_alt: 30.0 abs_alt: 80]"
    note += " [gb_yaw: -90.0 gb_pitch: -20.0 gb_roll: 0.0]"
    (tmp_path / "a.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,000\n{note}\n")
    pose = read_logbook(tmp_path / "a.srt").pose_at(1)
    assert (*pose.place, pose.lift, *np.degrees([pose.heading, pose.pitch])) == pytest.approx(
        (41.5, -2.25, 30, 270, -20)
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no timed position"),
        (b"$HCHDT,10,T\n", "no timed position"),
        ("$GP".encode("utf-16"), "UTF-16"),
        (b"<gpx><", "not valid GPX"),
    ],
)
def test_a_log_of_no_use_says_why(tmp_path, content, cause):
    (tmp_path / "a.log").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_logbook(tmp_path / "a.log")


@needs_shared
@pytest.mark.parametrize(
    ("name", "lat", "heading", "stations"),
    [
        ("plaka.log", 60.07, 207, 0),
        ("gofree-merrimac.log", 53.18, 183, 171),
        ("nais400-merrimac.log", 53.18, None, 147),
        ("dji/p4_rtk.SRT", -34.24, 112, 0),
        ("dji/mavic_air2.srt", 41.42, None, 0),
    ],
)
def test_real_logs(name, lat, heading, stations):
    log = read_logbook(SHARED / "nmea" / name, MIDNIGHT)
    pose = log.pose_at(sum(log.span) / 2)
    assert round(pose.place[0], 2) == lat and len(log.traffic.stations) == stations
    assert (pose.heading and round(math.degrees(pose.heading))) == heading
