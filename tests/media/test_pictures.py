import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import marked_picture

from masthead import InputError, read_frames, read_picture
from masthead.media.pictures import picture_size


@pytest.mark.parametrize(
    ("mode", "name", "kind"),
    [
        ("L", "a.png", "PNG"),
        ("LA", "a.png", "PNG"),
        ("RGBA", "a.png", "PNG"),
        ("P", "a.gif", "GIF"),
        ("CMYK", "a.JPG", "JPEG"),
        ("RGB", "a.webp", "WEBP"),
        ("RGB", "really-a-png.jpg", "PNG"),
        ("RGB", "really-a-png.mp4", "PNG"),
        ("RGB", "航道 é 100%d/浮标.jpg", "JPEG"),
    ],
)
def test_every_kind_of_file_gives_the_plain_picture(tmp_path, mode, name, kind):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(marked_picture()).convert(mode, palette=Image.Palette.ADAPTIVE).save(path, kind)
    (frame,) = read_frames(path)
    assert frame.time is None
    assert np.abs(frame.image.astype(int) - marked_picture()).mean() < 2


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, -1)])
def test_exif_orientation_is_undone(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"a{suffix}"
    Image.fromarray(np.rot90(marked_picture(), turns)).save(path, exif=exif)
    assert np.abs(read_picture(path).astype(int) - marked_picture()).mean() < 2
    assert picture_size(path) == (96, 64)


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [
        ("a.png", np.uint16, 1),
        ("a.tif", np.uint16, 1),
        ("a.png", np.uint16, 3),
        ("a.tif", np.uint16, 3),
        ("a.tif", np.float32, 1),
        ("a.tif", np.float64, 1),
    ],
)
def test_a_small_warm_boat_stands_out_despite_dead_pixels(tmp_path, name, dtype, channels):
    heat = np.random.default_rng(0).normal(7450, 5, (256, 320))
    heat[100:104, 100:112] = 7600
    heat[0, :3] = 0, 65535, np.nan if np.issubdtype(dtype, np.floating) else 0
    cv2.imwrite(str(tmp_path / name), np.dstack([heat] * channels).astype(dtype))
    image = read_picture(tmp_path / name)
    assert image.shape == (256, 320, 3)
    assert image[100:104, 100:112].mean() - np.median(image) > 100


def test_an_animation_has_timed_frames_and_a_stack_has_pages(tmp_path):
    first, *rest = (Image.new("RGB", (8, 8), (60 * k,) * 3) for k in range(3))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=[100, 300, 100])
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    assert [frame.time for frame in read_frames(tmp_path / "a.gif")] == pytest.approx([0, 0.1, 0.4])
    assert [(f.time, f.image[0, 0, 0]) for f in read_frames(tmp_path / "a.tif")] == [
        (None, 0),
        (None, 60),
        (None, 120),
    ]


def huge_png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 50_000, 50_000, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(1000)))


NOISY_JPEG = cv2.imencode(".jpg", np.random.default_rng(0).integers(255, size=(99, 99), dtype=np.uint8))[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"not a picture\n" * 50, "not a picture"),
        (NOISY_JPEG.tobytes()[:2000], "truncated"),
        (huge_png(), "limit"),
        (None, "No such file"),
    ],
    ids=["empty", "text", "truncated", "huge", "missing"],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.jpg").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.jpg: .*{cause}"):
        list(read_frames(tmp_path / "bad.jpg"))
