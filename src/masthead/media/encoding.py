"""Writing video, through PyAV."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from masthead.files import written_aside
from masthead.scene.voyage import iso_time

_TICK = Fraction(1, 60_000)  # seconds; divides the periods of 24, 25, 30 and 60 frames a second, NTSC's too
_COARSE, _FINE = "29", "21"  # fixed quantisers, which spare rate control, a quarter of the work
_FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "1000000", "flush_packets": "1"}


@contextmanager
def video_writer(
    path: Path,
    width: int,
    height: int,
    *,
    fine: bool = False,
    start: float | None = None,
    as_it_goes: bool = False,
    pixel_aspect: float = 1,
) -> Iterator[Callable[[np.ndarray, float], None]]:
    """Yield `write(image, seconds)` for an H.264 file, which appears at `path` when the block ends.

    One that is written `as_it_goes` is there at once, and a kill loses only its last second.
    """
    width, height = width + width % 2, height + height % 2  # chroma is stored for 2x2 blocks
    with (
        nullcontext(path) if as_it_goes else written_aside(path) as file,
        av.open(f"file:{file}", "w", container_options=_FRAGMENTS if as_it_goes else None) as container,
    ):
        if start is not None:
            container.metadata["creation_time"] = iso_time(start)
        stream = container.add_stream(
            "libx264", rate=30, options={"preset": "ultrafast", "qp": _FINE if fine else _COARSE}
        )
        codec = stream.codec_context
        codec.width, codec.height, codec.time_base = width, height, _TICK
        codec.thread_type, codec.gop_size = "FRAME", 60  # so that seeking is quick
        codec.colorspace, codec.color_range = Colorspace.ITU601, ColorRange.MPEG  # as OpenCV converts
        codec.sample_aspect_ratio = Fraction(pixel_aspect).limit_denominator(1000)
        last_tick = -1

        def write(image: np.ndarray, seconds: float) -> None:
            nonlocal last_tick
            if image.shape[:2] != (height, width):
                image = cv2.resize(image, (width, height))
            planes: np.ndarray = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            last_tick = max(last_tick + 1, round(seconds / _TICK))
            frame.pts, frame.time_base = last_tick, _TICK
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode())
