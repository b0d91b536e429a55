"""Stitching files: pictures, videos or a rig file in, and a panorama out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from masthead.errors import InputError
from masthead.files import file_key
from masthead.media.pictures import WRITTEN_SUFFIXES, write_picture
from masthead.media.retouch import VIDEO_SUFFIXES, refuse_to_replace, write_video
from masthead.media.sources import OnError, expected_frames, find_sources, read_frames
from masthead.overlap import map_ahead, usable_cores
from masthead.panorama.stitcher import FittedRig, Method, Stitcher, fit_rig, layout
from masthead.rig.bare import rig_for
from masthead.rig.file import MAX_CAMERAS, Rig, is_rig_file
from masthead.rig.moments import files_of, read_moments, watched_moments
from masthead.scene import Frame

_APART = 1.0  # seconds between the moments of a video that a fit may use


class StitchJob:
    """Fits a rig, unless it is given one. A file that cannot be read goes to `on_error`, and is left out."""

    def __init__(
        self,
        paths: Sequence[Path],
        out: Path,
        on_error: OnError,
        *,
        hfov_deg: float | None = None,
        method: Method = "default",
        rig_out: Path | None = None,
        replace: bool = False,
    ) -> None:
        self._out, self._method, self._rig_out = out, method, rig_out
        self._on_error = on_error
        rig = _given_rig(paths, hfov_deg)
        outputs = [out, rig_out] if rig_out else [out]
        files = files_of(rig) if rig else _readable(paths, outputs, on_error)
        self._first = next(read_moments(files)) if files else []
        suffixes = VIDEO_SUFFIXES if self._first and self._first[0].time is not None else WRITTEN_SUFFIXES
        if self._first and out.suffix.lower() not in suffixes:
            raise InputError(f"{out}: this panorama's name must end in one of {', '.join(suffixes)}")
        if rig_out and not is_rig_file(rig_out):
            raise InputError(f"{rig_out}: a rig file's name must end in .toml")
        for output in outputs:
            refuse_to_replace(output, {file_key(path) for path in (*paths, *files)}, replace)

        self._given = files
        if rig:
            self.fitted = FittedRig(rig, list(range(len(files))), {}, {}, False)
        else:
            self.fitted = fit_rig(self._moments_apart(), files, hfov_deg, method)
        self._files = [files[number] for number in self.fitted.placed]
        self._first = [self._first[number] for number in self.fitted.placed]

    def expected_frames(self) -> int:
        return expected_frames(self._files[0])

    def record(self) -> dict[str, Any]:
        """The JSON object of `masthead stitch`."""
        record = layout(self.fitted.rig, [frame.image for frame in self._first])
        for camera, file in zip(record["cameras"], self._files, strict=True):
            camera["source"] = str(file)
        reasons = sorted((self.fitted.strangers | self.fitted.failures).items())
        left_out = [{"source": str(self._given[number]), "reason": reason} for number, reason in reasons]
        return record | {"levelled_by_horizon": self.fitted.levelled_by_horizon, "left_out": left_out}

    def write(self) -> Iterator[Frame]:
        """Yields each frame that is done."""
        if self._rig_out and self.fitted.failures:  # it would look whole, and its bow might be another camera
            self._on_error(InputError(f"{self._rig_out} was not written, since a camera has no place in it"))
        elif self._rig_out:
            self.fitted.rig.save(self._rig_out)
        stitcher = Stitcher(self.fitted.rig, self._method)

        def panorama(frames: Sequence[Frame]) -> Frame:
            return Frame(
                stitcher([frame.image for frame in frames]), str(self._out), frames[0].index, frames[0].time
            )

        moments = watched_moments(self.fitted.rig, self._on_error)
        first = panorama(next(moments))
        if first.time is None:
            write_picture(self._out, first.image)
            yield first
        else:
            yield from write_video(self._out, chain([first], map_ahead(panorama, moments, usable_cores())))

    def _moments_apart(self) -> Iterator[list[Any]]:
        yield [frame.image for frame in self._first]
        if self._first[0].time is None:
            return
        due = _APART
        with suppress(InputError):  # writing will come to the same fault, and keep what lies before it
            for frames in read_moments(self._given):
                if (time := frames[0].time or 0) >= due:
                    due = time + _APART
                    yield [frame.image for frame in frames]


def _given_rig(paths: Sequence[Path], hfov_deg: float | None) -> Rig | None:
    if not any(map(is_rig_file, paths)):
        return None
    if len(paths) > 1 or hfov_deg is not None:
        raise InputError("a rig file names its own sources and lenses; give it alone, and without --hfov")
    return rig_for(paths[0])[0]


def _readable(paths: Sequence[Path], outputs: Sequence[Path], on_error: OnError) -> list[Path]:
    """A panorama of an earlier run, in a folder that is given, is passed over."""
    earlier = {file_key(path) for path in outputs} - {file_key(path) for path in paths}
    sources = [source for source in find_sources(paths, on_error) if file_key(source.path) not in earlier]
    if (count := sum(source.is_expected for source in sources)) > MAX_CAMERAS:
        raise InputError(f"stitching takes up to {MAX_CAMERAS} pictures or videos, not {count}")
    if len(paths) == 1:  # in a folder, `cam 2` comes before `cam 10`
        sources.sort(key=lambda source: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(source.name)))
    files = []
    for source in sources:
        with source.reporting(on_error):
            next(read_frames(source.path))
            files.append(source.path)
    return files
