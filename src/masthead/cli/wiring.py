"""What `run` and `serve` share."""

import math
import signal
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from masthead.cli.terminal import Failures, say
from masthead.errors import InputError

if TYPE_CHECKING:
    from masthead.detection.detector import Detector
    from masthead.scene.voyage import Alert, Moment
    from masthead.voyage.live import Live
    from masthead.voyage.recording import Recording


def voyage_for(
    source: str,
    nav: list[str] | None,
    start: str | None,
    mount: tuple[float | None, float | None, str | None, float | None],
    outputs: dict[str, object],
    detector: Detector,
    fail: Failures,
    follow: str | None = None,
    seconds: float | None = None,
) -> Live | Recording:
    """`mount` is --hfov, --height, --position and --heading, and `outputs` has keys of a rig's [links]."""
    from masthead.rig.bare import links_for, parse_place, rig_for
    from masthead.voyage.live import Live
    from masthead.voyage.recording import Recording

    hfov, height, position, heading = mount
    rig, guessed = rig_for(source, hfov, height, place := parse_place(position), heading)
    links = links_for(rig, nav, **outputs)
    if rig.is_live:
        if start:
            raise InputError("--start is for a recording; a live voyage goes by this computer's clock")
        return Live(
            rig,
            links,
            detector=detector,
            guessed=guessed,
            follow=follow,
            seconds=seconds or math.inf,
            must_see=rig.cameras[0].source == source,  # a bare stream
        )
    if follow or seconds:
        raise InputError("--follow and --seconds are for live cameras")
    if rig.links:
        say("A recording is not sent to the rig's links; name any that you want, as with --nmea-out")
    return Recording(
        source,
        nav[0] if nav else None,
        start,
        hfov_deg=hfov,
        height_m=height,
        position=place,
        heading_deg=heading,
        detector=detector,
        on_error=fail,
        links=links,
    )


def geojson_of(mission: Path | None) -> dict[str, Any] | None:
    if not mission:
        return None
    from masthead.inspection.mission import read_mission

    return read_mission(mission).geojson()


def on_being_stopped(handler: Callable[..., object]) -> None:
    """By Ctrl-C, by systemd, or by a terminal that closes, unless under nohup."""
    for each in signal.Signals:
        if each.name in ("SIGINT", "SIGTERM") or (
            each.name == "SIGHUP" and signal.getsignal(each) != signal.SIG_IGN
        ):
            signal.signal(each, handler)


def with_news(moments: Iterable[Moment], endings: str | tuple[str, ...]) -> Iterator[Moment]:
    """Says each alert as it is raised, if its kind ends so."""
    standing: list[Alert] = []
    for moment in moments:
        for alert in moment.alerts:
            if alert not in standing and alert.kind.endswith(endings):
                say(alert.message)
        standing = moment.alerts
        yield moment
