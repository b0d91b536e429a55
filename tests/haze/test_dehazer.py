import cv2
import numpy as np
import pytest

import masthead
from masthead.haze.dark_channel import dark_channel_dehaze
from masthead.haze.dehazer import remove_haze
from masthead.haze.estimate import COLUMNS, ROWS, Haze


def quay(seed=0):
    """A sky with a clipped sun and a thin mast, over a jumble of shadows and colours."""
    rng = np.random.default_rng(seed)
    image = np.linspace([120, 160, 220], [200, 215, 230], 360)[:, None].repeat(640, axis=1).astype(np.uint8)
    image[180:] = cv2.resize(
        (255 * rng.random((30, 80, 3)) ** 2).astype(np.uint8), (640, 180), interpolation=0
    )
    cv2.circle(image, (500, 60), 25, (255, 255, 255), cv2.FILLED)
    image[20:180, 200:202] = 10
    return image


def hazed(image, far, near, air=210):
    transmission = np.linspace(far, near, len(image))[:, None, None]
    return (image * transmission + air * (1 - transmission)).round().astype(np.uint8)


@pytest.mark.parametrize(("far", "near"), [(0.6, 0.6), (0.25, 0.25), (0.3, 0.7)])
def test_it_beats_the_dark_channel_and_the_haze(far, near):
    clear, hazy = quay(), hazed(quay(), far, near)
    ours, textbook = (cv2.PSNR(method(hazy), clear) for method in (masthead.dehaze, dark_channel_dehaze))
    assert ours > 4 + max(textbook, cv2.PSNR(hazy, clear))


def test_a_clear_picture_comes_back_as_it_is():
    assert np.array_equal(masthead.dehaze(quay()), quay())


def test_a_mast_has_no_halo_and_the_sky_no_bands():
    sky = masthead.dehaze(hazed(quay(), 0.5, 0.5))[30:170].astype(int)
    assert abs(sky[:, [199, 202]] - sky[:, [190, 211]]).max() <= 2
    assert abs(np.diff(sky[:, 100], axis=0)).max() <= 4


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (20, 8000), (8000, 20), (721, 1283)])
def test_any_size_follows_the_formula(shape):
    image = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    haze = Haze(np.full((ROWS, COLUMNS), 0.4, np.float32), np.array([190, 200, 215]))
    assert abs(remove_haze(image, haze) - ((image - haze.air) / 0.4 + haze.air).clip(0, 255)).max() <= 1
    assert masthead.dehaze(image).shape == image.shape


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_flat_picture_stays_as_it_is(level):
    assert (masthead.dehaze(np.full((90, 160, 3), level, np.uint8)) == level).all()


def test_a_video_does_not_jump_when_a_dark_hull_passes_but_follows_a_cut():
    hazy, dehazer = hazed(quay(), 0.5, 0.5), masthead.Dehazer()
    with_hull = hazy.copy()
    with_hull[300:, :120] = 5
    before, after = dehazer(hazy, 0), dehazer(with_hull, 0.04)
    assert cv2.absdiff(before, after)[:300].mean() < 2
    assert np.array_equal(dehazer(quay(1), 0.08), quay(1))
