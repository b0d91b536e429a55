"""The voyage that the console shows as it goes, and whether it still does."""

import time
import traceback
from collections.abc import Iterable, Iterator
from threading import Event

import numpy as np

from masthead.console.feed import Feed
from masthead.console.pictures import Record, usual_size
from masthead.errors import InputError
from masthead.scene.voyage import Moment
from masthead.voyage.live import Live
from masthead.voyage.recording import Recording

_STALLED = 2.0  # seconds without a moment
_MOST_HURRY = 0.5  # seconds that a recording which fell behind makes up


class Lookout:
    def __init__(self, voyage: Live | Recording) -> None:
        self._voyage, self._stopped, rig = voyage, Event(), voyage.rig
        self._feed = Feed(rig.cameras)
        self._latest: tuple[Moment, float] | None = None
        self._end: Record | None = None
        self._rig = {
            "is_live": rig.is_live,
            "is_ashore": bool(rig.position),
            "is_guessed": voyage.guessed,
            "cameras": [
                {"name": each.name, "sector_deg": np.degrees(each.view(*usual_size(each)).span[::2]).tolist()}
                for each in rig.cameras
            ],
        }

    def keep(self, moments: Iterable[Moment]) -> str | None:
        """Takes the voyage's moments, a recording's at its own pace, until they end or `stop`.

        Gives the cause of a failure, which the page then shows. One before the first moment is raised.
        """
        is_live = self._voyage.rig.is_live
        try:
            for moment in moments if is_live else self._paced(moments):
                self._latest = moment, time.monotonic()
                self._feed.offer(moment, self._voyage.watch.shots)
        except Exception as error:
            if not self._latest:
                raise
            cause = str(error)
            if not isinstance(error, InputError):  # whose words alone are known to hold no password
                cause = (isinstance(error, OSError) and error.strerror) or type(error).__name__
                traceback.print_exc()
            self._end = {"state": "failed", "cause": cause}
            return cause
        self._end = {"state": "ended"}
        return None

    def stop(self) -> None:
        """From any thread, or a signal's handler."""
        self._stopped.set()
        if isinstance(self._voyage, Live):
            self._voyage.stop()

    def news(self, view: int | None, had: float) -> Record:
        """Waits for the view's next picture. Only a lookout that is `watching` tells of any moment."""
        picture = self._feed.picture(view, had)
        if self._end or not self._latest:
            return {"rig": self._rig} | (self._end or {"state": "starting"})
        moment, at = self._latest
        if time.monotonic() - at > _STALLED:
            return {"rig": self._rig, "state": "stalled"}
        alerts = [alert.record() | {"is_urgent": alert.is_urgent} for alert in moment.alerts]
        record = moment.record() | {"alerts": alerts}
        return {"rig": self._rig, "state": "watching", "moment": record, "picture": picture}

    def _paced(self, moments: Iterable[Moment]) -> Iterator[Moment]:
        began = -np.inf
        for moment in moments:
            began = max(began, time.monotonic() - moment.seconds - _MOST_HURRY * bool(moment.frame))
            if self._stopped.wait(began + moment.seconds - time.monotonic()):
                return
            yield moment
