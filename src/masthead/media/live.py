"""Cameras that are read as they film: network streams through PyAV, and USB devices."""

import math
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from itertools import count

import av
import cv2
from av.video.reformatter import VideoReformatter

from masthead.errors import InputError
from masthead.media.usb import DEVICE, from_device
from masthead.media.video import shot_of
from masthead.scene import Shot

STALE = 0.6  # seconds without a frame, after which a camera is blind
_TIMEOUTS = (4.0, 1.5)  # to connect, and for a packet
_RETRY, _A_WAIT = 0.4, 0.015  # the second: a packet that took longer to read was not there yet
_MOST_LAG, _DRIFT = 0.3, 0.01  # seconds behind a stream; and how fast that is forgiven, as clocks differ
_OPTIONS = {
    "protocol_whitelist": "rtsp,rtsps,rtp,rtmp,rtmps,srt,tcp,udp,tls,http,https",
    "rtsp_transport": "tcp",  # over UDP, a lost packet smears the picture until the next key frame
    "analyzeduration": "100000",
    "fpsprobesize": "0",
}


class LiveCamera:
    """It holds only the newest frame, whose `time` is the time.monotonic() at which it came.

    `fault` says why there is none. It never repeats the source, which may hold a password.
    """

    def __init__(self, source: str, on_change: Callable[[], object] = lambda: None) -> None:
        device = DEVICE.fullmatch(source)
        self._film = partial(from_device, device) if device else partial(_from_stream, source)
        self._on_change, self._closed = on_change, threading.Event()
        self._newest: Shot | None = None
        self.fault: str | None = None
        self._thread = threading.Thread(target=self._keep_reading, daemon=True)
        self._thread.start()

    @property
    def newest(self) -> Shot | None:
        """None while it is blind."""
        shot = self._newest
        return shot if shot and time.monotonic() - shot.time < STALE else None

    def close(self) -> None:
        self._closed.set()
        self._thread.join(STALE)

    def _keep_reading(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(self._film()) as shots:
                    for self._newest in shots:
                        self.fault = None
                        self._on_change()
                        if self._closed.is_set():
                            return
                self.fault = "its stream ended"
            except (av.FFmpegError, cv2.error, InputError) as error:
                self.fault = _cause(error)
            self._newest = None
            self._on_change()
            self._closed.wait(_RETRY)


def _cause(error: Exception) -> str:
    if isinstance(error, av.ExitError):
        return "it does not answer"
    return str(error.strerror) if isinstance(error, av.FFmpegError) else str(error)


def _from_stream(url: str) -> Generator[Shot]:
    """Where decoding falls behind, it leaves out the rest up to a key frame that is fresh."""
    with av.open(url, container_options=_OPTIONS, timeout=_TIMEOUTS) as container:
        if not container.streams.video:
            raise InputError("its stream has no video")
        if container.duration:
            raise InputError("it is a recording and not live; save it as a file")
        stream, reformatter, lag = container.streams.video[0], VideoReformatter(), _Lag()
        stream.codec_context.thread_type = "SLICE"  # each thread for whole frames would hold one back
        numbers, is_skipping, asked_at = count(), False, time.monotonic()
        for packet in container.demux(stream):
            now, stamp = time.monotonic(), packet.pts if packet.dts is None else packet.dts
            had_to_wait = now - asked_at > _A_WAIT
            behind = lag.of(float((stamp or 0) * (stream.time_base or 0)), now, is_skipping and had_to_wait)
            came_at = now if had_to_wait else now - behind
            is_skipping = behind > _MOST_LAG if packet.is_keyframe else is_skipping or behind > STALE
            try:
                frames = [] if is_skipping else stream.decode(packet)
            except av.InvalidDataError:  # the decoder recovers at a later frame
                frames = []
            yield from (shot_of(frame, reformatter, "", next(numbers), came_at) for frame in frames)
            asked_at = time.monotonic()


class _Lag:
    """For how long a packet waited to be read, by the stream's own clock."""

    def __init__(self) -> None:
        self._least, self._at, self._stamp = math.inf, 0.0, 0.0

    def of(self, stamp: float, now: float, is_caught_up: bool) -> float:
        is_new_clock = is_caught_up or stamp <= self._stamp
        self._least = min(now - stamp, math.inf if is_new_clock else self._least + _DRIFT * (now - self._at))
        self._at, self._stamp = now, stamp
        return now - stamp - self._least
