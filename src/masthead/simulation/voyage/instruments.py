"""What a boat's GPS, compass, tilt sensor and AIS receiver say of a scene, with their errors."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from masthead.geometry.earth import place_at
from masthead.navigation.sentences import sentence_of
from masthead.navigation.traffic import KNOT
from masthead.simulation.voyage.scene import Scene

_HEADINGS_A_SECOND, _AIS_EVERY = 5, 10
_GPS_M, _COMPASS_DEG, _TILT_DEG = 0.7, 0.2, 0.15


def nmea_lines(scene: Scene, seconds: float, tilts_a_second: int = 1) -> Iterator[str]:
    """From two seconds before the start to two after the end."""
    rng = np.random.default_rng(scene.seed)
    for second in range(-2, math.ceil(seconds) + 3):
        lat, lon = place_at(scene.origin, scene.velocity * second + rng.normal(0, _GPS_M, 2))
        clock = datetime.fromtimestamp(scene.start + second, UTC)
        way = f"{scene.speed / KNOT:.2f},{scene.course_deg % 360:.1f}"
        place = f"{_minutes(lat, 2)},{'NS'[lat < 0]},{_minutes(lon, 3)},{'EW'[lon < 0]}"
        yield sentence_of(f"GPRMC,{clock:%H%M%S}.00,A,{place},{way},{clock:%d%m%y},,,A")
        for step in range(_HEADINGS_A_SECOND):
            heading = math.degrees(scene.attitude(second + step / _HEADINGS_A_SECOND)[0])
            yield sentence_of(f"HCHDT,{round(heading + rng.normal(0, _COMPASS_DEG), 2) % 360:.2f},T")
        for step in range(tilts_a_second):
            pitch, roll = np.degrees(scene.attitude(second + step / tilts_a_second)[1:]) + rng.normal(
                0, _TILT_DEG, 2
            )
            yield sentence_of(f"IIXDR,A,{pitch:.2f},D,PTCH,A,{roll:.2f},D,ROLL")
        if second % _AIS_EVERY == 0:
            yield from _ais(scene, second)


def _ais(scene: Scene, second: int) -> Iterator[str]:
    from pyais import encode_dict

    for craft in (craft for craft in scene.crafts if craft.mmsi):
        lat, lon = place_at(scene.origin, craft.start + craft.velocity * second)
        half = round(craft.length / 2)
        for fields in (
            {
                "type": 1,
                "lat": lat,
                "lon": lon,
                "speed": round(craft.speed / KNOT, 1),
                "course": round(craft.course_deg, 1) % 360,
            },
            {"type": 5, "shipname": craft.ais_name, "to_bow": half, "to_stern": half},
        ):
            yield from encode_dict({"mmsi": craft.mmsi, **fields}, sentence_type="VDM")  # type: ignore[dict-item]


def _minutes(degrees: float, digits: int) -> str:
    whole, minutes = divmod(round(60 * abs(degrees), 5), 60)
    return f"{int(whole):0{digits}}{minutes:08.5f}"
