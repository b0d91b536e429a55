"""USB cameras, through OpenCV."""

import os
import re
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from functools import partial

import av
import cv2
from av.video.reformatter import VideoReformatter

from masthead.errors import InputError
from masthead.media.video import shot_of
from masthead.scene import Shot

DEVICE = re.compile(r"(\d+|/dev/.+?)(?::(\d+)x(\d+))?")
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")  # USB 2 carries little else
_HUNG = 3  # seconds without a frame until it is opened anew; OpenCV would wait 10
_MOST_SPOILT = 30  # frames in a row


def from_device(source: re.Match[str]) -> Generator[Shot]:
    """Until it is unplugged or hangs. Spoilt frames are left out."""
    device, width, height = source.groups()
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(_HUNG))
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # it would complain of each attempt
    backend = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
    capture = cv2.VideoCapture(int(device) if device.isdigit() else device, backend)
    try:
        if not capture.isOpened():
            raise InputError("its device is absent, in use, or not open to this user")
        capture.set(cv2.CAP_PROP_FOURCC, _MJPG)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, int(width or 1280))
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, int(height or 720))
        # OpenCV's own decoder prints a line for each frame with stray bytes, and may repeat the last picture.
        is_jpeg = backend == cv2.CAP_V4L2 and capture.get(cv2.CAP_PROP_FOURCC) == _MJPG
        if is_jpeg:
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        decoder, reformatter, number, spoilt = av.CodecContext.create("mjpeg", "r"), VideoReformatter(), 0, 0
        while capture.grab():
            came_at, shot = time.monotonic(), None
            with suppress(cv2.error, av.FFmpegError):
                is_read, data = capture.retrieve()
                if is_read and not is_jpeg:
                    shot = Shot(partial(cv2.cvtColor, data, cv2.COLOR_BGR2RGB), "", number, came_at)
                elif is_read and (frames := decoder.decode(av.Packet(data.tobytes()))):
                    shot = shot_of(frames[0], reformatter, "", number, came_at)
            number, spoilt = number + 1, 0 if shot else spoilt + 1
            if shot:
                yield shot
            elif spoilt > _MOST_SPOILT:
                raise InputError("its frames cannot be decoded")
        raise InputError("it was unplugged, has hung, or shares a USB port that cannot carry it")
    finally:
        capture.release()
