"""Options that several commands share."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from masthead.errors import InputError

DEFAULT_OUT = Path("masthead-out")

AnnotatedOut = Annotated[
    Path | None,
    typer.Option(help=f"The folder for annotated copies and their JSON: {DEFAULT_OUT}, or none with --json."),
]
JsonLines = Annotated[bool, typer.Option("--json", help="Print one JSON object for each picture or frame.")]
Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="A COCO .json file, a YOLO data.yaml, or a VOC, DOTA or theta folder."
    ),
]
Encoding = Annotated[
    str | None, typer.Option(help="Of the label files, if not UTF-8: gbk, cp1252, utf-16...")
]
Fast = Annotated[bool, typer.Option("--fast", help="One pass, with no closer look along the waterline.")]
MinScore = Annotated[
    float | None, typer.Option(help="Above 0, up to 1. By default the model's own threshold.")
]
Model = Annotated[
    Path | None, typer.Option(help="`aerial`, a file from `masthead train`, or a YOLOv5, v8 or 26 export.")
]
Hfov = Annotated[
    float | None,
    typer.Option(metavar="DEG", min=1, max=170, help="Of a bare video: the field of view across it."),
]
Heading = Annotated[
    float | None, typer.Option(metavar="DEG", help="Of a camera ashore: where it points, true.")
]
Height = Annotated[
    float | None, typer.Option(metavar="M", help="Of a bare video: the camera's, above the water.")
]


def only_one(sources: list[str]) -> list[str]:
    """Typer's own complaint would repeat the second, with its password."""
    if len(sources) > 1:
        raise InputError("give one source; several cameras go in a rig file")
    return sources


Source = Annotated[
    list[str],
    typer.Argument(
        metavar="RIG.toml|VIDEO|URL",
        callback=only_one,
        help="A rig file, a bare video, a stream or a device.",
    ),
]
Navs = Annotated[
    list[str] | None,
    typer.Option(
        "--nav",
        metavar="SOURCE",
        help="A log: NMEA 0183, a MAVLink .tlog, GPX or DJI subtitles. Live, addresses or serial ports.",
    ),
]
NmeaOut = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send tracks to a plotter, as TTM.")]
MavlinkOut = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send obstacles to an autopilot.")]
SignalkOut = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send tracks and alerts to a Signal K server.")
]
Nav = Annotated[
    Path | None, typer.Option(metavar="LOG", help="NMEA 0183, a MAVLink .tlog, GPX or DJI subtitles.")
]
Mission = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The waterway as GeoJSON, kept for `report`.")
]
Craft = Annotated[str | None, typer.Option(metavar="NAME", help="The patrol's craft, for `report`.")]
MaxDisk = Annotated[
    float | None,
    typer.Option(metavar="GB", min=0.01, help="Keep the voyage's folder under this, dropping the oldest."),
]
Position = Annotated[
    str | None, typer.Option(metavar="LAT,LON", help="Of a camera ashore, in decimal degrees.")
]
Start = Annotated[
    str | None,
    typer.Option(
        metavar="TIME", help="Of the first frame, in ISO 8601; UTC without a zone. By default the file's."
    ),
]
Replace = Annotated[
    bool, typer.Option("--replace", help="Write over files that exist, but never over PATH's own.")
]
Runtime = Annotated[
    Literal["auto", "openvino", "onnxruntime", "cuda", "tensorrt"], typer.Option(help="What runs the model.")
]


def require_train_extra() -> None:
    if not (find_spec("torch") and find_spec("lightning_fabric")):
        raise InputError("this needs the train extra: in the masthead folder, run `pip install '.[train]'`")
