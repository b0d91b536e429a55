import numpy as np
import pytest
from samples import marked_picture, write_video

from masthead import InputError, read_frames
from masthead.media.encoding import video_writer
from masthead.media.video import read_shot_at


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "12:30 航道.mov"])
def test_frames_keep_their_own_times(tmp_path, name):
    path = write_video(tmp_path / name, [marked_picture()] * 4, milliseconds=[1000, 1040, 1500, 1510])
    assert [frame.time for frame in read_frames(path)] == pytest.approx([0, 0.04, 0.5, 0.51])


def test_a_bare_stream_falls_back_on_its_declared_rate(tmp_path):
    path = write_video(tmp_path / "a.dat", [marked_picture()] * 3, format="h264")
    assert [frame.time for frame in read_frames(path)] == pytest.approx([0, 0.04, 0.08])


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_rotation_tag_is_undone(tmp_path, degrees):
    stored = np.ascontiguousarray(np.rot90(marked_picture(), -degrees // 90))  # the tag is anticlockwise
    frame = next(read_frames(write_video(tmp_path / "a.mp4", [stored], rotation=degrees)))
    assert np.abs(frame.image.astype(int) - marked_picture()).mean() < 3


def test_thermal_video_is_stretched(tmp_path):
    heat = np.where(marked_picture()[..., 0] > 99, 7600, 7450).astype(np.uint16)
    frame = next(read_frames(write_video(tmp_path / "a.mkv", [heat], codec="ffv1", pixels="gray16le")))
    assert (frame.image.min(), frame.image.max()) == (0, 255)


def test_a_video_cut_short_gives_its_frames_and_then_says_so(tmp_path):
    noise = np.random.default_rng(0).integers(255, size=(40, 64, 96, 3), dtype=np.uint8)
    path = write_video(tmp_path / "a.mp4", noise, options={"movflags": "faststart"})
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = []
    with pytest.raises(InputError, match=r"a\.mp4: damaged or cut short"):
        frames.extend(read_frames(path))
    assert 5 < len(frames) < 40


def test_text_is_not_played_as_video(tmp_path):
    (tmp_path / "notes.txt").write_text("The tide turned at noon.\n" * 200)
    with pytest.raises(InputError, match="not a picture or a video"):
        list(read_frames(tmp_path / "notes.txt"))


def test_written_video_keeps_colours_and_times_at_an_odd_size(tmp_path):
    with video_writer(tmp_path / "a.mp4", 97, 65) as write:
        for time in (0, 0.04, 0.5):
            write(np.full((65, 97, 3), (200, 90, 30), np.uint8), time)
    frames = list(read_frames(tmp_path / "a.mp4"))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.04, 0.5])
    assert frames[0].image.mean(axis=(0, 1)) == pytest.approx([200, 90, 30], abs=4)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_seeking_gives_the_frame_that_reading_does(tmp_path, name):
    with video_writer(tmp_path / name, 64, 48) as write:
        for number in range(200):
            write(np.full((48, 64, 3), number, np.uint8), number / 25)
    frames = list(read_frames(tmp_path / name))
    for frame in (frames[n] for n in (0, 59, 61, 150, 199)):
        assert (read_shot_at(tmp_path / name, frame.time).image == frame.image).all()
