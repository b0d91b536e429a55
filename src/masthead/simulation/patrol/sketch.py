"""Voyage logs written straight from the truth, with no video and no detector."""

import math
from contextlib import closing
from pathlib import Path

import numpy as np

from masthead.geometry.earth import bearing_of, place_at, towards
from masthead.scene import Shot
from masthead.scene.voyage import Alert, Moment, Pose, Track
from masthead.simulation.patrol.waterway import RIG, Waterway, any_waterway
from masthead.simulation.voyage.cameras import Cameras
from masthead.simulation.voyage.scene import Craft, Scene
from masthead.voyage.log import LogWriter

CLASSES = ("vessel", "buoy", "person", "debris")
_LABELS = {"buoy": "buoy", "green-buoy": "buoy", "swimmer": "person", "rubbish": "debris"}
_SIZE, _SIGHT, _REACH = (1280, 720), 150, 64
_VIEW = RIG.cameras[0].view(*_SIZE)


def sketch_patrols(
    folder: str | Path, km: float = 1.0, patrols: int = 2, seed: int = 0, name: str = "Canal"
) -> list[Path]:
    waterway = any_waterway(seed, 1000 * km, name, patrols)
    return [sketch(waterway, waterway.scene(n), Path(folder, f"patrol-{n + 1}")) for n in range(patrols)]


def sketch(
    waterway: Waterway, scene: Scene, folder: Path, seconds: float | None = None, is_placed: bool = True
) -> Path:
    """As a lookout that misses nothing would log it, though with the usual errors of bearing and range."""
    rng, course = np.random.default_rng(scene.seed), math.radians(scene.course_deg)
    shot = Shot(Cameras(Scene(far_side="shore"), RIG, _SIZE)(0)[0].view)
    fan = [towards(course + angle) for angle in np.linspace(-0.5, 0.5, 10) * _VIEW.lens.hfov]
    view = {"bow": np.vstack([_REACH * np.array(fan), 7 * np.array(fan[::-1])])}
    starts = np.reshape([craft.start for craft in scene.crafts], (-1, 2))
    ways = np.reshape([craft.velocity - scene.velocity for craft in scene.crafts], (-1, 2))
    with closing(LogWriter(folder, RIG, CLASSES)) as log:
        for key, value in {"sizes": [_SIZE], "guessed": False, "craft": "Heron"}.items():
            log.note(key, value)
        log.note("mission", waterway.mission().geojson())
        for second in range(round(seconds or waterway.seconds)):
            offsets = starts + ways * second
            near = np.flatnonzero(np.hypot(*offsets.T) < _SIGHT).tolist()
            sighted = (_track(n + 1, scene.crafts[n], offsets[n], course, rng, is_placed) for n in near)
            tracks = list(filter(None, sighted))
            alerts = [Alert("person-in-water", "In the water", t.id) for t in tracks if t.label == "person"]
            place = place_at(scene.origin, scene.velocity * second + rng.normal(0, 0.7, 2))
            pose = Pose(place, tuple(scene.velocity), course) if is_placed else Pose()
            moment = Moment(second, second, scene.start + second, pose, {"bow": "ok"}, tracks, alerts)
            log.add(moment, [shot], view.copy)
        log.note("finished", seconds is None)
    return folder


def _track(
    number: int, craft: Craft, offset: np.ndarray, course: float, rng: np.random.Generator, is_placed: bool
) -> Track | None:
    bearing, distance = bearing_of(offset) + rng.normal(0, 0.005), math.hypot(*offset)
    if math.cos(bearing - course) < math.cos(0.45 * _VIEW.lens.hfov):
        return None
    label, aspect = _LABELS.get(craft.shape, "vessel"), bearing - math.radians(craft.course_deg)
    share = abs(math.sin(aspect)) + abs(math.cos(aspect)) / 5 if label == "vessel" else 1
    scale = _VIEW.lens.focal[0] / distance
    x = _SIZE[0] / 2 + _VIEW.lens.focal[0] * math.tan(bearing - course)
    half = scale * share * craft.length / 2 / math.cos(bearing - course) ** 2
    foot = min(_SIZE[1] / 2 + 3 * scale, _SIZE[1])
    top = max(0, foot - scale * craft.length * (2 if label == "buoy" else 0.3))
    box = max(0, x - half), top, min(_SIZE[0], x + half), foot
    distance = max(distance / 2, distance - craft.length * abs(math.cos(aspect)) / 4) * rng.normal(1, 0.05)
    spread = 1.1 + distance / 300
    return Track(
        number,
        label,
        0.8,
        "bow",
        box,
        relative_bearing=bearing - course,
        bearing=bearing if is_placed else None,
        range=distance,
        range_interval=(distance / spread, distance * spread),
    )
