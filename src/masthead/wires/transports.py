"""One open connection of each kind. `read` waits briefly for bytes; any fault is an OSError."""

import select
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, Protocol

from masthead.wires.address import Address

_WAIT, _PATIENCE = 0.25, 2.0  # seconds: for bytes, and for a peer to answer or take some
_MOST_CLIENTS = 16
_CHUNK = 65_536


class Transport(Protocol):
    def read(self) -> bytes: ...
    def write(self, message: bytes, /) -> object: ...
    def close(self) -> None: ...


def open_transport(address: Address) -> Transport:
    kinds: dict[str, Callable[[Address], Transport]] = {
        "serial": _Serial,
        "tcp": _TcpClient,
        "tcp-listen": _TcpServer,
        "udp": _Udp,
        "udp-listen": _Udp,
    }
    return kinds.get(address.scheme, _WebSocket)(address)


def _resolved(address: Address, kind: socket.SocketKind) -> tuple[socket.AddressFamily, Any]:
    """IPv4 where the host has both, since `localhost` must meet receivers that know no other."""
    family, *_, place = min(socket.getaddrinfo(address.host, address.port, type=kind), key=lambda row: row[0])
    return family, place


def _is_readable(connection: socket.socket) -> bool:
    return bool(select.select([connection], [], [], _WAIT)[0])


class _Serial:
    def __init__(self, address: Address) -> None:
        from serial import Serial

        self._port = Serial(address.host, address.port, timeout=_WAIT, write_timeout=_PATIENCE)
        self.close = self._port.close

    def read(self) -> bytes:
        return self._port.read(self._port.in_waiting or 1)

    def write(self, message: bytes) -> None:
        self._port.write(message)
        self._port.flush()  # so that what the line cannot carry waits where it can be dropped


class _TcpClient:
    def __init__(self, address: Address) -> None:
        self._socket = socket.create_connection((address.host, address.port), _PATIENCE)
        _make_prompt(self._socket)
        self.write, self.close = self._socket.sendall, self._socket.close

    def read(self) -> bytes:
        if not _is_readable(self._socket):
            return b""
        if chunk := self._socket.recv(_CHUNK):
            return chunk
        raise ConnectionError("the other end closed it")


def _make_prompt(connection: socket.socket) -> None:
    """It sends at once, hoards little for a slow peer, and notices one that lost its power."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _CHUNK)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 3), ("TCP_KEEPINTVL", 1), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class _TcpServer:
    """Every client gets every message. One that does not keep up is dropped."""

    def __init__(self, address: Address) -> None:
        family, place = _resolved(address, socket.SOCK_STREAM)
        self._listener = socket.create_server(place, family=family)
        self._clients: set[socket.socket] = set()

    def read(self) -> bytes:
        self._clients = {client for client in self._clients if client.fileno() >= 0}
        with suppress(OSError, ValueError):  # of one client, which may have been dropped meanwhile
            for ready in select.select([self._listener, *self._clients], [], [], _WAIT)[0]:
                if ready is self._listener:
                    self._admit(ready.accept()[0])
                elif chunk := ready.recv(_CHUNK):
                    return chunk
                else:
                    ready.close()
        return b""

    def _admit(self, client: socket.socket) -> None:
        if len(self._clients) >= _MOST_CLIENTS:
            return client.close()
        client.setblocking(False)
        _make_prompt(client)
        self._clients = self._clients | {client}

    def write(self, message: bytes) -> None:
        for client in self._clients:
            try:
                client.sendall(message)
            except OSError:
                client.close()

    def close(self) -> None:
        for each in (self._listener, *self._clients):
            each.close()


class _Udp:
    """One that listens answers whoever spoke last."""

    def __init__(self, address: Address) -> None:
        family, place = _resolved(address, socket.SOCK_DGRAM)
        self._listens, self._socket = address.scheme == "udp-listen", socket.socket(family, socket.SOCK_DGRAM)
        self._peer, self.close = None if self._listens else place, self._socket.close
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # a plotter may hear it too
        if self._listens:
            try:
                self._socket.bind(place)
            except OSError:
                self.close()
                raise

    def read(self) -> bytes:
        if not _is_readable(self._socket):
            return b""
        with suppress(ConnectionResetError):  # how Windows tells of a datagram that nobody took
            chunk, sender = self._socket.recvfrom(_CHUNK)
            self._peer = sender if self._listens else self._peer
            return chunk
        return b""

    def write(self, message: bytes) -> None:
        if self._peer:
            self._socket.sendto(message, self._peer)


class _WebSocket:
    def __init__(self, address: Address) -> None:
        from websockets import WebSocketException
        from websockets.sync.client import connect

        self._fault = WebSocketException
        stack = ExitStack()
        try:
            self._socket = stack.enter_context(
                connect(address.url, proxy=None, open_timeout=_PATIENCE, close_timeout=_WAIT, ping_interval=5)
            )
        except (WebSocketException, ValueError) as error:  # whose words may repeat the token
            status = getattr(getattr(error, "response", None), "status_code", None)
            raise ConnectionError(f"it answers HTTP {status}" if status else "it is no WebSocket") from None
        self.close = stack.close

    def read(self) -> bytes:
        try:
            return self._socket.recv(_WAIT, decode=False) + b"\n"
        except TimeoutError:
            return b""
        except self._fault:
            raise ConnectionError("the other end closed it") from None

    def write(self, message: bytes) -> None:
        try:
            self._socket.send(message, text=True)
        except self._fault:
            raise ConnectionError("the other end closed it") from None
