"""Writing a model with its card."""

from pathlib import Path

import onnx

from masthead.detection.card import METADATA_KEY, Card
from masthead.files import written_aside


def write_model(model: onnx.ModelProto, card: Card, path: Path) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: card.model_dump_json()})
    with written_aside(path) as aside:
        aside.write_bytes(model.SerializeToString())
