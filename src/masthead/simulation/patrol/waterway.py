"""A straight reach with a mission, and what lies in it. Places are metres to starboard and along it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from shapely import Geometry, LineString, Point, box, transform

from masthead.geometry.earth import Place, place_at, towards
from masthead.inspection.mission import Mark, Mission
from masthead.inspection.rules import Hazard
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.simulation.voyage.scene import Craft, Scene, Shape

RIG = Rig(cameras=[Camera(name="bow", hfov_deg=80, height_m=3)])  # type: ignore[call-arg]
SPEED, HALF_WIDTH = 4.0, 28.0  # of the patrol, and of the channel
_LEAD = 60.0  # metres that a patrol runs before the reach, and is short of its end
_WEEK = 7 * 86_400
_BOATS: dict[Shape, tuple[float, float]] = {"launch": (7, 13), "trawler": (13, 20), "yacht": (14, 22)}
HARMLESS = ("mark", "lawful-mooring", "passing-boat", "distant-ship")
PLANTED: tuple[Hazard, ...] = (
    "person-in-water",
    "large-ship",
    "mark-missing",
    "mark-off-station",
    "uncharted-float",
    "illegal-mooring",
    "rubbish",
)


class Plant(NamedTuple):
    what: str  # a hazard, or one of HARMLESS
    at: tuple[float, float]  # as the patrol passes it, outward bound
    craft: Craft | None  # its course is from the reach's
    patrols: Sequence[int]  # on which it is there, from 0


@dataclass
class Waterway:
    name: str = "Canal"
    origin: Place = (53.1, 5.2)
    course_deg: float = 70
    seed: int = 0
    metres: float = 0
    plants: list[Plant] = field(default_factory=list)
    _marks: list[tuple[float, float]] = field(default_factory=list)
    _zones: list[Geometry] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        """That a patrol takes one way."""
        return (self.metres + _LEAD / 2) / SPEED

    def offset_of(self, at: Sequence[float]) -> np.ndarray:
        """East and north of the origin."""
        course = math.radians(self.course_deg)
        return towards(course + math.pi / 2, at[0]) + towards(course, at[1])

    def extend(self, what: str, patrols: Sequence[int] = range(100), side: int | None = None) -> None:
        """By a length that holds one more thing, of a size and at a place that are left to chance."""
        rng = np.random.default_rng([self.seed, len(self.plants)])
        room = 150 if "ship" in what else 80 if what in ("mark-off-station", "passing-boat") else 50
        side, along, turn = side or int(rng.choice([-1, 1])), self.metres + room / 2, rng.uniform(0, 360)
        boat, keel = list(_BOATS)[rng.integers(3)], rng.choice([0, 180]) + rng.normal(0, 8)
        buoy: Shape = "buoy" if side < 0 else "green-buoy"
        across, craft = side * rng.uniform(6, 22), None
        if what.startswith("mark"):
            self._marks.append((across := side * (HALF_WIDTH - 4), along))
            if what == "mark-off-station":
                across, along = side * rng.uniform(6, 20), along + rng.choice([-1, 1]) * rng.uniform(27, 38)
            elif what == "mark":
                across, along = across + rng.normal(0, 2), along + rng.normal(0, 2)
            craft = None if what == "mark-missing" else Craft(buoy, rng.uniform(0.9, 1.5), (0, 0), turn)
        elif what in ("illegal-mooring", "lawful-mooring", "passing-boat"):
            across, is_passing = side * rng.uniform(33, 40), what == "passing-boat"
            way = (180, rng.uniform(2, 4)) if is_passing else (keel, 0)
            craft = Craft(boat, rng.uniform(*_BOATS[boat]), (0, 0), *way)
            if what != "lawful-mooring":
                self._zones.append(box(side * 26, along - 22, side * 46, along + 22))
        elif "ship" in what:
            across = -rng.uniform(16, 22) if what == "large-ship" else side * rng.uniform(60, 90)
            craft = Craft("freighter", rng.uniform(60, 100), (0, 0), 180, float(rng.choice([0, 1.5, 2.5])))
        else:
            small: dict[str, tuple[Shape, float, float]] = {
                "person-in-water": ("swimmer", 0.7, 0.9),
                "uncharted-float": (buoy, 0.5, 0.8),
                "rubbish": ("rubbish", 0.8, 2),
            }
            craft = Craft(small[what][0], rng.uniform(*small[what][1:]), (0, 0), turn)
        self.plants.append(Plant(what, (across, along), craft, patrols))
        self.metres += room

    def mission(self) -> Mission:
        def charted[G: Geometry](shape: G) -> G:
            return transform(
                shape, lambda rows: np.array([place_at(self.origin, self.offset_of(r))[::-1] for r in rows])
            )

        return Mission(
            self.name,
            charted(LineString([(0, 0), (0, self.metres)]).segmentize(500)),
            charted(box(-HALF_WIDTH, 0, HALF_WIDTH, self.metres).segmentize(500)),
            {f"Z{number}": charted(zone) for number, zone in enumerate(self._zones, 1)},
            tuple(Mark(f"M{n}", charted(Point(at)), None, False) for n, at in enumerate(self._marks, 1)),
        )

    def scene(self, patrol: int = 0, is_homeward: bool = False) -> Scene:
        """Patrols are a week apart. By the way home, whatever was under way has left."""
        start = self.offset_of((0, self.metres + _LEAD if is_homeward else -_LEAD))
        crafts = []
        for _, at, craft, patrols in self.plants:
            if craft and patrol in patrols and not (is_homeward and craft.speed):
                craft = replace(craft, course_deg=craft.course_deg + self.course_deg)
                then = self.offset_of(at) - start - craft.velocity * (at[1] + _LEAD / 2) / SPEED
                crafts.append(replace(craft, start=tuple(then.tolist())))
        return Scene(
            tuple(crafts),
            self.course_deg + 180 * is_homeward,
            SPEED,
            roll_deg=2,
            pitch_deg=1,
            far_side="shore",
            origin=place_at(self.origin, start),
            start=Scene.start + (patrol - 1) * _WEEK + is_homeward * math.ceil(self.seconds + 60),
            seed=4 * self.seed + 2 * patrol + is_homeward,
        )


def any_waterway(seed: int, metres: float, name: str = "Canal", patrols: int = 1) -> Waterway:
    """Each kind of thing comes once before any comes again. Over several patrols, some come and go."""
    rng, deck = np.random.default_rng(seed), list[str]()
    waterway = Waterway(name, course_deg=rng.uniform(0, 360), seed=seed)
    while waterway.metres < metres:
        deck = deck or rng.permutation([*PLANTED, *HARMLESS]).tolist()
        # Beside an empty station, nobody could tell a float from its mark.
        while any(
            {deck[-1], plant.what}
            in ({"uncharted-float", "mark-missing"}, {"mark-off-station", "mark-missing"})
            and waterway.metres - plant.at[1] < 120
            for plant in waterway.plants[-4:]
        ):
            waterway.extend("mark")
        what, spans = deck.pop(), (range(patrols), range(patrols - 1, patrols), range(max(1, patrols - 1)))
        waterway.extend(what, spans[0 if what.startswith("mark") else rng.integers(3)])
    return waterway
