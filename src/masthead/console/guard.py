"""Who is answered: only the console's own pages, and off loopback only those who hold the token."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

STATIC = Path(__file__).with_name("static")
_MOST_POSTED = 64_000  # bytes; files come by PUT, which has a limit of its own
_COOKIE_SECONDS = 30 * 86_400
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Access:
    token: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()  # by which it is reached, besides localhost and addresses in numbers

    def knows(self, host: str) -> bool:
        """Only a name can be made to point here by another site."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in ("localhost", *map(str.lower, self.names)):
                return True
            return ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return False


class Guard:
    """Stands before every route."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._key = access.token and _key_of(access.token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request = HTTPConnection(scope)
        answer = self._refusal(request) or self._challenge(request) or self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        headers = request.headers
        if not self._access.knows(host := headers.get("host", "")):
            return refusal(403, "The console is not known by this name; add it with --allow-host")
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin") or headers.get(
            "origin"
        ) not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "The console answers no other site; type its address, or use a bookmark")
        is_long = "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MOST_POSTED
        is_file = request.scope.get("method") == "PUT"
        return refusal(413, "The request is too long") if is_long and not is_file else None

    def _challenge(self, request: HTTPConnection) -> Response | None:
        if not self._key or (path := request.scope["path"]).startswith("/static/"):
            return None
        cookie = f"masthead-{request.scope['server'][1]}"  # browsers share cookies between a host's ports
        bearer = _key_of(request.headers.get("authorization", "").removeprefix("Bearer "))
        given = (bearer, request.cookies.get(cookie, ""))
        if not any(hmac.compare_digest(each.encode(), self._key.encode()) for each in given):
            return FileResponse(STATIC / "login.html", 401) if path == "/" else refusal(401, "Give the token")
        if path != "/login":
            return None
        welcome = Response(status_code=204)
        welcome.set_cookie(cookie, self._key, _COOKIE_SECONDS, httponly=True, samesite="strict")
        return welcome


def refusal(status: int, words: str) -> Response:
    return JSONResponse({"detail": words.encode(errors="replace").decode()}, status)


def _key_of(token: str) -> str:
    return hashlib.sha256(f"masthead console {token}".encode()).hexdigest()
