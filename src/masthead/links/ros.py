"""Detections, tracks and alerts as ROS 2 messages in an MCAP file."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mcap_ros2.writer import Writer

from masthead.scene import Detections
from masthead.scene.voyage import Moment, Track

# The fields of vision_msgs 4 and of what it builds on.
_TYPES = {
    "vision_msgs/Detection2D": "std_msgs/Header header; vision_msgs/ObjectHypothesisWithPose[] results;"
    " vision_msgs/BoundingBox2D bbox; string id",
    "vision_msgs/ObjectHypothesisWithPose": "vision_msgs/ObjectHypothesis hypothesis;"
    " geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/BoundingBox2D": "vision_msgs/Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/Pose2D": "vision_msgs/Point2D position; float64 theta",
    "vision_msgs/Point2D": "float64 x; float64 y",
    "geometry_msgs/PoseWithCovariance": "geometry_msgs/Pose pose; float64[36] covariance",
    "geometry_msgs/Pose": "geometry_msgs/Point position; geometry_msgs/Quaternion orientation",
    "geometry_msgs/Point": "float64 x; float64 y; float64 z",
    "geometry_msgs/Quaternion": "float64 x; float64 y; float64 z; float64 w",
    "std_msgs/Header": "builtin_interfaces/Time stamp; string frame_id",
    "builtin_interfaces/Time": "int32 sec; uint32 nanosec",
}
_ARRAY = "std_msgs/Header header; vision_msgs/Detection2D[] detections"
_CHUNK = 1 << 15  # bytes, that a kill can lose


class Bag:
    def __init__(self, path: Path) -> None:
        self._file = path.open("xb")
        self._writer = Writer(self._file, chunk_size=_CHUNK)
        parts = [_ARRAY, *(f"{'=' * 80}; MSG: {name}; {fields}" for name, fields in _TYPES.items())]
        self._array = self._writer.register_msgdef(
            "vision_msgs/msg/Detection2DArray", "; ".join(parts).replace("; ", "\n") + "\n"
        )
        self._text = self._writer.register_msgdef("std_msgs/msg/String", "string data\n")

    def add_tracks(self, moment: Moment, camera: int, tracks: Sequence[Track]) -> None:
        self._add_boxes(moment, camera, "tracks", [(t.box, t.label, t.score, str(t.id)) for t in tracks])

    def add_detections(self, moment: Moment, camera: int, found: Detections) -> None:
        rows = zip(found.boxes.tolist(), found.labels, found.scores.tolist(), strict=True)
        self._add_boxes(moment, camera, "detections", list(rows))

    def _add_boxes(self, moment: Moment, camera: int, topic: str, rows: Sequence[tuple]) -> None:
        header = _header(moment, f"camera_{camera}")
        message = {"header": header, "detections": [_detection(header, *row) for row in rows]}
        self._write(f"camera_{camera}/{topic}", self._array, message, moment)

    def add_state(self, moment: Moment) -> None:
        self._write("state", self._text, {"data": json.dumps(moment.record())}, moment)
        self._file.flush()

    def close(self) -> None:
        with self._file:
            self._writer.finish()

    def _write(self, topic: str, schema: Any, message: dict[str, Any], moment: Moment) -> None:
        time = _nanoseconds(moment)
        self._writer.write_message(f"/masthead/{topic}", schema, message, log_time=time, publish_time=time)


def _nanoseconds(moment: Moment) -> int:
    return 1000 * round(1e6 * max(0, moment.time or moment.seconds))


def _header(moment: Moment, frame: str) -> dict[str, Any]:
    seconds, rest = divmod(_nanoseconds(moment), 10**9)
    return {"stamp": {"sec": seconds, "nanosec": rest}, "frame_id": frame}


def _detection(
    header: dict[str, Any], box: Sequence[float], label: str, score: float, track: str = ""
) -> dict[str, Any]:
    """Its pose is NaN, for unknown: ranges are in the state."""
    x1, y1, x2, y2 = box
    pose = {
        "position": dict.fromkeys("xyz", math.nan),
        "orientation": {"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0},
    }
    return {
        "header": header,
        "results": [
            {
                "hypothesis": {"class_id": label, "score": score},
                "pose": {"pose": pose, "covariance": [0.0] * 36},
            }
        ],
        "bbox": {
            "center": {"position": {"x": (x1 + x2) / 2, "y": (y1 + y2) / 2}, "theta": 0.0},
            "size_x": x2 - x1,
            "size_y": y2 - y1,
        },
        "id": track,
    }
