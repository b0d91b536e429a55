"""Each stated limit, under caps of 4 GB and five minutes of CPU: just within it, and past it.

python benchmarks/limits.py [WORD...]
"""

import json
import sys
from pathlib import Path

from common import report, run_command
from PIL import Image
from wide_inputs import kept, nmea, photograph, video

CAPS = "; ".join(
    f"resource.setrlimit(resource.RLIMIT_{name}, ({most}, {most}))"
    for name, most in {"DATA": 4 * 10**9, "CPU": 300}.items()
)
RUN = ["run", "--fast", "--out", "voyage"]


@kept(".png")
def huge_picture(path: Path) -> None:
    Image.new("1", (50_000, 50_000)).save(path)


@kept(".toml")
def rig(path: Path, cameras: int) -> None:
    camera = f"hfov_deg = 60\nheight_m = 3\nsource = '{video('marina', 10)}'"
    path.write_text(
        "".join(f"[[camera]]\nname = '{n}'\nyaw_deg = {7 * n}\n{camera}\n" for n in range(cameras))
    )


@kept(".geojson")
def mission(path: Path, features: int) -> None:
    """A route of 1,000 km, with marks along it."""
    points = [[5.0 + n / 1e6, 53 + 9 * n / features] for n in range(features - 1)]
    shapes = [{"type": "LineString", "coordinates": points}]
    shapes += [{"type": "Point", "coordinates": point} for point in points]
    path.write_text(json.dumps({"features": [{"geometry": shape} for shape in shapes]}))


@kept(".json")
def past_a_gibibyte(path: Path) -> None:
    with path.open("w") as file:
        file.truncate(2**30 + 1)


@kept(".log")
def a_gibibyte_of_nmea(path: Path) -> None:
    day = nmea(1440).read_bytes() + b"\n"
    path.write_bytes(day * (2**30 // len(day)))


@kept(".json")
def a_gibibyte_of_labels(path: Path) -> None:
    """Polygons, of which so large a file mostly consists."""
    image = {"id": 1, "file_name": str(photograph(1)), "width": 1155, "height": 866}
    outline = json.dumps(
        {"image_id": 1, "category_id": 1, "bbox": [5, 5, 90, 90], "segmentation": [[12.25, 80.75] * 50]}
    )
    head = json.dumps({"images": [image], "categories": [{"id": 1, "name": "vessel"}]})[:-1]
    path.write_text(f'{head}, "annotations": [{",".join([outline] * (10**9 // len(outline)))}]}}')


@kept()
def nested(folder: Path) -> None:
    deep = "[" * 100_000 + "]" * 100_000
    (folder / "deep.json").write_text(f'{{"features": {deep}, "images": {deep}}}')
    (folder / "deep.toml").write_text(f"camera = {deep}")
    (folder / "deep.yaml").write_text(f"names: {deep}")
    aliases = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    (folder / "aliases.yaml").write_text(f"a0: &a0 [x]\n{''.join(aliases)}names: *a12\ntrain: *a12\n")


WITHIN = {
    "detect, 169 megapixels": lambda: ["detect", photograph(169)],
    "read, 169 megapixels": lambda: ["read", photograph(169)],
    "dehaze, 169 megapixels": lambda: ["dehaze", photograph(169), "--out", "clear.jpg"],
    "run, 48 cameras": lambda: [*RUN, rig(48)],
    "mission, 20,000 features": lambda: ["mission", "check", mission(20_000)],
    "data convert, 1 GiB of labels": lambda: [
        "data",
        "convert",
        a_gibibyte_of_labels(),
        "--to",
        "yolo",
        "--out",
        "new",
    ],
    "run, 1 GiB of NMEA": lambda: [*RUN, video("marina", 10), "--nav", a_gibibyte_of_nmea()],
}
PAST = {
    "detect, 2,500 megapixels": lambda: ["detect", huge_picture()],
    "run, 49 cameras": lambda: [*RUN, rig(49)],
    "mission, 20,001 features": lambda: ["mission", "check", mission(20_001)],
    "run, a larger log": lambda: [*RUN, video("marina", 10), "--nav", past_a_gibibyte()],
    "eval, larger labels": lambda: ["eval", past_a_gibibyte()],
    "mission, nested JSON": lambda: ["mission", "check", nested() / "deep.json"],
    "run, nested TOML": lambda: [*RUN, nested() / "deep.toml"],
    "eval, nested YAML": lambda: ["eval", nested() / "deep.yaml"],
    "eval, YAML of aliases": lambda: ["eval", nested() / "aliases.yaml"],
}

if __name__ == "__main__":
    for name, arguments in (WITHIN | PAST).items():
        if any(word in name for word in sys.argv[1:] or [""]):
            outcome = run_command(arguments(), CAPS)
            is_right = outcome.status == (name in PAST) and "Traceback" not in outcome.said
            report(f"{name}: {outcome}; {'refused' if name in PAST else 'done'}", is_right, at_least=1)
            if outcome.status:
                print(f"  {outcome.said[-150:]}")
