"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A COCO .json file or a YOLO data.yaml.")]
Encoding = Annotated[
    str | None, typer.Option(help="Of the label files, if not UTF-8: gbk, cp1252, utf-16...")
]
Fast = Annotated[bool, typer.Option("--fast", help="One pass, with no closer look along the waterline.")]
MinScore = Annotated[
    float | None, typer.Option(help="Above 0, up to 1. By default the model's own threshold.")
]
Model = Annotated[
    Path | None, typer.Option(help="An ONNX file from `masthead train`, or a YOLOv5, v8 or 26 export.")
]
Runtime = Annotated[
    Literal["auto", "openvino", "onnxruntime", "cuda", "tensorrt"], typer.Option(help="What runs the model.")
]
