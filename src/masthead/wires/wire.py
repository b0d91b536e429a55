"""A connection that keeps itself up on threads of its own."""

import threading
import time
from collections import deque
from contextlib import closing

from masthead.wires.address import Address
from masthead.wires.transports import Transport, open_transport

type Inbox = deque[tuple[float, bytes]]  # each chunk after its time.monotonic()

_RETRY, _STALE = 1.0, 1.0  # seconds: between attempts, and after which a message is not worth sending
_MOST_WAITING = 4096  # messages, or chunks


class Wire:
    """`fault` says why it is down, or is None. What cannot be sent within a second is dropped."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.fault: str | None = "it does not answer"
        self._transport: Transport | None = None
        self._inboxes: list[Inbox] = []
        self._outbox: Inbox = deque(maxlen=_MOST_WAITING)
        self._tried, self._posted, self._closing, self._closed = (threading.Event() for _ in range(4))
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._hear, self._speak)]

    def open(self) -> None:
        for thread in self._threads:
            thread.start()

    def wait_until_tried(self) -> None:
        self._tried.wait(3 * _RETRY)

    def inbox(self) -> Inbox:
        """A queue of all that comes from now on, for one reader to empty."""
        self._inboxes.append(inbox := deque[tuple[float, bytes]](maxlen=_MOST_WAITING))
        return inbox

    def send(self, message: bytes) -> None:
        self._outbox.append((time.monotonic(), message))
        self._posted.set()

    def close(self) -> None:
        """After a moment in which to send the last messages."""
        self._closing.set()
        self._posted.set()
        self._threads[1].join(_STALE)
        self._closed.set()
        self._threads[0].join(_STALE)

    def _hear(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(transport := open_transport(self.address)):
                    self._transport, self.fault = transport, None
                    self._tried.set()
                    while self._transport and not self._closed.is_set():
                        if chunk := transport.read():
                            for inbox in self._inboxes:
                                inbox.append((time.monotonic(), chunk))
            except (OSError, ValueError) as error:  # the second for a baud rate that the port lacks
                self._fail(error)
            self._tried.set()
            self._closed.wait(_RETRY)

    def _speak(self) -> None:
        while self._outbox or not self._closing.is_set():
            if not self._outbox:
                self._posted.wait()
                self._posted.clear()
                continue
            posted_at, message = self._outbox.popleft()
            try:
                if (transport := self._transport) and time.monotonic() - posted_at < _STALE:
                    transport.write(message)
            except Exception as error:  # a port that is closed under a write raises several kinds
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._transport, self.fault = None, getattr(error, "strerror", None) or str(error)


class Wires:
    """One wire for each address, so that an autopilot's port both tells its attitude and takes obstacles."""

    def __init__(self) -> None:
        self._wires: dict[Address, Wire] = {}
        self._is_open = False

    def to(self, address: Address) -> Wire:
        if address not in self._wires:
            self._wires[address] = Wire(address)
        return self._wires[address]

    def open(self) -> None:
        """Nothing is sent or listened on before this."""
        self._is_open = True
        for wire in self._wires.values():
            wire.open()
        for wire in self._wires.values():
            wire.wait_until_tried()

    def close(self) -> None:
        for wire in self._wires.values() if self._is_open else ():
            wire.close()
