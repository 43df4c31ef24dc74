"""A page line by line: who wrote and approved each, and what its sources say."""

from dataclasses import dataclass, replace
from itertools import accumulate

from markupsafe import Markup
from starlette.responses import Response

from minne_git.errors import MinneError
from minne_git.formats.citations import INLINE
from minne_git.proposals.provenance import Origin
from minne_git.search.sections import Note
from minne_git.web.cards import Passage, passage
from minne_git.web.excerpts import PLACE
from minne_git.web.reading_view import ReadingView
from minne_git.web.site import PageRequest, screen_of
from minne_git.web.support import CitingPage

_LINES_A_SCREEN, _LONGEST_LINE = 80, 60_000


@dataclass(frozen=True)
class TracedLine:
    origin: Origin
    html: Markup
    passages: list[Passage]
    problems: list[str]  # Where it departs from its sources.
    gone: list[str]  # What happened to the sources that are not here.


def line_by_line(request: PageRequest, note: Note, prose: ReadingView, text: str) -> Response:
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    screen = screen_of(range(1, len(starts)), request.number("screen"), _LINES_A_SCREEN)
    origins = request.memory.why(note.path, range(screen.items[0], screen.items[-1] + 1))
    page = CitingPage(request.memory, text)
    lines = [_traced(request, prose, page, o, starts[o.line - 1]) for o in origins]
    return request.render("page_origins.html", note=note, screen=screen, lines=lines)


def _traced(
    request: PageRequest, prose: ReadingView, page: CitingPage, origin: Origin, start: int
) -> TracedLine:
    """Set a line, which starts at this offset of its page, beside what its sources say."""
    text = origin.text[:_LONGEST_LINE]
    passages, gone = [], []
    problems: list[str] = []
    for evidence in origin.evidence:
        snapshot = request.memory.snapshot(evidence.citation)
        places = (start + f.start() for f in INLINE.finditer(text) if f[1] == evidence.citation)
        supports = list(filter(None, (page.support(at, snapshot) for at in places)))
        if not supports:  # An entry cites in its frontmatter.
            passages.append(passage(request, evidence))
        for support in supports:
            problems += (found.message for found in support.flags)
            first, last = support.span or (evidence.start, evidence.start + len(evidence.passage))
            shown = replace(evidence, start=first, passage=snapshot.text[first:last])
            passages.append(passage(request, shown, is_support=bool(support.span)))
    for citation in origin.expired:
        try:
            request.memory.snapshot(citation)
        except MinneError as error:
            gone.append(str(error))
    placed = INLINE.sub(lambda found: f"`{found[1]}{PLACE}{start + found.start()}`", text)
    return TracedLine(origin, prose.line(placed), passages, list(dict.fromkeys(problems)), gone)
