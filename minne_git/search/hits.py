"""What a search returns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from minne_git.markdown.document import is_heading
from minne_git.search.passages import offsets_of, passages_of
from minne_git.search.query import Term
from minne_git.search.ranking import Candidate
from minne_git.text.strings import one_line, shorten
from minne_git.text.words import UNSPACED, searchable

_SNIPPET_CHARACTERS = 240
_LEAD_CHARACTERS = 60
_LINES_AROUND = 2
_PASSAGE_CHARACTERS = 2000
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:\+\+|#)?")
_BULLET = re.compile(r"^\s*[-*+] +")

Span = tuple[int, int]


@dataclass(frozen=True)
class Hit:
    path: str
    citation: str | None  # None for a page or an entry.
    score: float
    snippet: str
    highlights: tuple[Span, ...]  # Where the query's words are in `snippet`.
    text: str  # The passage, from `start_line` to `end_line` of the file.
    start_line: int
    end_line: int
    kind: str  # wiki, entries or sources
    type: str
    title: str  # A page's title, or a snapshot's window.
    heading: str
    summary: str
    date: str | None
    app: str | None
    store: str | None = None  # Set when several memories are searched.


class Hits(list[Hit]):
    """Best first."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []  # What the search lacked, in sentences for the user.
        self.behind: list[Path] = []  # Memories with sections that wait to be embedded.


def make_hit(candidate: Candidate, terms: list[Term], summary: str) -> Hit:
    section, lines = candidate.section, candidate.lines
    centre = candidate.match.best_line
    by_label = centre is None and candidate.match.terms
    if centre is None:
        passage = candidate.likeness.passage if candidate.likeness and not by_label else 0
        centre = passages_of(lines)[passage].start
    window = slice(max(centre - _LINES_AROUND, 0), centre + _LINES_AROUND + 1)
    around, offsets = lines[window], offsets_of(section.prose)[window] or [0]
    first, last = offsets[0], offsets[-1]
    text = "\n".join(section.text.split("\n")[first : last + 1])
    if len(text) > _PASSAGE_CHARACTERS:
        text = "\n".join(around)
    following = takewhile(lambda line: not is_heading(line), lines[centre + 1 : centre + 3])
    shown = " ".join(_BULLET.sub("", line) for line in (*lines[centre : centre + 1], *following))
    if section.kind != "sources" and (by_label or not shown):
        shown = summary or shown
    snippet = _snippet(one_line(shown), terms)
    return Hit(
        path=candidate.path,
        citation=f"{candidate.path}#{section.number}" if section.number else None,
        score=round(candidate.score, 4),
        snippet=snippet,
        highlights=tuple(_highlights(snippet, terms)),
        text=text or snippet,
        start_line=section.line + first,
        end_line=section.line + last,
        kind=section.kind,
        type=section.type,
        title=section.title,
        heading=section.heading,
        summary=summary,
        date=section.time or None,
        app=section.app or None,
    )


def _snippet(text: str, terms: list[Term]) -> str:
    if len(text) > _SNIPPET_CHARACTERS:
        # The stretch that shows the most different words of the query, and of those the first.
        spans = list(_highlights(text, terms))
        starts = [0, *(start - _LEAD_CHARACTERS for start, _ in spans if start > _LEAD_CHARACTERS)]

        def variety(start: int) -> int:
            end = start + _SNIPPET_CHARACTERS - 20
            return len({text[a:b].lower() for a, b in spans if start <= a and b <= end})

        if start := max(starts, key=variety):
            space = text.find(" ", start, start + _LEAD_CHARACTERS)
            text = "…" + text[space + 1 if space > 0 else start :]
    return shorten(text, _SNIPPET_CHARACTERS)


def _highlights(text: str, terms: list[Term]) -> Iterator[Span]:
    if text.isascii() and len(same := searchable(text)) == len(text):
        spans = (span for term in terms for span in term.spans(f" {same}"))
        places = {place for start, end in spans for place in range(start, end - 1)}
        yield from (w.span() for w in re.finditer(r"\S+", same) if w.start() in places)
    else:
        yield from _highlights_by_word(text, terms)


def _highlights_by_word(text: str, terms: list[Term]) -> Iterator[Span]:
    """For text whose characters move when it is folded."""
    written = list(_WORD.finditer(text))
    folded = searchable("\n".join(word[0] for word in written)).split("\n") if written else []
    joined = "".join(f" {word}" for word in folded)
    covered = {place for term in terms for span in term.spans(joined) for place in range(*span)}
    position = 0
    for word, size in zip(written, map(len, folded), strict=True):
        places = range(position + 1, position + 1 + size)
        position = places.stop
        if covered.isdisjoint(places):
            continue
        if not UNSPACED.search(word[0]):
            yield word.span()
            continue
        # A run without spaces may be a whole sentence, so only the query's part of it is marked.
        parts = sorted({part for term in terms for part in term.words}, key=len, reverse=True)
        for found in re.finditer(f"(?:{'|'.join(parts)})+", word[0], re.IGNORECASE):
            yield word.start() + found.start(), word.start() + found.end()
