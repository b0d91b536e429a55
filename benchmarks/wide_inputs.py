"""Inputs of any size, made once from the real data, for wide.py and limits.py."""

import json
import math
from collections.abc import Callable
from functools import cache, wraps
from itertools import chain, cycle, islice
from pathlib import Path

import cv2
import numpy as np
from common import DATA, WORK

import masthead
from masthead.media.encoding import video_writer
from masthead.scene.voyage import iso_time
from masthead.simulation.voyage import Scene
from masthead.simulation.voyage.instruments import nmea_lines

START = Scene().start


def kept(suffix: str = "") -> Callable:
    """`write(path, *arguments)` becomes a function of the arguments that gives the path."""

    def decorate(write: Callable) -> Callable:
        @wraps(write)
        def path_of(*arguments: object) -> Path:
            path = WORK / "wide" / ("-".join(map(str, (write.__name__, *arguments))) + suffix)
            if not path.exists():
                aside = path.with_name(f"unfinished-{path.name}")
                (aside.parent if suffix else aside).mkdir(parents=True, exist_ok=True)
                write(aside, *arguments)
                aside.rename(path)
            return path

        return path_of

    return decorate


@cache
def marinas() -> list[np.ndarray]:
    """The ten most crowded pictures of the port of Split."""
    port = [p for p in masthead.read_dataset(DATA / "boxes/train.json").pictures if p.source == "split_port"]
    return [masthead.read_picture(p.path) for p in sorted(port, key=lambda p: -len(p.boxes))[:10]]


@kept(".mp4")
def video(path: Path, shape: str, frames: int) -> None:
    width, height = {"4k": (3840, 2160), "portrait": (1080, 1920), "marina": (1920, 1080)}[shape]
    river = [frame.image for frame in islice(masthead.read_frames(DATA / "video/river.mp4"), 60)]
    with video_writer(path, width, height, start=START) as write:
        for number, image in enumerate(islice(cycle(river + river[::-1]), frames)):
            if shape == "marina":  # panning to and fro
                image = marinas()[0][:, round(60 + 60 * math.sin(number / 40)) :][:, :1150]
            elif shape == "portrait":
                image = image[:, image.shape[1] // 3 :][:, : len(image) * 9 // 16]
            write(cv2.resize(image, (width, height)), number / 30)


@kept(".jpg")
def photograph(path: Path, megapixels: int) -> None:
    width = round(math.sqrt(megapixels * 1e6 * 4 / 3))
    cv2.imwrite(path, cv2.resize(marinas()[1][..., ::-1], (width, width * 3 // 4)))


@kept()
def thermal(folder: Path, count: int) -> None:
    for number, path in enumerate(islice(cycle(sorted(DATA.glob("horizon/*.jpg"))), count)):
        grey = cv2.resize(cv2.imread(path, cv2.IMREAD_GRAYSCALE), (640, 512))
        cv2.imwrite(folder / f"{number}.tif", 7400 + grey.astype(np.uint16))


@kept()
def marina(folder: Path, count: int) -> None:
    for number, image in enumerate(islice(cycle(marinas()), count)):
        cv2.imwrite(folder / f"{number}.jpg", image[..., ::-1])


@kept()
def labelled(folder: Path, count: int) -> None:
    """Small pictures, each cut from another place, with a COCO file."""
    rng, sources = np.random.default_rng(0), marinas()
    coco = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "vessel"}]}
    for number in range(count):
        x, y = rng.integers(900), rng.integers(450)
        cv2.imwrite(folder / f"{number}.jpg", sources[number % 10][y : y + 240, x : x + 320, ::-1])
        coco["images"].append({"id": number, "file_name": f"{number}.jpg", "width": 320, "height": 240})
        for box in rng.integers(10, 100, (5, 4)).tolist():
            coco["annotations"].append({"image_id": number, "category_id": 1, "bbox": box})
    (folder / "coco.json").write_text(json.dumps(coco))


@kept()
def ring(folder: Path, width: int) -> None:
    for path in sorted(DATA.glob("panorama/river/*.jpg")):
        image = cv2.imread(path)
        cv2.imwrite(folder / path.name, cv2.resize(image, (width, width * len(image) // image.shape[1])))


@kept(".log")
def nmea(path: Path, minutes: int) -> None:
    """Each second has seven simulated sentences of GPS, compass and tilt, and seven of a real port's AIS."""
    ais = cycle(line for line in (DATA / "nmea/gofree-merrimac.log").read_text().split() if "VDM" in line)
    path.write_text("\n".join(chain.from_iterable(zip(nmea_lines(Scene(), 60 * minutes), ais, strict=False))))


@kept(".gpx")
def gpx(path: Path, minutes: int) -> None:
    points = (
        f'<trkpt lat="{53 + second / 1e5}" lon="5"><time>{iso_time(START + second)}</time></trkpt>'
        for second in range(-5, 60 * minutes)
    )
    path.write_text(f"<gpx><trk><trkseg>{'\n'.join(points)}</trkseg></trk></gpx>")
