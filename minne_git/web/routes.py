"""Which view answers which address. Only a POST changes anything."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from minne_git.errors import MinneError, explained, wants_traceback
from minne_git.notices import notify
from minne_git.text.encoding import unix_lines
from minne_git.web import changes, inbox, search, sources, wiki
from minne_git.web.site import Site, Visit

MAX_FORM_BYTES = 20_000_000

View = Callable[[Visit], Response]

_CHANGING: dict[str, View] = {
    "/choose": inbox.choose,
    "/apply": inbox.apply,
    "/undo": inbox.undo,
    "/revert": changes.revert,
    "/reopen": changes.reopen,
    "/edit": changes.edit,
    "/save": changes.save,
}
_READING: dict[str, View] = {
    "/": inbox.show,
    "/wiki": wiki.pages,
    "/page/{path:path}": wiki.page,
    "/history": changes.history,
    "/change/{proposal}": changes.change,
    "/snapshot": sources.snapshot,
    "/timeline": sources.timeline,
    "/timeline/{day}": sources.day,
    "/search": search.search,
}


def application(site: Site) -> Starlette:
    async def missing(request: Request, _: Exception) -> Response:
        return await run_in_threadpool(_answer, site, _nowhere, request, {})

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
        visit = Visit(site, memory, values, by_script, shows_notices=lane is site.main)
        try:
            return view(visit)
        except MinneError as error:
            return _problem(visit, 409 if request.method == "POST" else 404, str(error), error.hint)
        except Exception as error:
            if wants_traceback(error):
                raise
            failure = explained(error)
            notify(str(failure))
            return _problem(visit, 500, str(failure), failure.hint)


def _nowhere(visit: Visit) -> Response:
    return _problem(visit, 404, "there is nothing at this address", None)


def _problem(visit: Visit, status: int, message: str, hint: str | None) -> Response:
    heading = {404: "Nothing to show", 409: "Nothing was changed"}.get(status, "That did not work")
    return visit.render("problem.html", status, heading=heading, message=message, hint=hint)
