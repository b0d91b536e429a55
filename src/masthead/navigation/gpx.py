"""GPX tracks, which give places alone."""

from pathlib import Path
from xml.etree import ElementTree

from masthead.errors import InputError
from masthead.navigation.logbook import Logbook
from masthead.text import posix_time


def read_gpx(path: Path) -> Logbook:
    rows = []
    try:
        for _, point in ElementTree.iterparse(path):
            if point.tag.rpartition("}")[2] == "trkpt":
                if time := point.findtext("{*}time"):
                    rows.append((posix_time(time), float(point.attrib["lat"]), float(point.attrib["lon"])))
                point.clear()
    except ElementTree.ParseError as error:
        if not rows:  # a recorder that lost its power leaves the file unclosed
            raise InputError(f"{path}: not valid GPX: {error}") from None
    except (ValueError, LookupError) as error:
        raise InputError(f"{path}: track point {len(rows) + 1}: {error}") from None
    return Logbook.of({"places": list(rows)})
