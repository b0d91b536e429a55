"""The chain with a detector that finds coloured blocks, so that only the tracking is on trial."""

import gc
from itertools import groupby

import cv2
import numpy as np
import pytest
from samples import detections, sea_sphere

from masthead import Detector, InputError, Watch
from masthead.geometry.camera import Lens, View, rays_along, rig_from_camera
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.ring import cut_view

SPHERE, LENS = sea_sphere(), Lens.spanning(np.radians(60), 480, 270)


class Blocks(Detector):
    """Red ones are vessels and green ones people, as sure as they are bright."""

    def __call__(self, image):
        rows = []
        for channel, class_id in ((0, 0), (1, 2)):
            is_block = (image[..., 2] < 25) & (image[..., channel] > 30)
            for x, y, w, h, _ in cv2.connectedComponentsWithStats(is_block.astype(np.uint8))[2][1:]:
                rows.append((x, y, x + w, y + h, image[y + h // 2, x + w // 2, channel] / 255, class_id))
        return detections(*rows)

    def look_for(self, image, expected):
        return detections()


def watch_over(
    seconds, blocks, rate=10, yaws=(0,), turn=lambda time: (0, 0, 0), retouch=lambda image, time: image
):
    """`blocks(time)` gives rows of bearing and elevation, half width and height in degrees, and colour."""
    rig = Rig(cameras=[Camera(name=str(yaw), hfov_deg=60, yaw_deg=yaw) for yaw in yaws])
    watch, moments = Watch(rig, detector=Blocks(kinds=False)), []
    for time in (np.arange(round(seconds * rate)) / rate).tolist():
        images = []
        for yaw in yaws:
            view = View(
                LENS, rig_from_camera(*np.radians(turn(time))) @ rig_from_camera(np.radians(yaw), 0, 0)
            )
            image = cut_view(SPHERE, view, 1 + 0.04 * (len(moments) % 2))
            for bearing, elevation, half, height, colour in blocks(time):
                corners = np.radians([[bearing - half, elevation + height], [bearing + half, elevation]])
                pixels = np.column_stack(view.pixels(rays_along(*corners.T)))
                if np.isfinite(pixels).all():
                    cv2.rectangle(image, *pixels.round().astype(int), colour, cv2.FILLED)
            images.append(retouch(image, time))
        moments.append(watch.update(time, images))
    return moments


def ids_of(moments):
    return {track.id for moment in moments for track in moment.tracks}


def kinds_over_time(moments):
    return [kinds for kinds, _ in groupby([alert.kind for alert in moment.alerts] for moment in moments)]


@pytest.mark.parametrize("rate", [5, 10, 30])
def test_a_plain_vessel_has_its_track_within_half_a_second_at_any_rate(rate):
    moments = watch_over(1, lambda time: [(10, -1, 2, 2, (200, 0, 0))] * (time >= 0.25), rate)
    first = next(moment for moment in moments if moment.tracks)
    assert first.seconds <= 0.75 and ids_of(moments) == {1}
    assert np.degrees(first.tracks[0].relative_bearing) == pytest.approx(10, abs=0.2)
    assert (first.time, first.tracks[0].bearing, first.tracks[0].range, first.tracks[0].place) == (None,) * 4


def test_an_8_px_speck_keeps_one_track_while_the_boat_rolls_and_yaws():
    moments = watch_over(
        6,
        lambda time: [(22, -1, 0.4, 0.8, (200, 0, 0))],
        turn=lambda t: (3 * np.sin(t), 0, 6 * np.sin(1.5 * t)),
    )
    assert ids_of(moments) == {1} and all(moment.tracks[0].box for moment in moments[5:])


def test_a_faint_speck_is_confirmed_in_time_and_a_glint_never():
    glints = [(-15, -5, 1, 1, (0, 250, 0))]
    moments = watch_over(
        3, lambda time: [(5, -0.5, 0.6, 0.6, (70, 0, 0))] + glints * (round(30 * time) % 23 < 2), rate=30
    )
    assert ids_of(moments) == {1} and moments[-1].tracks[0].label == "vessel" and not moments[8].tracks
    assert kinds_over_time(moments) == [[]]


def test_tracks_that_come_and_go_leave_nothing_behind():
    watch, held = Watch(Rig(cameras=[Camera(name="bow", hfov_deg=60)]), detector=Blocks(kinds=False)), []
    seas = [cut_view(SPHERE, View(LENS, np.eye(3)), gain) for gain in (1, 1.04)]
    for second in range(600):
        image, left = seas[second % 2].copy(), 30 + second // 4 % 7 * 60
        image[120:140, left : left + 30] = (200, 0, 0)
        moment = watch.update(second, [image])
        if second % 280 == 39:
            gc.collect()
            held.append(len(gc.get_objects()))
    assert max(track.id for track in moment.tracks) > 100 and held[2] - held[1] < 50


def test_one_track_through_occlusion_and_into_the_next_camera_with_no_box_while_unseen():
    moments = watch_over(
        10, lambda time: [(-15 + 3 * time, -1, 2, 2, (200, 0, 0))] * (not 4 < time < 6), yaws=(-25, 25)
    )
    assert ids_of(moments) == {1} and moments[55].tracks[0].box is None
    assert (moments[10].tracks[0].camera, moments[-1].tracks[0].camera) == ("-25", "25")
    assert np.degrees(moments[55].tracks[0].relative_bearing) == pytest.approx(1.5, abs=1.5)


@pytest.mark.parametrize(("drift", "alerts"), [(0, [[], ["steady-bearing"]]), (1, [[]])])
def test_growing_on_a_steady_bearing_is_an_alert_that_does_not_flicker(drift, alerts):
    jitter = np.random.default_rng(0).uniform(0.93, 1.07, 200)
    moments = watch_over(
        18,
        lambda t: [(drift * t - 8, -0.3, (size := jitter[round(5 * t)] * 120 / (45 - t)), size, (200, 0, 0))],
        rate=5,
    )
    assert kinds_over_time(moments) == alerts


@pytest.mark.parametrize(("aboard", "alerts"), [(False, [[], ["person-in-water"]]), (True, [[]])])
def test_a_person_is_an_alert_unless_aboard(aboard, alerts):
    moments = watch_over(
        2, lambda time: [(0, -8, 8, 6, (200, 0, 0))] * aboard + [(3, -6, 0.6, 1.5, (0, 200, 0))]
    )
    assert kinds_over_time(moments) == alerts


@pytest.mark.parametrize(
    ("health", "fault"), [("blind", None), ("blind", 4), ("covered", 100), ("frozen", "still")]
)
def test_a_camera_that_fails_says_so_and_recovers(health, fault):
    still = cut_view(SPHERE, View(LENS, np.eye(3)))
    broken = (
        still
        if fault == "still"
        else fault and (fault + np.linspace(0, 16, 480)[:, None] + 0 * still).astype(np.uint8)
    )
    moments = watch_over(
        7, lambda time: [(0, -1, 2, 2, (200, 0, 0))], retouch=lambda image, t: broken if 1 <= t < 4 else image
    )
    assert moments[35].health == health and not any(track.box for track in moments[35].tracks)
    assert kinds_over_time(moments) == [[], [f"camera-{health}"], []] and moments[-1].tracks[0].box


def test_wrong_frames_are_refused():
    watch = Watch(Rig(cameras=[Camera(name="bow", hfov_deg=60)]), detector=Blocks())
    watch.update(1, [np.zeros((1, 1, 3), np.uint8)])
    for seconds, frames in ((2, []), (0.5, [None]), (float("nan"), [None]), (3, [np.zeros((4, 4))])):
        with pytest.raises(InputError):
            watch.update(seconds, frames)
