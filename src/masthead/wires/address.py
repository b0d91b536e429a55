"""Where a wire leads, as users write it."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from masthead.errors import InputError

_SERIAL = re.compile(r"(/dev/(?!shm/).+?|COM\d+)(?:[:@,](\d{3,7}))?", re.IGNORECASE)
_SCHEMES = {"tcp", "udp", "tcp-listen", "udp-listen", "ws", "wss"}


@dataclass(frozen=True)
class Address:
    scheme: str  # one of _SCHEMES, or "serial"
    host: str  # or the serial device
    port: int  # or its baud rate, which is 0 where none was given
    url: str = field(default="", repr=False, compare=False)  # of a WebSocket, which may hold a token

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return (
            f"{self.host}:{self.port}" if self.scheme == "serial" else f"{self.scheme}://{host}:{self.port}"
        )


def is_address(text: str) -> bool:
    """As opposed to the name of a file."""
    return bool(re.match(r"[\w-]{2,}://", text) or _SERIAL.fullmatch(text))


def parse_address(text: str, what: str) -> Address:
    """`what` names it in a message."""
    if serial := _SERIAL.fullmatch(text := text.strip()):
        if serial[2] and not 300 <= int(serial[2]) <= 4_000_000:
            raise InputError(f"{what}: a baud rate lies between 300 and 4000000")
        return Address("serial", serial[1], int(serial[2] or 0))
    try:
        parts = urlsplit(text)
        port = parts.port or {"ws": 80, "wss": 443}.get(parts.scheme)
        if parts.scheme in _SCHEMES and parts.hostname and port:
            parts.hostname.encode("idna")  # as a socket will
            return Address(parts.scheme, parts.hostname, port, text)
    except ValueError:
        pass
    raise InputError(
        f"{what}: an address is udp://host:port, tcp://host:port, tcp-listen://host:port,"
        " udp-listen://host:port, ws://host:port or a serial port such as /dev/ttyUSB0:4800;"
        " a port is from 1 to 65535"
    )
