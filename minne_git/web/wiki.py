"""The list of pages, and one page: its text, where each line came from, and its history."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise
from textwrap import wrap

from markupsafe import Markup
from starlette.responses import FileResponse, Response

from minne_git.errors import MinneError
from minne_git.formats import views
from minne_git.formats.entries import FOLDER
from minne_git.formats.index import HEADINGS
from minne_git.formats.pages import INDEX, LOG, PROFILE, SCHEMA, is_page
from minne_git.markdown import frontmatter
from minne_git.markdown.anchors import Anchors
from minne_git.markdown.document import title_heading
from minne_git.markdown.links import Link, file_stem
from minne_git.recall.browse import picture_file
from minne_git.search.graph import Graph
from minne_git.search.sections import Note
from minne_git.text.folding import caseless
from minne_git.text.sentences import cut
from minne_git.web import changes
from minne_git.web.excerpts import Excerpts
from minne_git.web.origins import line_by_line
from minne_git.web.reading_view import ReadingView
from minne_git.web.site import PageRequest, screen_of

_PAGES_A_SCREEN, _LINKS_A_SCREEN = 60, 20
_CHARACTERS_A_SCREEN = 60_000
_VALUES_A_PROPERTY = 30
_SHOWN_ELSEWHERE = {"title", "type", "summary", "aliases", views.KEY}
_KEPT_BY_MINNE = {"sources", "last_updated"}
_ROOT_PAGES = {caseless(file_stem(path)): path for path in (INDEX, LOG, SCHEMA, PROFILE)}
_GROUPS = [*HEADINGS.values(), "Entries", "Other"]

WIDTH = 340
_MOST, _ROW = 12, 38
_NEAREST, _BULGE = 20, 26
_LABEL_CHARACTERS = 18


def pages(request: PageRequest) -> Response:
    notes = list((request.memory.graph().notes | _entries(request)).values())
    sizes, wanted = Counter(map(_group, notes)), request.text("group")
    notes.sort(key=lambda note: caseless(note.title))
    days = [note for note in reversed(notes) if note.type == "daily"]
    listed = [(_group(note), note) for note in [*(n for n in notes if n.type != "daily"), *days]]
    listed = [pair for pair in listed if pair[0] == wanted or wanted not in sizes]
    listed.sort(key=lambda pair: _GROUPS.index(pair[0]))
    is_front = wanted not in sizes and request.number("screen") <= 1
    return request.render(
        "wiki.html",
        actions=request.memory.todo() if is_front else [],
        news=request.memory.digest() if is_front else [],
        screen=screen_of(listed, request.number("screen"), _PAGES_A_SCREEN),
        groups=[(name, sizes[name]) for name in _GROUPS if name in sizes],
        wanted=wanted if wanted in sizes else "",
        total=len(notes),
    )


def page(request: PageRequest) -> Response:
    path = request.text("path")
    text, graph = request.memory.page_text(path), request.memory.graph()
    known = _entries(request) if path.startswith(FOLDER) else graph.notes
    note = known.get(path) or Note(path, file_stem(path).capitalize())

    def resolve(link: Link, origin: str) -> str | None:
        return graph.resolve(link, origin) or _ROOT_PAGES.get(
            caseless(link.target.removesuffix(".md"))
        )

    prose, view = ReadingView(request, path, resolve), request.text("view")
    if view == "history":
        events, contents = changes.events(request, path), request.memory.reviewing().contents
        return request.render("page_history.html", note=note, events=events, contents=contents)
    if view == "origins":
        return line_by_line(request, note, prose, text)
    return _reading(request, note, prose, text, graph)


def picture(request: PageRequest) -> Response:
    return FileResponse(picture_file(request.memory.root, request.text("path")))


def _reading(
    request: PageRequest, note: Note, prose: ReadingView, text: str, graph: Graph
) -> Response:
    block, body = frontmatter.split(text)
    try:
        if block and is_page(note.path):
            frontmatter.parse(block)
    except MinneError as error:
        request.tell(f"this page's properties cannot be read: {error}", error.hint, is_problem=True)
    if (title := title_heading(body)) and caseless(title.content) == caseless(note.title):
        body = body.partition(title.text)[2]
    sizes = map(len, cut(body, _CHARACTERS_A_SCREEN))
    bounds = list(accumulate(sizes, initial=len(text) - len(body)))
    landing = _landing(request, text)
    number = request.number("screen") if landing is None else bisect_right(bounds, landing)
    screen = screen_of(list(pairwise(bounds)), number, 1)
    html = prose.body(Excerpts(text).part(*screen.items[0], landing))
    properties = _properties(prose, text) if screen.number == 1 else {}
    is_linked = note.path in graph.notes
    sources = dict.fromkeys(e.source for e in graph.backlinks(note.path)) if is_linked else {}
    backlinks = [graph.notes[source] for source in sources]
    return request.render(
        "page_text.html",
        note=note,
        screen=screen,
        body=html,
        properties=properties,
        has_own_properties=bool(properties.keys() - _KEPT_BY_MINNE),
        backlinks=screen_of(backlinks, request.number("links"), _LINKS_A_SCREEN),
        picture=neighbourhood(graph, note.path, prose.mentions) if is_linked else None,
    )


def _landing(request: PageRequest, text: str) -> int | None:
    """Return the offset of the line, heading or block that the reader was sent to."""
    if line := request.number("line"):
        return sum(len(above) + 1 for above in text.split("\n")[: line - 1])
    if not (anchor := request.text("anchor")):
        return None
    if span := Anchors(text).span(anchor):
        return span[0]
    kind = "block" if anchor.startswith("^") else "heading"
    request.tell(f"this page has no {kind} `{anchor[:200]}`, so it is shown from the top")
    return None


def _properties(prose: ReadingView, text: str) -> dict[str, list[Markup]]:
    properties = {}
    for key, value in frontmatter.read(text).items():
        if key not in _SHOWN_ELSEWHERE:
            values = frontmatter.as_list(value)
            properties[key] = list(map(prose.property_value, values[:_VALUES_A_PROPERTY]))
            if left_out := values[_VALUES_A_PROPERTY:]:
                properties[key].append(Markup("and {:,} more").format(len(left_out)))
    return properties


def _entries(request: PageRequest) -> dict[str, Note]:
    """Return every entry as a note. The graph lacks the private and the retired ones."""
    notes = {}
    for entry in request.memory.entries("all"):
        about = "" if entry.description.rstrip(".") == entry.title else entry.description
        summary = " ".join([*(f"{mark.capitalize()}." for mark in entry.marks), about])
        notes[entry.path] = Note(entry.path, entry.title, entry.type, summary)
    return notes


def _group(note: Note) -> str:
    return "Entries" if note.path.startswith(FOLDER) else HEADINGS.get(note.type, "Other")


@dataclass(frozen=True)
class Dot:
    note: Note
    x: int
    y: int

    @property
    def label(self) -> list[str]:
        return wrap(self.note.title, _LABEL_CHARACTERS, max_lines=2, placeholder="…")


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    dots: list[Dot]
    between: list[tuple[Dot, Dot]]  # Neighbours that are linked to each other.
    left_out: int


def neighbourhood(graph: Graph, path: str, mentions: Counter[str]) -> Picture | None:
    """Lay out a page's neighbours in two arcs: the most mentioned first, and days last."""
    ties = Counter(_ends(graph, path))
    ties.update({name: mentions[name] for name in ties})
    if not ties:
        return None
    chosen = sorted(ties, key=lambda p: (graph.notes[p].type == "daily", -ties[p], p))[:_MOST]
    left, right = chosen[1::2], chosen[::2]
    height = max(len(right), 2) * _ROW + 10
    dots = {
        name: Dot(graph.notes[name], *_place(side, row, len(names), height))
        for side, names in ((-1, left), (1, right))
        for row, name in enumerate(names)
    }
    pairs = {(a, b) for a in dots for b in _ends(graph, a) if b in dots and a < b}
    between = [(dots[a], dots[b]) for a, b in sorted(pairs)]
    return Picture(WIDTH, height, list(dots.values()), between, len(ties) - len(dots))


def _ends(graph: Graph, path: str) -> list[str]:
    return [e.target if e.source == path else e.source for e in graph.neighbours(path)]


def _place(side: int, row: int, rows: int, height: int) -> tuple[int, int]:
    down = (row - (rows - 1) / 2) * _ROW
    across = _NEAREST + _BULGE * (1 - (2 * down / height) ** 2)
    return round(WIDTH / 2 + side * across), round(height / 2 + down)


def todo(request: PageRequest) -> Response:
    person, everything = request.text("person"), request.text("all")
    actions = request.memory.todo(person or None, all=bool(everything))
    screen = screen_of(actions, request.number("screen"), _PAGES_A_SCREEN)
    return request.render(
        "todo.html", screen=screen, total=len(actions), person=person, all=everything
    )


def digest(request: PageRequest) -> Response:
    since, until = request.text("since").strip(), request.text("until").strip()
    news = request.memory.digest(since=since or None, until=until or None)
    screen = screen_of(news, request.number("screen"), _LINKS_A_SCREEN)
    return request.render("digest.html", screen=screen, since=since, until=until)
