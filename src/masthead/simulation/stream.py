"""A video, or pictures as they are made, sent as a live camera to an RTSP server such as mediamtx."""

import threading
import time
from contextlib import suppress
from fractions import Fraction
from itertools import count
from pathlib import Path

import av
import numpy as np


class Publisher:
    """It repeats the video, which must have no B-frames, in real time and as it is encoded."""

    def __init__(self, video: str | Path, url: str) -> None:
        self._closed, self.paused = threading.Event(), threading.Event()
        self._source = av.open(f"file:{video}")
        self._server = av.open(url, "w", format="rtsp", container_options={"rtsp_transport": "tcp"})
        self._stream = self._server.add_stream_from_template(self._source.streams.video[0])
        self._server.start_encoding()
        self._thread = threading.Thread(target=self._play, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _play(self) -> None:
        with suppress(av.FFmpegError), self._source, self._server:
            packets = [packet for packet in self._source.demux(video=0) if packet.size]
            base, began = packets[0].time_base or 1, time.monotonic()
            step = ((packets[-1].pts or 0) - (packets[0].pts or 0)) / (len(packets) - 1)
            for number in count():
                if self._closed.wait(began + number * step * base - time.monotonic()):
                    return
                original = packets[number % len(packets)]
                packet = av.Packet(bytes(original))
                packet.stream, packet.time_base = self._stream, original.time_base
                packet.pts = packet.dts = round(number * step)
                packet.is_keyframe = original.is_keyframe
                if not self.paused.is_set():
                    self._server.mux(packet)


class Encoder:
    """It sends each RGB picture at once, as H.264 that is stamped with the time of its sending."""

    def __init__(self, url: str, size: tuple[int, int]) -> None:
        self._server = av.open(url, "w", format="rtsp", container_options={"rtsp_transport": "tcp"})
        options = {"preset": "ultrafast", "tune": "zerolatency", "g": "10", "threads": "1"}
        self._stream = self._server.add_stream("libx264", 10, options=options)
        self._stream.width, self._stream.height = size
        self._stream.codec_context.time_base = Fraction(1, 1000)
        self._began, self.close = time.monotonic(), self._server.close

    def send(self, image: np.ndarray) -> None:
        frame = av.VideoFrame.from_ndarray(image, "rgb24")
        frame.pts = round(1000 * (time.monotonic() - self._began))
        self._server.mux(self._stream.encode(frame))
