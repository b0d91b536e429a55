"""Damaged files are read or refused with an InputError. Set FUZZ_ROUNDS for a longer run."""

import os
import random
import re
import shutil
import struct
from functools import reduce
from operator import xor
from pathlib import Path

import pytest
from pymavlink.dialects.v20 import common

import masthead
from masthead.simulation.voyage import Craft, Scene, nmea_lines

ROUNDS, STORED = int(os.environ.get("FUZZ_ROUNDS", 40)), Path(__file__).with_name("stored")
ODD = [
    *b'0 -1 1e999 1e300 -1e-300 nan inf null true "" "x" [] {} [[]] 99999999999999999999 91 -181'.split(),
    b"",
]
TOKEN = re.compile(rb'"[^"\n]*"|\[[^\[\]]*\]|-?\d+\.?\d*|[A-Za-z]+')


def damaged(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        tokens, at = list(TOKEN.finditer(content)), rng.randrange(len(content) + 1)
        if tokens and rng.random() < 0.7:
            one, other = rng.choices(tokens, k=2)
            content = content[: one.start()] + rng.choice([*ODD, *[other[0]] * 5]) + content[one.end() :]
        else:
            tails = b"", content[at + rng.randrange(40) :], rng.randbytes(1) + content[at + 1 :]
            content = content[:at] + rng.choice(tails)
    return content


def with_checksums(content):
    return re.sub(
        rb"([$!])([^*\n]*)\*\w\w", lambda m: b"%s%s*%02X" % (*m.groups(), reduce(xor, m[2], 0)), content
    )


def telemetry():
    link = common.MAVLink(None, 1, 1)
    messages = [link.attitude_encode(0, 0, 0, 1, 0, 0, 0), link.global_position_int_encode(*range(9))] * 3
    return b"".join(
        struct.pack(">Q", 10**6 * (1_799_064_000 + n)) + m.pack(link) for n, m in enumerate(messages)
    )


def navigate(path):
    logbook = masthead.read_logbook(path, Scene.start)
    for time in (1, Scene.start + 1):
        list(logbook.traffic.around(logbook.pose_at(time).place or Scene.origin, time))


def inspect(**files):
    masthead.inspect(STORED / "log-2", **files)


POINT = '<trkpt lat="53.{0}" lon="5"><time>2027-01-04T12:00:0{0}Z</time></trkpt>'
CUE = (
    "1\n00:00:0{0},000 --> 00:00:09,000\n[latitude: 41.{0}] [longitude: 2] [rel_alt: 30] G.PRY (1, 2, 3)\n\n"
)
TRAFFIC = Scene((Craft("launch", 9, (0, 99), mmsi=244000001, ais_name="A"),))
SAMPLES = {
    "a.nmea": ("\n".join(nmea_lines(TRAFFIC, 1)).encode(), navigate),
    "a.gpx": (f"<gpx>{''.join(map(POINT.format, range(3)))}</gpx>".encode(), navigate),
    "a.srt": ("".join(map(CUE.format, range(3))).encode(), navigate),
    "a.tlog": (telemetry(), navigate),
    "rig-1.toml": (
        None,
        lambda path: [each.view(1280, 720).span for each in masthead.read_rig(path).cameras],
    ),
    "rules-1.toml": (None, lambda path: inspect(rules=masthead.read_rules(path))),
    "mission-1.geojson": (None, lambda path: inspect(mission=masthead.read_mission(path))),
    "log-2/reviews.json": (None, lambda path: masthead.inspect(path.parent)),
    "log-2/voyage.sqlite": (None, lambda path: masthead.write_report(masthead.inspect(path.parent))),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage(tmp_path, name):
    (content, read), path = SAMPLES[name], shutil.copytree(STORED, tmp_path / "stored") / name
    path.write_bytes(content := content or path.read_bytes())
    read(path)
    refused = 0
    for seed in range(ROUNDS):
        spoilt = damaged(content, random.Random(seed))
        path.write_bytes(with_checksums(spoilt) if name == "a.nmea" else spoilt)
        try:
            read(path)
        except masthead.InputError as error:
            refused += 1
            assert "\n" not in str(error), seed
    assert refused < ROUNDS or name.endswith(("json", "sqlite"))
