"""Who may come in, and what a browser may do with the answer.

Browsers send a host's cookies to all its ports. Ours is therefore confined to a random path, under
which every page lives: another local server is never sent it, and the path alone opens nothing.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "minne"
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    # Under `no-referrer`, a form would give its Origin as null even to its own server.
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
}
_NO_TOKEN = (
    "This is Minne. To come in, open the whole address that `minne web` printed.\n"
    "It is a new one each time the command starts.\n"
)


class Keys:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self.base = f"/{secrets.token_hex(8)}"
        self.cookie = secrets.token_urlsafe(32)
        self._single_use: str | None = None

    def single_use(self) -> str:
        """Return a token that works once, as other users can read a browser's command line."""
        self._single_use = secrets.token_urlsafe(32)
        return self._single_use

    def admit(self, token: str) -> bool:
        if self._single_use and _same(token, self._single_use):
            self._single_use = None
            return True
        return _same(token, self.token)


class Gate:
    def __init__(self, app: ASGIApp, keys: Keys, port: int) -> None:
        self._app, self._keys = app, keys
        ending = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{ending}", f"localhost{ending}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, keys = Request(scope), self._keys
        is_foreign = self._is_foreign(request)
        has_token = not is_foreign and keys.admit(request.query_params.get("token", ""))
        is_under_base = scope["path"].startswith(f"{keys.base}/")

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if has_token:
                    options = f"Path={keys.base}/; HttpOnly; SameSite=Strict"
                    headers.append("set-cookie", f"{_COOKIE}={keys.cookie}; {options}")
            await send(message)

        app = self._app
        if is_foreign:
            app = PlainTextResponse("Minne answers only its own pages, at 127.0.0.1.\n", 403)
        elif not has_token and not (is_under_base and self._has_cookie(request)):
            app = PlainTextResponse(_NO_TOKEN, 401)
        path = scope["path"].removeprefix(keys.base) if is_under_base else scope["path"]
        await app({**scope, "path": path}, receive, guarded)

    def _is_foreign(self, request: Request) -> bool:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        is_only_reading = origin is None and request.method in ("GET", "HEAD")
        return host not in self._hosts or not (is_only_reading or origin == f"http://{host}")

    def _has_cookie(self, request: Request) -> bool:
        # Another local server can set a cookie of the same name, so each one is tried.
        pairs = request.headers.get("cookie", "").split(";")
        return any(_same(pair.strip(), f"{_COOKIE}={self._keys.cookie}") for pair in pairs)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
