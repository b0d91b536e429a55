"""Numbers as a reader wants them."""

import math
from datetime import datetime, tzinfo

from masthead.geometry.earth import Place
from masthead.report.words import words


class Figures:
    def __init__(self, language: str, zone: tzinfo | None = None) -> None:
        self._units, self._unknown, self._zone = words(language)["unit"], words(language)["unknown"], zone

    def length(self, metres: float) -> str:
        if metres < 1000:
            return self._units["m"].format(max(round(metres), int(metres > 0)))
        return self._units["km"].format(f"{round(metres / 1000, 1):g}")

    def span(self, from_m: float, to_m: float) -> str:
        return self._units["km"].format(f"{from_m / 1000:.2f}\N{EN DASH}{to_m / 1000:.2f}")

    def duration(self, seconds: float) -> str:
        minutes, seconds = divmod(math.ceil(seconds), 60)
        if minutes >= 60:
            return self._units["hours"].format(*divmod(minutes, 60))
        return (
            self._units["minutes"].format(minutes, seconds)
            if minutes
            else self._units["seconds"].format(seconds)
        )

    def time(self, posix: float | None, form: str = "%Y-%m-%d %H:%M") -> str:
        return self._unknown if posix is None else datetime.fromtimestamp(posix, self._zone).strftime(form)

    def share(self, share: float | None) -> str:
        """Rounded down, so that 100% means all."""
        return self._unknown if share is None else f"{math.floor(share * 100 + 1e-4)}%"

    @staticmethod
    def risk(index: float | None) -> str:
        """Rounded down, so that it stays within its level."""
        return "\N{EN DASH}" if index is None else f"{math.floor(index * 10 + 1e-6) / 10:.1f}"

    @staticmethod
    def clock(seconds: float) -> str:
        return f"{int(seconds // 3600)}:{int(seconds // 60 % 60):02}:{int(seconds % 60):02}"

    @staticmethod
    def place(place: Place) -> str:
        return f"{degrees(place[0], 'NS', 5)} {degrees(place[1], 'EW', 5)}"


def degrees(angle: float, sides: str, decimals: int) -> str:
    return f"{abs(angle):.{decimals}f}°{sides[int(angle < 0)]}"


def round_step(most: float) -> float:
    """The greatest of 1, 2 or 5 times a power of ten, up to `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return max((step * power for step in (2, 5) if step * power <= most), default=power)
