"""Two patrols of a made-up canal, a week apart, through the real chain."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from masthead.detection.detector import Detector
from masthead.inspection.mission import read_mission
from masthead.simulation.patrol.waterway import RIG, Waterway
from masthead.simulation.voyage import write_voyage
from masthead.voyage.folder import log_voyage
from masthead.voyage.recording import Recording

_RATE, _EARLIER_SECONDS = 3, 40  # frames a second; the earlier patrol covers only the first part
_RULES = "[limits]\nstretch_m = 150\n"


def _canal() -> Waterway:
    canal = Waterway("Simulated Canal", seed=3)
    canal.extend("uncharted-float", patrols=[0], side=-1)
    canal.extend("illegal-mooring", side=1)
    canal.extend("rubbish", patrols=[1], side=-1)
    canal.extend("mark-off-station", side=1)
    canal.extend("mark", side=-1)
    canal.extend("person-in-water", side=1)
    canal.extend("mark-missing", side=1)
    moored = canal.plants[1]
    canal.plants[1] = moored._replace(craft=moored.craft and replace(moored.craft, painted="P120"))
    return canal


FRAMES = round(_RATE * _EARLIER_SECONDS) + round(_RATE * _canal().seconds)


def sail_demo(folder: Path) -> Iterator[None]:
    """Leaves `mission.geojson`, `rules.toml`, `recordings` and `voyages`. Yields after each frame."""
    canal, detector = _canal(), Detector()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mission.geojson").write_text(json.dumps(canal.mission().geojson(), indent=1), "utf-8")
    (folder / "rules.toml").write_text(_RULES, "utf-8")
    mission = read_mission(folder / "mission.geojson").geojson()
    with ThreadPoolExecutor(1) as filming:  # the second is filmed while the first is watched
        rigs = {}
        for patrol, (name, seconds) in enumerate([("last-week", _EARLIER_SECONDS), ("today", canal.seconds)]):
            scene, videos = canal.scene(patrol), folder / "recordings" / name
            rigs[name] = filming.submit(write_voyage, scene, RIG, videos, seconds, _RATE)
        for name, rig in rigs.items():
            recording = Recording(rig.result(), rig.result().with_name("nav.log"), detector=detector)
            for _ in log_voyage(recording, folder / "voyages" / name, mission=mission, craft="Heron"):
                yield
