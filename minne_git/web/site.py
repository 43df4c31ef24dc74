"""What the views share: the memory, the review in progress, addresses, screens and templates."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, RedirectResponse, Response

from minne_git.memory import Memory
from minne_git.proposals.decide import Decided
from minne_git.proposals.review import Review
from minne_git.web import wording

_Item = TypeVar("_Item")

_TEMPLATES = Environment(
    loader=PackageLoader("minne_git.web"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    finalize=wording.printable_value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(wording.FILTERS)


class Addresses:
    def __init__(self, base: str) -> None:
        self._base = base

    def __call__(self, path: str = "", /, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value}, errors="replace")
        return f"{self._base}/{quote(path, errors='replace')}{'?' if given else ''}{given}"

    def page(self, path: str, anchor: str = "", **query: object) -> str:
        """Link to a page: to its top, or to an `anchor` or a `line` on whichever screen."""
        lands = anchor or query.get("line")
        return self(f"page/{path}", anchor=anchor, **query) + ("#landing" if lands else "")

    def snapshot(self, citation: str, **query: object) -> str:
        return self("snapshot", citation=citation, **query) + ("#passage" if query else "")


@dataclass(frozen=True)
class Screen(Generic[_Item]):
    items: Sequence[_Item]
    number: int
    last: int


def screen_of(items: Sequence[_Item], number: int, size: int) -> Screen[_Item]:
    """Return one screen of a list. A number out of range gives the nearest screen."""
    last = max(-(-len(items) // size), 1)
    number = min(max(number, 1), last)
    return Screen(items[(number - 1) * size : number * size], number, last)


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
        # These belong to whoever holds the main lane.
        self.review = Review([])
        self.review_of = ""  # The stamp of the memory when that review was opened.
        self.fresh: set[str] = set()  # The claims that the review before it did not have.
        self.undoable: Decided | None = None
        self.applied = Review([])  # The review that `undoable` came of.
        self.notices: list[Notice] = []


@dataclass(frozen=True)
class PageRequest:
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
        if (notice := Notice(text, hint, is_problem)) not in self.site.notices:
            self.site.notices.append(notice)

    def render(self, template: str, status: int = 200, **context: object) -> Response:
        notices: list[Notice] = []
        if self.shows_notices:
            notices, self.site.notices = self.site.notices, []
        context |= {"to": self.site.to, "memory_name": self.memory.root.name, "notices": notices}
        html = _TEMPLATES.get_template(template).render(context)
        return HTMLResponse(wording.with_numbers_whole(html), status)

    @staticmethod
    def redirect(address: str) -> Response:
        return RedirectResponse(address, 303)
