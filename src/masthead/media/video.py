"""Reading video files, through PyAV."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from masthead.errors import InputError, NotMediaError
from masthead.media.depth import to_eight_bits
from masthead.media.pictures import MAX_PIXELS
from masthead.scene import Frame, Shot
from masthead.text import posix_time

_TEXT_ART = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg will play a text file as one of these
_PLAYLISTS = {"concat", "hls", "dash"}
_PLANAR = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12"}
_UNSET_CLOCK = 978_307_200  # the start of 2001: a camera that never knew the time says 1904, 1970 or 2000
_RESTART = 1.0  # seconds: a clock that jumps back further has started again, as where recordings are joined
_SHORTFALL = 0.25  # seconds by which a whole file may end before its declared duration


@contextmanager
def _open(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    not_media = NotMediaError(f"{path}: not a picture or a video, or cut short before its index")
    try:
        # A playlist must not reach the network, nor a colon in a name be read as a protocol.
        container = av.open(f"file:{path}", container_options={"protocol_whitelist": "file"})
    except av.FFmpegError:
        raise not_media from None
    with container:
        streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams or not (codec := streams[0].codec_context) or codec.name in _TEXT_ART:
            raise not_media
        if container.format.name in _PLAYLISTS or not codec.width:
            raise not_media
        if codec.width * codec.height > MAX_PIXELS:
            raise InputError(f"{path}: larger than the limit of {MAX_PIXELS // 10**6} megapixels")
        if len(streams) > 1 and streams[0].frames == 1:
            raise InputError(f"{path}: a tiled picture such as HEIC, which cannot be read; save it as JPEG")
        yield container, streams[0]


def count_frames(path: Path) -> int:
    """How many frames the file declares, or 0."""
    with _open(path) as (container, stream):
        seconds = (container.duration or 0) / av.time_base
        return stream.frames or round(seconds * float(stream.guessed_rate or 0))


def duration(path: Path) -> float:
    """The seconds that the file declares, or 0."""
    with _open(path) as (container, _):
        return (container.duration or 0) / av.time_base


def longest_duration(path: Path) -> float:
    """The most seconds that it can last. Joined MPEG-TS files, for one, declare too few."""
    with _open(path) as (container, _):
        is_exact = container.duration and any(name in container.format.name for name in ("mp4", "matroska"))
    return duration(path) if is_exact else math.inf


def start_time(path: Path) -> float | None:
    """The POSIX time at which the file says that it was made."""
    with _open(path) as (container, stream), suppress(KeyError, ValueError):
        time = posix_time((stream.metadata | container.metadata)["creation_time"])
        return time if time > _UNSET_CLOCK else None
    return None


def pixel_aspect(path: str | Path) -> float:
    """A pixel's width over its height, in the upright picture: not 1 in HDV and on many CCTV recorders."""
    with suppress(InputError, av.FFmpegError, StopIteration), _open(Path(path)) as (container, stream):
        if (aspect := float(stream.sample_aspect_ratio or 1)) != 1 and 0.25 <= aspect <= 4:
            return 1 / aspect if round(next(container.decode(stream)).rotation / 90) % 2 else aspect
    return 1.0


def read_video(path: str | Path) -> Iterator[Frame]:
    aspect = pixel_aspect(path)
    return (Frame(shot.image, shot.source, shot.index, shot.time, aspect) for shot in read_shots(path))


def read_shots(path: str | Path) -> Iterator[Shot]:
    """Upright frames, each with its own timestamp. A damaged file gives what it can, then an InputError."""
    with _open(Path(path)) as (container, stream):
        stream.codec_context.thread_type = "AUTO"
        reformatter = VideoReformatter()
        period = 1 / float(stream.guessed_rate or 25)
        origin, time = None, -period
        for index, decoded in enumerate(_decode(container, stream, path)):
            if decoded.time is None:
                time += period
            else:
                if origin is None or decoded.time - origin < time - _RESTART:
                    origin = decoded.time - time - period
                time = max(0.0, decoded.time - origin)
            yield shot_of(decoded, reformatter, str(path), index, time)


def read_shot_at(path: str | Path, seconds: float) -> Shot:
    """The frame that shows so long after the first, or the last."""
    with _open(Path(path)) as (container, stream), suppress(av.FFmpegError):
        stream.codec_context.thread_type, base = "AUTO", float(stream.time_base or 1)
        wanted = (stream.start_time or 0) * base + seconds
        for lead in (0, 12):  # a stream without an index lands after the key frame that is needed
            container.seek(max(0, int((wanted - lead) / base)), stream=stream)
            last = None
            for frame in container.decode(stream):
                if (frame.time or 0) > wanted + 1e-3 and (last or not lead):
                    break
                last = frame
            if last:
                index = round(seconds * float(stream.guessed_rate or 25))
                return shot_of(last, VideoReformatter(), str(path), index, seconds)
    raise InputError(f"{path}: has no frame at {seconds:.1f} s")


def shot_of(
    frame: av.VideoFrame, reformatter: VideoReformatter, source: str, index: int, time: float
) -> Shot:
    return Shot(partial(_upright_rgb, frame, reformatter), source, index, time, _luma(frame))


def _decode(container: InputContainer, stream: av.VideoStream, path: str | Path) -> Iterator[av.VideoFrame]:
    packets = frames = damaged = 0
    is_matroska, end = "matroska" in container.format.name, 0.0
    try:
        for packet in container.demux() if is_matroska else container.demux(stream):
            if packet.pts is not None and packet.time_base:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not stream:
                continue
            packets += packet.size > 0
            damaged += packet.is_corrupt
            try:
                for frame in stream.decode(packet):
                    frames += 1
                    yield frame
            except av.FFmpegError:  # the decoder recovers at a later frame
                damaged += 1
    except av.FFmpegError:
        damaged += 1
    # MP4 and its kin count their packets exactly. Matroska states when its last stream ends.
    is_cut_short = "mp4" in container.format.name and packets < len(stream.index_entries)
    is_cut_short |= is_matroska and end + _SHORTFALL < (container.duration or 0) / av.time_base
    if damaged or is_cut_short or not frames:
        raise InputError(f"{path}: damaged or cut short; {frames} frames could be read")


def _upright_rgb(frame: av.VideoFrame, reformatter: VideoReformatter) -> np.ndarray:
    components = frame.format.components
    if len(components) == 1 and components[0].bits > 8:  # a thermal camera
        deep = frame if "f32" in frame.format.name else reformatter.reformat(frame, format="gray16le")
        image = cv2.cvtColor(to_eight_bits(deep.to_ndarray()), cv2.COLOR_GRAY2RGB)
    else:
        image = reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90)))


def _luma(frame: av.VideoFrame) -> np.ndarray | None:
    """Upright, where the decoder has it as it is."""
    if frame.format.name not in _PLANAR:
        return None
    plane = frame.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(frame.height, plane.line_size)
    return np.rot90(rows[:, : frame.width], round(frame.rotation / 90))
