"""What is worth an alert, and holding each one steady."""

import math
from collections.abc import Iterable, Iterator, Sequence

from masthead.rig.file import Alarms
from masthead.scene.voyage import Alert, Health, Track
from masthead.tracking.eye import Eye
from masthead.tracking.placing import Motion

# Seconds for which a cause must last to raise its alert, and be gone to clear it.
_DELAYS = {
    "closest-approach": (2.5, 6),
    "steady-bearing": (2.5, 6),
    "person-in-water": (0.8, 10),
    "mount": (3, 10),
    "no-position": (2, 2),
    "link": (0.3, 8),  # one that is stuck opens again before it fails
}
_USUAL_DELAYS = (0.3, 2)
_MARGIN, _TO_CLEAR = 1.3, 1.4  # on the limits: for the estimate's error, and once an alert stands
_STEADY = 0.2  # a closest approach as a share of the present distance, where that is not known
_CAUSES = {
    "blind": "gives no picture, or a black one",
    "covered": "shows nothing: it is covered, fogged or dazzled",
    "frozen": "is frozen",
}


class Latches:
    def __init__(self) -> None:
        self.standing: list[Alert] = []
        self._causes: dict[Alert, tuple[float, float]] = {}  # when each began, and was last there

    def stands(self, kind: str, track: int) -> bool:
        return Alert(kind, "", track) in self.standing

    def update(self, causes: Iterable[Alert], time: float) -> list[Alert]:
        for cause in causes:
            began, _ = self._causes.pop(cause, (time, time))  # so that the newest words are kept
            self._causes[cause] = began, time
        standing = []
        for cause, (began, last) in list(self._causes.items()):
            to_raise, to_clear = _DELAYS.get(
                "link" if cause.kind.endswith("-down") else cause.kind, _USUAL_DELAYS
            )
            is_raised = last - began >= to_raise
            if time - last > (to_clear if is_raised else 0.25):
                del self._causes[cause]
            elif is_raised:
                standing.append(cause)
        self.standing = sorted(standing, key=lambda alert: self._causes[alert][0])
        return self.standing


def of_cameras(healths: dict[str, Health], eyes: Sequence[Eye]) -> Iterator[Alert]:
    for name, health in healths.items():
        if health != "ok":
            yield Alert(f"camera-{health}", f"Camera {name} {_CAUSES[health]}", camera=name)
    for eye in eyes:
        if eye.disagreement:
            name, degrees = eye.camera.name, math.degrees(eye.disagreement)
            words = (
                f"Camera {name} sees a level {degrees:.0f} degrees from the instruments'; calibrate its mount"
            )
            yield Alert("mount", words, camera=name)


def of_approach(track: Track, motion: Motion | None, limits: Alarms, latches: Latches) -> Iterator[Alert]:
    if not motion:
        return
    kind = "closest-approach" if motion.is_metric else "steady-bearing"
    slack = _TO_CLEAR if latches.stands(kind, track.id) else 1
    least = _MARGIN * limits.cpa_m if motion.is_metric else _STEADY
    if (
        (motion.is_closing or slack > 1)
        and 0 < motion.tcpa < slack * limits.tcpa_s
        and motion.cpa < slack * least
    ):
        how = (
            f"passes at {motion.cpa:.0f} m in"
            if motion.is_metric
            else "grows on a steady bearing, and is here in"
        )
        yield Alert(kind, f"{titled(track)} {how} {motion.tcpa:.0f} s", track.id)


def titled(track: Track) -> str:
    return f"{track.label.capitalize()} {track.id}" + (f" ({track.name})" if track.name else "")
