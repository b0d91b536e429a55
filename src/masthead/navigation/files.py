"""A navigation log in any of its formats, told by its content."""

from pathlib import Path

from masthead.errors import InputError
from masthead.navigation.dji import CUE, read_dji
from masthead.navigation.gpx import read_gpx
from masthead.navigation.logbook import Logbook
from masthead.navigation.mavlink import is_telemetry, read_telemetry
from masthead.navigation.nmea import read_nmea
from masthead.text import MAX_BYTES


def read_logbook(path: str | Path, about: float | None = None, until: float | None = None) -> Logbook:
    """`about` is a POSIX time that dates a log which has only times of day.

    Give `until` too where nothing outside those times is needed: a long log is then read much faster.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: no such log file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GiB")
    with path.open("rb") as file:
        start = file.read(4096)
    if is_telemetry(start):
        logbook = read_telemetry(path.read_bytes())
    elif b"<gpx" in start or path.suffix.lower() == ".gpx":
        logbook = read_gpx(path)
    else:
        with path.open(encoding="latin-1") as text:  # what matters is ASCII, among any noise of the line
            logbook = (
                read_dji(text.read())
                if CUE.search(start.decode("latin-1"))
                else read_nmea(text, about, until)
            )
    if not logbook.span and not logbook.traffic.stations:
        cause = (
            "it is UTF-16; save it as UTF-8"
            if start[:2] in (b"\xff\xfe", b"\xfe\xff")
            else "its AIS has no times; record it with tag blocks, or with a GPS's RMC or ZDA"
            if b"VDM," in start
            else (
                "no timed position, heading or AIS report in it, as NMEA 0183, MAVLink, GPX or DJI subtitles"
            )
        )
        raise InputError(f"{path}: {cause}")
    return logbook
