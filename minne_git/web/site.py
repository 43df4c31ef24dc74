"""What the views share: the memory, the review in progress, and the templates."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, RedirectResponse, Response

from minne_git.memory import Memory
from minne_git.review.deciding import Decided
from minne_git.review.walk import Walk
from minne_git.web import wording
from minne_git.web.addresses import Addresses

_TEMPLATES = Environment(
    loader=PackageLoader("minne_git.web"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    finalize=wording.harmless,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(wording.FILTERS)


@dataclass(frozen=True)
class Notice:
    """Shown once, on the next page."""

    text: str
    hint: str | None = None
    is_problem: bool = False


class Lane:
    """A `Memory` for one request at a time: libgit2's objects are not for sharing by threads."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._lock = memory, threading.Lock()

    @contextmanager
    def __call__(self) -> Iterator[Memory]:
        with self._lock:
            yield self._memory


class Site:
    def __init__(self, memory: Memory, base: str) -> None:
        self.main = Lane(memory)
        # A first search builds the index and loads a model, which must not hold up the inbox.
        self.searching = Lane(Memory.open(memory.root))
        self.to = Addresses(base)
        # These belong to whoever holds the main lane. They are never written to disk.
        self.walk = Walk([])
        self.undoable: Decided | None = None
        self.notices: list[Notice] = []


@dataclass(frozen=True)
class Visit:
    """One request, while it holds a lane."""

    site: Site
    memory: Memory
    values: Mapping[str, str]  # From the path, the query and the form.
    by_script: bool
    shows_notices: bool

    def text(self, name: str) -> str:
        return self.values.get(name, "")

    def number(self, name: str, default: int = 0) -> int:
        written = self.text(name)
        return int(written) if written.isdecimal() and len(written) < 10 else default

    def tell(self, text: str, hint: str | None = None, *, is_problem: bool = False) -> None:
        self.site.notices.append(Notice(text, hint, is_problem))

    def render(self, template: str, status: int = 200, **context: object) -> Response:
        notices: list[Notice] = []
        if self.shows_notices:
            notices, self.site.notices = self.site.notices, []
        context |= {"to": self.site.to, "memory_name": self.memory.root.name, "notices": notices}
        return HTMLResponse(_TEMPLATES.get_template(template).render(context), status)

    @staticmethod
    def redirect(address: str) -> Response:
        return RedirectResponse(address, 303)
