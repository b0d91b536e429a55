"""The console's port, and the thread that answers on it."""

import errno
import ipaddress
import os
import secrets
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from masthead.console.guard import Access
from masthead.errors import InputError

_LEAST_TOKEN = 12


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is taken, perhaps by a console; choose another --port") from None
        cause = os.strerror(error.errno or 0) if error.errno in errno.errorcode else "no such host"
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None


def access_for(address: str, token: str | None, names: Sequence[str], host: str) -> Access:
    """`host` was bound as `address`. Off loopback there is a token, and so with `names`, as for a proxy."""
    if token is not None and not (len(token) >= _LEAST_TOKEN and all("!" <= each <= "~" for each in token)):
        raise InputError(f"a token takes {_LEAST_TOKEN} or more ASCII characters, and no space")
    if ipaddress.ip_address(address).is_loopback and not names:
        return Access(token, (host,))
    own = socket.gethostname()
    return Access(token or secrets.token_urlsafe(18), (*names, host, own, f"{own}.local"))


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    if ipaddress.ip_address(address).is_unspecified:
        address = socket.gethostname()
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"


@contextmanager
def serving(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    """From a thread, which leaves signals to the caller. No request is logged."""
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    (thread := Thread(target=server.run, args=[[listener]], daemon=True)).start()
    try:
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        yield
    finally:
        server.should_exit = True
        thread.join(5)
