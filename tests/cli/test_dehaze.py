import numpy as np
import pytest
from PIL import Image
from samples import write_video

from masthead import dehaze, read_frames, read_picture


@pytest.fixture
def hazy(scene):
    return (scene[::4, ::4] * 0.4 + 125).astype(np.uint8)


def test_a_picture_is_written_as_the_library_gives_it(masthead, tmp_path, hazy):
    Image.fromarray(hazy).save(tmp_path / "a.png")
    assert masthead("dehaze", "a.png", "--out", "b.png").returncode == 0
    assert np.array_equal(read_picture(tmp_path / "b.png"), dehaze(hazy)) and dehaze(hazy).std() > hazy.std()


def test_a_folder_is_mirrored_past_a_bad_file_and_its_own_copies(masthead, tmp_path, hazy):
    (tmp_path / "in/航道").mkdir(parents=True)
    Image.fromarray(hazy).save(tmp_path / "in/航道/a.JPG")
    write_video(tmp_path / "in/b.mkv", [hazy] * 3, milliseconds=[0, 40, 200])
    (tmp_path / "in/bad.jpg").write_text("no picture")
    (tmp_path / "in/notes.txt").write_text("no picture")
    for _ in range(2):
        result = masthead("dehaze", "in", "--out", "in/clear", "--replace")
        assert result.returncode == 1 and "bad.jpg" in result.stderr and "notes" not in result.stderr
    assert {path.name for path in (tmp_path / "in/clear").rglob("*")} == {"航道", "a.JPG", "b.mkv"}
    assert [frame.time for frame in read_frames(tmp_path / "in/clear/b.mkv")] == pytest.approx([0, 0.04, 0.2])


@pytest.mark.parametrize(
    ("out", "cause"),
    [("other.png", "exists"), ("a.png", "original"), (".", "original"), ("b.mp4", "must end")],
)
def test_an_original_is_never_replaced_nor_a_format_guessed(masthead, tmp_path, hazy, out, cause):
    Image.fromarray(hazy).save(tmp_path / "a.png")
    (tmp_path / "other.png").write_text("mine")
    result = masthead("dehaze", "a.png", "--out", out)
    assert result.returncode == 1 and cause in result.stderr
    assert np.array_equal(read_picture(tmp_path / "a.png"), hazy) and len(list(tmp_path.iterdir())) == 2
    assert (tmp_path / "other.png").read_text() == "mine"
