"""Bearings, ranges and alarms on simulated voyages, through the real detector.

    python benchmarks/voyages.py [bearings] [ranges] [approaches] [traffic] [--seed N]

Seeds under 2000 were tuned on.
"""

import argparse
import math
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import report

import masthead
from masthead.geometry.camera import wrapped
from masthead.geometry.earth import bearing_of, towards
from masthead.navigation.nmea import read_nmea
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.scene.voyage import Moment, Track
from masthead.simulation.voyage import Cameras, Craft, Scene, nmea_lines

LENGTHS = {"launch": (8, 14), "trawler": (15, 28), "yacht": (16, 35), "freighter": (60, 110)}
COLLISION_ALERTS = {"closest-approach", "steady-bearing"}


def rig_of(*yaws: float, height: float = 3) -> Rig:
    return Rig(cameras=[Camera(name=str(yaw), hfov_deg=60, height_m=height, yaw_deg=yaw) for yaw in yaws])


def watching(scene: Scene, rig: Rig, seconds: float, has_tilt: bool) -> tuple[masthead.Watch, Cameras]:
    """The true mounts are off what the rig says: by 0.25 degrees of tilt and 4% of height, as a rule."""
    true_rig, rng = rig, np.random.default_rng(scene.seed)
    for number, camera in enumerate(rig.cameras):
        yaw, pitch, roll = rng.normal(0, [0.1, 0.25, 0.25]).tolist()
        mount = {"yaw_deg": camera.yaw_deg + yaw, "pitch_deg": pitch, "roll_deg": roll}
        true_rig = true_rig.with_camera(number, height_m=camera.height_m * rng.normal(1, 0.04), **mount)
    logbook = read_nmea(nmea_lines(scene, seconds, tilts_a_second=int(has_tilt)), None)
    return masthead.Watch(rig, logbook, scene.start), Cameras(scene, true_rig)


def sail(scene: Scene, rig: Rig, seconds: float, rate: float, has_tilt: bool = True) -> Iterator[Moment]:
    watch, cameras = watching(scene, rig, seconds, has_tilt)
    return (watch.update(time, cameras(time)) for time in (np.arange(seconds * rate) / rate).tolist())


def any_craft(
    rng: np.random.Generator, start: np.ndarray, course_deg: float, speed: float, shapes: int = 4
) -> Craft:
    shape = list(LENGTHS)[rng.integers(shapes)]
    return Craft(shape, rng.uniform(*LENGTHS[shape]), tuple(start.tolist()), course_deg, speed)


def craft_of(track: Track, scene: Scene, time: float) -> int | None:
    """The one craft that lies on its bearing, if that is beyond doubt."""
    offsets = [scene.offset_of(craft, time) for craft in scene.crafts]
    near = [
        number
        for number, (craft, offset) in enumerate(zip(scene.crafts, offsets, strict=True))
        if abs(wrapped(track.bearing - bearing_of(offset)))
        < craft.length / 2 / math.hypot(*offset) + math.radians(1.5)
    ]
    return near[0] if len(near) == 1 else None


def distance_to(craft: Craft, offset: np.ndarray) -> float:
    """To the nearest of its waterline, taken as its keel."""
    keel = towards(math.radians(craft.course_deg))
    return math.hypot(*offset + keel * np.clip(-offset @ keel, -0.5 * craft.length, 0.42 * craft.length))


def bearings(seed: int) -> tuple[list[float], list[int], int]:
    """Three vessels cross from one camera into the next. Gives the errors, each one's tracks, and strays."""
    rng = np.random.default_rng(seed)
    starts = [towards(math.radians(bearing), rng.uniform(200, 500)) for bearing in (-32, -8, 18)]
    crafts = [
        any_craft(rng, s, math.degrees(bearing_of(s)) + 90, 0.011 * math.hypot(*s), shapes=3) for s in starts
    ]
    scene, errors, ids = (
        Scene(tuple(crafts), speed=2, roll_deg=6, pitch_deg=2, seed=seed),
        [],
        defaultdict(set),
    )
    for moment in sail(scene, rig_of(-25, 25), seconds=30, rate=10):
        for track in (track for track in moment.tracks if track.box):
            ids[number := craft_of(track, scene, moment.seconds)].add(track.id)
            if number is not None:
                errors.append(
                    abs(
                        math.degrees(
                            wrapped(
                                track.bearing - bearing_of(scene.offset_of(crafts[number], moment.seconds))
                            )
                        )
                    )
                )
    return errors, [len(ids[number]) for number in range(3)], len(ids[None])


def ranges(seed: int) -> list[tuple[float, float, float, float]]:
    """Rows of the truth, the range and its interval. Half of the voyages have a shore or a fog bank."""
    rng, far_side = np.random.default_rng(seed), ("horizon", "horizon", "shore", "fog")[seed % 4]
    starts = [towards(math.radians(bearing), 40 * 10 ** rng.random()) for bearing in (-20, 0, 20)]
    crafts = [
        any_craft(rng, s, rng.uniform(0, 360), 0.003 * math.hypot(*s), shapes=1 + int(math.hypot(*s) / 110))
        for s in starts
    ]
    scene = Scene(
        tuple(crafts),
        speed=0.3,
        roll_deg=rng.uniform(1, 6),
        far_side=far_side,
        far_side_at=150 * 10 ** rng.random(),
        seed=seed,
    )
    return [
        (
            distance_to(crafts[number], scene.offset_of(crafts[number], moment.seconds)),
            track.range or math.nan,
            *track.range_interval,
        )
        for moment in sail(
            scene, rig_of(0, height=rng.uniform(2, 6)), seconds=8, rate=5, has_tilt=seed % 3 > 0
        )
        for track in moment.tracks
        if track.box and (number := craft_of(track, scene, moment.seconds)) is not None
    ]


def passer(rng: np.random.Generator, own: np.ndarray, at: float, miss: float, bearing_deg: float) -> Craft:
    """It is nearest, by `miss` metres to one side, at this time, and comes from about this bearing."""
    relative = -towards(math.radians(bearing_deg), rng.uniform(4, 9))
    start = towards(math.radians(bearing_deg + 90), miss) - relative * at
    return any_craft(rng, start, math.degrees(bearing_of(relative + own)), math.hypot(*relative + own))


def approaches(seed: int) -> float:
    """Seconds before the closest approach from which an alarm stood to the end of the run, 15 s before it."""
    rng, scene = np.random.default_rng(seed), Scene(seed=seed)
    craft = passer(rng, scene.velocity, 75, rng.uniform(-50, 50), rng.uniform(-12, 12))
    scene, since = Scene((craft,), roll_deg=rng.uniform(1, 6), seed=seed), None
    for moment in sail(scene, rig_of(0), seconds=60, rate=5):
        if any(alert.kind in COLLISION_ALERTS for alert in moment.alerts):
            since = since or moment.seconds
        elif any(track.box for track in moment.tracks):
            since = None
    return 75 - (since or 75)


def traffic(seed: int) -> tuple[int, int]:
    """Five minutes in which six vessels pass at 120 to 400 m. Gives the alarms, and the tracks."""
    rng, own = np.random.default_rng(seed), Scene().velocity
    misses = rng.choice([-1, 1], 6) * 120 * (400 / 120) ** rng.random(6)
    crafts = [passer(rng, own, 70 + 50 * n, miss, rng.uniform(-25, 25)) for n, miss in enumerate(misses)]
    alarms, tracks = set(), set()
    for moment in sail(
        Scene(tuple(crafts), roll_deg=rng.uniform(1, 6), seed=seed), rig_of(0), seconds=300, rate=5
    ):
        alarms |= {alert.track for alert in moment.alerts if alert.kind in COLLISION_ALERTS}
        tracks |= {track.id for track in moment.tracks}
    return len(alarms), len(tracks)


def report_bearings(results: list) -> None:
    errors, counts = (np.concatenate([result[part] for result in results]) for part in (0, 1))
    report("bearing under 6 degrees of roll, median error, degrees", np.median(errors))
    report("  95th percentile", np.percentile(errors, 95), at_most=0.5)
    report(f"  of {len(counts)} vessels, with exactly one track", (counts == 1).sum(), at_least=len(counts))
    report("  tracks of nothing", sum(result[2] for result in results))


def report_ranges(results: list) -> None:
    truth, given, near, far = np.concatenate([np.reshape(rows, (-1, 4)) for rows in results]).T
    holds, is_given = (near <= truth) & (truth <= far), ~np.isnan(given)
    report(
        f"of {is_given.sum()} range intervals, holding the truth, percent", 100 * holds[is_given].mean(), 90
    )
    report("  the same", 100 * holds[is_given].mean(), at_most=98)
    report("  median error of the range, percent", 100 * np.median(abs(given / truth - 1)[is_given]))
    report("  sightings with a bearing only, percent", 100 * (1 - is_given.mean()))
    report("  of those, beyond their least range, percent", 100 * holds[~is_given].mean())


def report_approaches(leads: list) -> None:
    report(
        f"of {len(leads)} approaches within 50 m, alarmed 30 s ahead", sum(s >= 30 for s in leads), len(leads)
    )
    report("  median lead, s", np.median(leads))
    report("  least lead, s", min(leads))


def report_traffic(results: list) -> None:
    (alarms, tracks), hours = np.sum(results, axis=0), len(results) / 12
    report(
        f"false alarms an hour, in {hours:g} h with {6 * len(results)} vessels", alarms / hours, at_most=0.99
    )
    report("  tracks", tracks)


PARTS = {
    "bearings": (bearings, 6, report_bearings),
    "ranges": (ranges, 48, report_ranges),
    "approaches": (approaches, 16, report_approaches),
    "traffic": (traffic, 12, report_traffic),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--seed", type=int, default=2000)
    options = parser.parse_args()
    with ProcessPoolExecutor(os.process_cpu_count(), multiprocessing.get_context("spawn")) as pool:
        for work, count, say in (PARTS[name] for name in options.parts or PARTS):
            say(list(pool.map(work, range(options.seed, options.seed + count))))
