"""Ranking the candidates, and making hits of the best. docs/measurements.md has the figures."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from minne_git.markdown.document import is_heading
from minne_git.markdown.quoting import without_markup
from minne_git.search.keywords import Match
from minne_git.search.query import Query, Term
from minne_git.search.sections import Section, offsets_of, passages_of
from minne_git.text.strings import one_line, shorten
from minne_git.text.words import UNSPACED, searchable

# Weights: one for each score of a `Match`, one for being a page, and one for being near in time.
_WHOLE, _WINDOW, _PAIRS, _TITLE = 0.25, 0.75, 0.8, 0.6
_PAGE, _DATE = 0.1, 1.2
_DATE_ALONE = 100  # A query that is only a date asks for that time, whatever mentions it.
_BEST_PASSAGE, _ALL_PASSAGES = 1.7, 0.7
_SUPERSEDED = 0.5  # What is left of the score of a claim that a later one has replaced.
_RRF_CONSTANT = 60
_VECTOR_SHARE = 0.7

_SNIPPET_CHARACTERS = 240
_LEAD_CHARACTERS = 60
_LINES_AROUND = 2
_PASSAGE_CHARACTERS = 2000
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:\+\+|#)?")
_TYPOGRAPHY = re.compile("[“”‘’–—…·]")
_ITEM = re.compile(r"[-*+] |#")
_STRUCK = re.compile(r"[-*+] (?:\[.\] )?(?:[\d-]{10} )?~~")

Span = tuple[int, int]


class Likeness(NamedTuple):
    """How alike a section is to the question, from 0 for unrelated texts to 1."""

    best: float
    mean: float
    passage: int  # Which one is best.


@dataclass
class Candidate:
    path: str
    section: Section
    lines: list[str]
    match: Match
    likeness: Likeness | None
    score: float = 0

    @property
    def centre(self) -> int:
        """The line that fits the query best."""
        if self.match.best_line is not None:
            return self.match.best_line
        passage = self.likeness.passage if self.likeness and not self.match.terms else 0
        return passages_of(self.lines)[passage].start

    @property
    def is_superseded(self) -> bool:
        return self.section.kind == "wiki" and any(
            map(_STRUCK.match, self.lines[self.centre :][:1])
        )


def rank(candidates: list[Candidate], query: Query, fusion: str) -> list[Candidate]:
    """Score the candidates from 0 to 1, and sort them: the best first, and then the latest."""
    if not candidates:
        return []
    scores = _by_words(candidates, query)
    if known := sorted(c.likeness for c in candidates if c.likeness):
        # What is not embedded yet is taken to be middling, so that a backlog does not bury it.
        middling = known[len(known) // 2]
        scores = FUSIONS[fusion](scores, [c.likeness or middling for c in candidates])
    scores = [
        s * _SUPERSEDED if c.is_superseded else s for c, s in zip(candidates, scores, strict=True)
    ]
    for candidate, score in zip(candidates, _relative(scores), strict=True):
        candidate.score = score
    ranked = sorted(candidates, key=lambda c: (c.score, c.section.time), reverse=True)
    # Scaling by how much of the query the best hit answers lets memories be compared.
    best = ranked[0]
    answered = max(
        len(best.match.terms) / (len(query.terms) or 1), best.likeness.best if best.likeness else 0
    )
    for candidate in ranked:
        candidate.score *= 0.5 + 0.5 * min(answered, 1)
    return ranked


def _by_words(candidates: list[Candidate], query: Query) -> list[float]:
    wholes = _relative([c.match.whole for c in candidates])
    windows = _relative([c.match.window for c in candidates])
    return [
        _WHOLE * whole
        + _WINDOW * window
        + _PAIRS * c.match.pairs
        + _TITLE * c.match.title
        + (0 if c.section.kind == "sources" else _PAGE)
        + (_DATE_ALONE if query.only_dates else _DATE) * _nearness(c.section, query)
        for c, whole, window in zip(candidates, wholes, windows, strict=True)
    ]


def _nearness(section: Section, query: Query) -> float:
    if not section.time or not query.periods:
        return 0
    day = date.fromisoformat(section.time[:10])
    return max(period.nearness(day) for period in query.periods)


def _blend(words: list[float], likenesses: list[Likeness]) -> list[float]:
    return [
        score + _BEST_PASSAGE * likeness.best + _ALL_PASSAGES * likeness.mean
        for score, likeness in zip(words, likenesses, strict=True)
    ]


def _reciprocal_ranks(words: list[float], likenesses: list[Likeness]) -> list[float]:
    fused = [0.0] * len(words)
    for scores in (words, [likeness.best for likeness in likenesses]):
        order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        for place, candidate in enumerate(order, start=1):
            fused[candidate] += (scores[candidate] > 0) / (_RRF_CONSTANT + place)
    return fused


def _weighted(words: list[float], likenesses: list[Likeness]) -> list[float]:
    return [
        _VECTOR_SHARE * likeness.best + (1 - _VECTOR_SHARE) * score
        for score, likeness in zip(_relative(words), likenesses, strict=True)
    ]


def _relative(scores: list[float]) -> list[float]:
    best = max(scores)
    return [max(score, 0) / best if best > 0 else 0 for score in scores]


FUSIONS: dict[str, Callable[[list[float], list[Likeness]], list[float]]] = {
    "blend": _blend,
    "rrf": _reciprocal_ranks,
    "weighted": _weighted,
}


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
    superseded: bool = False  # A later claim has replaced what it says.
    likeness: float | None = None  # To the query in meaning, from 0 to 1, if that was compared.


class Hits(list[Hit]):
    """A list of hits, the best first."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []  # What the search lacked, in sentences for the user.
        self.behind: list[Path] = []  # Memories with sections that wait to be embedded.


def make_hit(candidate: Candidate, terms: list[Term], summary: str) -> Hit:
    section, lines = candidate.section, candidate.lines
    centre = candidate.centre
    # The summary is of the page as it is now, and must not stand under an earlier day's heading.
    by_label = candidate.match.best_line is None and candidate.match.terms and section.about
    window = slice(max(centre - _LINES_AROUND, 0), centre + _LINES_AROUND + 1)
    around, offsets = lines[window], offsets_of(section.prose)[window] or [0]
    first, last = offsets[0], offsets[-1]
    text = "\n".join(section.text.split("\n")[first : last + 1])
    if len(text) > _PASSAGE_CHARACTERS:
        text = "\n".join(around)
    # In a page, the next line is another claim, which must not read as part of this one.
    is_next = _ITEM.match if section.kind == "wiki" else is_heading
    following = takewhile(lambda line: not is_next(line), lines[centre + 1 : centre + 3])
    shown = " ".join(map(without_markup, (*lines[centre : centre + 1], *following)))
    if section.kind != "sources" and (by_label or not shown):
        shown = without_markup(summary) or shown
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
        superseded=candidate.is_superseded,
        likeness=round(candidate.likeness.best, 4) if candidate.likeness else None,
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
    plain = _TYPOGRAPHY.sub(" ", text)
    if plain.isascii() and len(same := searchable(plain)) == len(text):
        spans = (span for term in terms for span in term.spans(f" {same}"))
        places = {place for start, end in spans for place in range(start, end - 1)}
        yield from (w.span() for w in re.finditer(r"\S+", same) if w.start() in places)
    else:
        yield from _highlights_by_word(text, terms)


def _highlights_by_word(text: str, terms: list[Term]) -> Iterator[Span]:
    """Find the query's words in text whose characters move when it is folded."""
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
        if not UNSPACED().search(word[0]):
            yield word.span()
            continue
        # A run without spaces may be a whole sentence, so only the query's part of it is marked.
        parts = sorted({part for term in terms for part in term.words}, key=len, reverse=True)
        for found in re.finditer(f"(?:{'|'.join(parts)})+", word[0], re.IGNORECASE):
            yield word.start() + found.start(), word.start() + found.end()
