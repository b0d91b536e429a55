import cv2
import numpy as np
import pytest
from samples import SHARED, needs_shared, ring_pictures, sea_sphere

import masthead
from masthead.geometry.camera import Lens, View, angles_of, rig_from_camera, wrapped
from masthead.panorama.seams import arc
from masthead.panorama.sheet import Sheet
from masthead.panorama.stitcher import layout, views_of
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.ring import cut_view


@pytest.fixture(scope="module")
def sphere():
    return sea_sphere()


@pytest.fixture(scope="module")
def ring(sphere):
    return ring_pictures(sphere)


def worst_error_deg(result, views):
    truth = np.array([angles_of(views[number].rotation) for number in result.placed])
    found = np.radians([[c.yaw_deg, c.pitch_deg, c.roll_deg] for c in result.rig.cameras])
    return np.degrees(abs(wrapped(found - truth + [truth[0, 0], 0, 0]))).max()


def true_rig(views):
    return Rig(cameras=[Camera.of(view, str(number), None) for number, view in enumerate(views)])


def test_a_ring_of_sky_and_ripples_is_placed_levelled_and_closed(ring):
    views, images = ring
    result = masthead.stitch(images, hfov_deg=80)
    assert result.placed == list(range(6)) and result.levelled_by_horizon
    assert worst_error_deg(result, views) < 0.15 and layout(result.rig, images)["closed"]
    assert result.image[len(result.image) // 2].min() > 0


def test_an_arc_is_not_forced_shut(ring):
    views, images = ring
    result = masthead.stitch(images[:5], hfov_deg=80)
    assert worst_error_deg(result, views) < 0.15 and not layout(result.rig, images[:5])["closed"]


def test_a_ring_with_one_bare_overlap_still_closes(ring):
    views, images = ring
    bare = images[0].copy()
    bare[:, :190] = cv2.blur(bare, (151, 1))[:, :190].mean(axis=1, keepdims=True)
    result = masthead.stitch([bare, *images[1:]], hfov_deg=80)
    assert worst_error_deg(result, views) < 0.3 and layout(result.rig, images)["closed"]


@pytest.mark.parametrize(("stated", "k1"), [(None, 0), (84, 0), (86, -0.1)])
def test_the_lens_is_found_where_it_is_unknown_misstated_or_distorts(sphere, stated, k1):
    views, images = ring_pictures(sphere, seed=1, k1=k1)
    result = masthead.stitch(images, hfov_deg=stated)
    assert len(result.placed) == 6 and worst_error_deg(result, views) < 0.3
    assert views_of(result.rig, images)[0].lens.hfov == pytest.approx(views[0].lens.hfov, abs=0.005)


def test_order_and_a_caption_in_every_picture_do_not_mislead(ring):
    order = [2, 0, 5, 3, 1, 4]
    views, images = [ring[0][n] for n in order], [ring[1][n].copy() for n in order]
    for image in images:
        cv2.putText(image, "2027-01-04 12:00:07 CAMERA", (10, 30), 0, 0.9, (255, 255, 255), 2)
    result = masthead.stitch(images, hfov_deg=80)
    assert len(result.placed) == 6 and worst_error_deg(result, views) < 0.3


def test_a_stranger_is_left_out_and_a_lost_camera_is_a_failure(ring):
    images, stranger = ring[1], ring_pictures(sea_sphere(seed=5), count=1)[1][0]
    result = masthead.stitch([*images[:2], stranger, *images[2:]], hfov_deg=80)
    assert list(result.strangers) == [2] and not result.failures and len(result.placed) == 6
    result = masthead.stitch([*images[:2], stranger, images[3], 0 * stranger, images[5]], hfov_deg=80)
    assert result.placed == [0, 1, 5] and not result.strangers
    assert (
        "matches picture 1 or picture 3" in result.failures[2] and "too little detail" in result.failures[4]
    )


@pytest.mark.parametrize("size", [(1, 1), (8000, 20), (270, 480)])
@pytest.mark.parametrize("method", ["default", "published"])
def test_blank_pictures_are_refused_by_name(size, method):
    with pytest.raises(masthead.InputError, match="picture 1: it shows too little"):
        masthead.stitch([np.zeros((*size, 3), np.uint8)] * 2, method=method)


@pytest.mark.parametrize("method", ["default", "published"])
def test_a_panorama_is_the_sphere_at_one_exposure_however_the_cameras_change_theirs(sphere, ring, method):
    views, images = ring
    stitcher, sheet = masthead.Stitcher(true_rig(views), method), Sheet.around(views)
    x, y = np.meshgrid(np.arange(sheet.width) + 0.5, np.arange(sheet.height) + 0.5)
    places = np.dstack([x / sheet.width * 2400, 600 - (sheet.top - y / sheet.scale) / np.pi * 1200]) - 0.5
    truth = cv2.remap(sphere, places.astype(np.float32), None, cv2.INTER_CUBIC, None, cv2.BORDER_WRAP)
    for frame in (images, [images[0] // 2, *images[1:]]):
        panorama = stitcher(frame)
        seen = panorama.any(axis=2)
        gain = panorama[seen].mean() / truth[seen].mean()
        errors = abs(panorama[seen] - gain * truth[seen])
        assert seen.mean() > 0.75 and errors.mean() < 1 and np.percentile(errors, 99) < 6


@pytest.mark.parametrize("gain", [0.3, 0])
def test_one_dark_or_dead_camera_dims_no_other(ring, gain):
    stitcher = masthead.Stitcher(true_rig(ring[0]))
    darkest = np.argmin([image.mean() for image in ring[1]])
    dimmed = [(image * gain).astype(np.uint8) if n == darkest else image for n, image in enumerate(ring[1])]
    before, after = (stitcher(images)[100:180].mean(axis=(0, 2)) for images in (ring[1], dimmed))
    assert (abs(after / before - 1) < 0.06).mean() > (0.99 if gain else 0.75)


def test_a_short_arc_that_looks_down_is_levelled_by_the_horizon_and_not_by_surf(sphere):
    sphere = sphere.copy()
    sphere[630:634] = 255
    lens = Lens.spanning(np.radians(40), 480, 270)
    views = [View(lens, rig_from_camera(*np.radians([yaw, -8, 0]))) for yaw in (0, 25, 50)]
    result = masthead.stitch([cut_view(sphere, view) for view in views], hfov_deg=40)
    assert result.levelled_by_horizon and worst_error_deg(result, views) < 0.3


def test_what_moved_between_two_pictures_shows_no_ghost(ring):
    views, images = ring[0][:2], [image.copy() for image in ring[1][:2]]
    cv2.circle(images[0], (425, 200), 7, (255, 0, 0), -1)
    panorama = masthead.Stitcher(true_rig(views))(images).astype(int)
    redness = panorama[..., 0] - panorama[..., 2]
    assert ((redness > 0) & (redness < 180)).sum() < 60  # its rim alone


def test_the_arc_is_two_quarter_circles():
    assert arc(np.array([0, 0.3, 0.5, 0.7, 1])) == pytest.approx([0, 0.1, 0.5, 0.9, 1])


@needs_shared
@pytest.mark.parametrize("method", ["default", "published"])
def test_real_photographs_with_a_stranger(method):
    images = [masthead.read_picture(path) for path in sorted(SHARED.glob("panorama/weir/*"))]
    result = masthead.stitch(images, method=method)
    assert result.placed == [0, 1, 2] and list(result.strangers) == [3]
