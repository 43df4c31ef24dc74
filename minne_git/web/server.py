"""Listening on loopback, and which view answers which address. Only a POST changes anything."""

import mimetypes
import os
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from minne_git.errors import MinneError, as_minne_error, wants_traceback
from minne_git.memory import Memory
from minne_git.notices import notify
from minne_git.text.encoding import unix_lines
from minne_git.web import changes, choosing, inbox, search, sources, wiki
from minne_git.web.gate import Gate, Keys
from minne_git.web.site import PageRequest, Site

MAX_FORM_BYTES = 20_000_000

View = Callable[[PageRequest], Response]

_CHANGING: dict[str, View] = {
    "/choose": choosing.choose,
    "/wording": choosing.keep_wording,
    "/apply": choosing.apply,
    "/undo": choosing.undo,
    "/take-back": changes.take_back,
    "/revert": changes.revert,
    "/reopen": changes.reopen,
    "/edit": changes.edit,
    "/save": changes.save,
}
_READING: dict[str, View] = {
    "/": inbox.show,
    "/state": inbox.state,
    "/preview": inbox.preview,
    "/wiki": wiki.pages,
    "/todo": wiki.todo,
    "/digest": wiki.digest,
    "/page/{path:path}": wiki.page,
    "/picture/{path:path}": wiki.picture,
    "/history": changes.history,
    "/change/{proposal}": changes.change,
    "/snapshot": sources.snapshot,
    "/timeline": sources.timeline,
    "/timeline/{day}": sources.day,
    "/search": search.search,
}


class Server:
    """It holds its port from the start, so its address works as soon as it is known."""

    def __init__(self, memory: Memory, port: int) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise MinneError(
                f"cannot listen on port {port}: {os.strerror(error.errno or 0)}",
                hint="leave out --port, and a free one is picked",
            ) from None
        # Or each answer's body waits some 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, self._keys = self._socket.getsockname()[1], Keys()
        self._site = Site(memory, self._keys.base)
        self._entrance = f"http://127.0.0.1:{port}/?token="
        self.url = self._entrance + self._keys.token
        config = uvicorn.Config(
            Gate(application(self._site), self._keys, port),
            access_log=False,  # It would hold the token, and what was searched for.
            log_config=None,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        self._server = uvicorn.Server(config)

    def open_browser(self) -> None:
        address = self._entrance + self._keys.single_use()
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    def run(self) -> None:
        """Until Ctrl-C or `stop`. A change that is under way is finished first."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def unapplied(self) -> int:
        with self._site.main() as memory:
            return len(memory.reviewing().chosen().claims)


def application(site: Site) -> Starlette:
    async def missing(request: Request, _: Exception) -> Response:
        return await run_in_threadpool(_answer, site, _nowhere, request, {})

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say `text/plain`.
    app = Starlette(
        routes=[
            *(_route(site, "POST", path, view) for path, view in _CHANGING.items()),
            *(_route(site, "GET", path, view) for path, view in _READING.items()),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers={404: missing},
    )
    app.router.redirect_slashes = False
    return app


def _route(site: Site, method: str, path: str, view: View) -> Route:
    async def endpoint(request: Request) -> Response:
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > MAX_FORM_BYTES:
                return PlainTextResponse("That is more than 20 MB. Send less at a time.\n", 413)
        fields = parse_qsl(body.decode(errors="replace"))
        form = {name: unix_lines(value) for name, value in fields}
        return await run_in_threadpool(_answer, site, view, request, form)

    return Route(path, endpoint, methods=[method])


def _answer(site: Site, view: View, request: Request, form: dict[str, str]) -> Response:
    values = {**request.query_params, **form, **request.path_params}
    lane = site.searching if view is search.search else site.main
    with lane() as memory:
        by_script = "x-minne-script" in request.headers
        page_request = PageRequest(site, memory, values, by_script, shows_notices=lane is site.main)
        try:
            return view(page_request)
        except MinneError as error:
            return _problem(
                page_request, 409 if request.method == "POST" else 404, str(error), error.hint
            )
        except Exception as error:
            if wants_traceback(error):
                raise
            failure = as_minne_error(error)
            notify(str(failure))
            return _problem(page_request, 500, str(failure), failure.hint)


def _nowhere(request: PageRequest) -> Response:
    return _problem(request, 404, "there is nothing at this address", None)


def _problem(request: PageRequest, status: int, message: str, hint: str | None) -> Response:
    heading = {404: "Nothing to show", 409: "Nothing was changed"}.get(status, "That did not work")
    return request.render("problem.html", status, heading=heading, message=message, hint=hint)
