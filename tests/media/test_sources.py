import io

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import detections, marked_picture, write_video

from masthead import InputError, draw_detections, read_frames
from masthead.media.annotated import AnnotatedCopies
from masthead.media.sources import find_sources
from masthead.scene import Detections, Frame


def test_raw_motion_jpeg_is_a_video(tmp_path):
    Image.fromarray(marked_picture()).save(one := io.BytesIO(), "JPEG")
    (tmp_path / "a.mjpeg").write_bytes(one.getvalue() * 5)
    assert len(list(read_frames(tmp_path / "a.mjpeg"))) == 5


@pytest.mark.parametrize("pages", [3, 16, 20])
@pytest.mark.parametrize(("kind", "channels"), [(np.uint16, 3), (np.float64, 1)])
def test_every_page_of_a_thermal_tiff_is_stretched(tmp_path, kind, channels, pages):
    page = np.where(marked_picture()[..., :channels] > 100, 7600, 7450).astype(kind)
    cv2.imwritemulti(tmp_path / "a.tif", [page] * pages)
    assert [np.ptp(frame.image) for frame in read_frames(tmp_path / "a.tif")] == [255] * pages


def test_a_cut_matroska_file_says_so(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(50, 64, 96, 3), dtype=np.uint8)
    path = write_video(tmp_path / "a.mkv", list(noise))
    assert len(list(read_frames(path))) == 50
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short"):
        list(read_frames(path))


def test_time_goes_on_where_recordings_were_joined(tmp_path):
    path = write_video(tmp_path / "a.ts", [marked_picture()] * 40)
    path.write_bytes(path.read_bytes() * 2)
    times = []
    try:
        times.extend(frame.time for frame in read_frames(path))
    except InputError:  # the seam may count as damage
        assert len(times) > 70
    assert np.diff(times).min() > 0


def test_linked_folders_are_searched_once(tmp_path):
    for folder in ("card", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere/a.jpg").touch()
    (tmp_path / "card/link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "card/loop").symlink_to(tmp_path / "card")
    assert [str(source.name) for source in find_sources([tmp_path / "card"], pytest.fail)] == ["link/a.jpg"]


def annotate(out, source, frames=1, ending=None):
    with AnnotatedCopies(out) as copies:
        for index in range(frames):
            copies.add(
                source.relative_to(source.parent), Frame(marked_picture(), str(source), index), detections()
            )
        if ending:
            raise ending


@pytest.mark.parametrize("stem", ["a", "浮" * 83])
def test_a_later_run_replaces_only_the_copy_of_the_same_source(tmp_path, stem):
    for day in ("monday", "tuesday", "monday", "tuesday", "friday"):
        annotate(tmp_path, tmp_path / day / f"{stem}.jpg")
    assert len(list(tmp_path.glob("*.jsonl"))) == 3


def test_a_closed_pipe_leaves_the_earlier_copy(tmp_path):
    annotate(tmp_path, tmp_path / "a.tif", frames=3)
    with pytest.raises(GeneratorExit):
        annotate(tmp_path, tmp_path / "a.tif", ending=GeneratorExit)
    assert len((tmp_path / "a.detected.jsonl").read_text().splitlines()) == 3


def test_classes_in_any_script_get_captions_that_differ():
    def drawn(classes):
        found = Detections(np.float32([[20, 30, 60, 50]]), np.float32([0.5]), np.array([0]), classes)
        return draw_detections(marked_picture(), found)

    assert (drawn(("浮标",)) != drawn(("??",))).any()
    assert (drawn(("bouée",)) != drawn(("class 0",))).any()
