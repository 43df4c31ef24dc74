"""One order from what words, meaning and dates each say. docs/search.md has the measurements."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from minne_git.search.documents import Section
from minne_git.search.keywords import Match
from minne_git.search.query import Query

# Weights: one for each score of a `Match`, one for being a page, and one for being near in time.
_WHOLE, _WINDOW, _PAIRS, _TITLE = 0.25, 0.75, 0.8, 0.6
_PAGE, _DATE = 0.1, 1.2
_BEST_PASSAGE, _ALL_PASSAGES = 1.7, 0.7
_RRF_CONSTANT = 60
_VECTOR_SHARE = 0.7


class Likeness(NamedTuple):
    """From 0, for unrelated texts, to 1."""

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


def rank(candidates: list[Candidate], query: Query, fusion: str) -> list[Candidate]:
    """Best first, and of equals the latest. Scores are between 0 and 1."""
    if not candidates:
        return []
    scores = _by_words(candidates, query)
    if known := sorted(c.likeness for c in candidates if c.likeness):
        # What is not embedded yet is taken to be middling, so that a backlog does not bury it.
        middling = known[len(known) // 2]
        scores = FUSIONS[fusion](scores, [c.likeness or middling for c in candidates])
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
        + _PAGE * (c.section.kind != "sources")
        + _DATE * _nearness(c.section, query)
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
