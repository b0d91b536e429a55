import numpy as np

from masthead import open_voyage
from masthead.rig.camera import Camera
from masthead.rig.file import Rig
from masthead.scene import Shot
from masthead.scene.voyage import Alert, Moment, Pose, Track
from masthead.voyage.allowance import Allowance
from masthead.voyage.log import LogWriter

RIG = Rig(cameras=[Camera(name="bow", hfov_deg=60)])


def test_a_cap_drops_the_oldest_keeps_alerts_and_says_so(tmp_path):
    noise, ended = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8), []
    (tmp_path / "video.mp4").write_bytes(bytes(4_000_000))
    log, most = LogWriter(tmp_path, RIG, ["vessel"]), 0
    allowance = Allowance(tmp_path, 12e6, False, log, lambda: ended.append(True))
    for second in range(1200):
        tracks = [
            Track(
                1 + n + second // 8 * 30,
                "vessel",
                0.9,
                "bow",
                None if n else (0, 0, 400, 300),
                hull_name="W" * 40,
            )
            for n in range(30)
        ]
        moment = Moment(
            second, second, None, Pose(), {"bow": "ok"}, tracks, [Alert("a", "b", 1)] * (second < 2)
        )
        said = allowance.keep(moment)
        log.add(moment, [Shot(noise.view)])
        most = max(most, sum(path.stat().st_size for path in tmp_path.iterdir()))
    log.close()
    assert most <= 12e6 and ended == [True]
    assert [alert.kind for alert in said] == ["files-full", "pictures-full", "sightings-full"]
    with open_voyage(tmp_path) as voyage:
        (kept,) = voyage.query("SELECT min(seconds) AS first, max(seconds) AS last FROM moments")
        assert kept == {"first": voyage.facts["dropped"]["sightings"] + 1, "last": 1199}
        assert len(voyage.alerts()) == len(voyage.pictures(1)) == 1
