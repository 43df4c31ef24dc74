"""Keyword search in two steps: FTS5 shortlists sections, and each is then read line by line."""

import math
from bisect import bisect
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import accumulate

from minne_git.search.database import Connection, get_meta
from minne_git.search.filters import Condition
from minne_git.search.periods import FADES_AFTER, FADES_BEFORE
from minne_git.search.query import Query, Term
from minne_git.search.sections import Section
from minne_git.text.words import searchable

# Common words add no more sections to rank once rarer ones gave this many.
_SECTIONS_TO_RANK = 1500
_SECTIONS_A_PAGE = 2
_SHORTEST_PREFIX = 4
_K1, _B = 1.2, 0.75  # BM25's usual constants.
_USUAL_CHARACTERS = 2500
# A word counts towards the lines around its own. An answer follows the line that asks.
_SPREAD = ((0, 1.0), (1, 0.4), (-1, 0.3), (2, 0.1), (-2, 0.1))
_UNKNOWN = 1.4
_LABEL_SHARE = 0.5
_SATURATION = 0.6  # Within a few lines, a word's second mention adds little.


@dataclass
class Match:
    """How well one section's words fit the query."""

    whole: float = 0  # BM25 of the section.
    window: float = 0  # The same for its best few lines.
    pairs: float = 0  # The share of the query that stands side by side here too.
    title: float = 0  # How nearly the query is the page's title.
    best_line: int | None = None
    terms: set[int] = field(default_factory=set)


class Frequencies:
    """How many sections hold a term, remembered for as long as the index stays the same."""

    def __init__(self) -> None:
        self.total = 0
        self._state = ""
        self._counts: dict[str, int] = {}

    def check(self, db: Connection) -> None:
        if (state := get_meta(db, "sections")) != self._state or len(self._counts) > 10_000:
            self.total = db.execute("SELECT count(*) FROM sections").fetchone()[0]
            self._state, self._counts = state, {}

    def of(self, db: Connection, term: Term) -> int:
        if (key := term.expression) not in self._counts:
            found = db.execute("SELECT count(*) FROM words WHERE words MATCH ?", (key,))
            self._counts[key] = found.fetchone()[0]
        return self._counts[key]


class Keywords:
    def __init__(self, db: Connection, query: Query, frequencies: Frequencies) -> None:
        frequencies.check(db)
        self._db, self._query, self._total = db, query, frequencies.total
        self._labels: dict[str, set[int]] = {}
        # A word that is nowhere may be the start of one that is.
        self.terms = [
            replace(term, prefix=True)
            if _may_be_start(term) and not frequencies.of(db, term)
            else term
            for term in query.terms
        ]
        self._counts = [frequencies.of(db, term) for term in self.terms]
        self._rarity = [
            term.weight * math.log(1 + (self._total - found + 0.5) / (found + 0.5)) if found else 0
            for term, found in zip(self.terms, self._counts, strict=True)
        ]

    def weights(self) -> list[tuple[Term, float, bool]]:
        """Return each term, how much it says, and whether the index has it at all.

        One that it lacks counts more than any other, unless it is an everyday word.
        """
        from minne_git.evidence.terms import weight

        unknown = _UNKNOWN * (max(self._rarity, default=0) or 1)
        return [
            (term, rarity or unknown * term.weight * weight(term.words[0]), bool(rarity))
            for term, rarity in zip(self.terms, self._rarity, strict=True)
        ]

    def everywhere(self) -> set[str]:
        """Return the query's words that most sections hold, such as the owner's name."""
        found = zip(self.terms, self._counts, strict=True)
        return {" ".join(term.words) for term, count in found if count > max(self._total / 2, 8)}

    def shortlist(self, where: Condition, size: int) -> list[int]:
        present = sorted(
            (n, t.expression) for t, n in zip(self.terms, self._counts, strict=True) if n
        )
        required = [term.expression for term in self.terms if term.required]
        everything = [expression for _, expression in present]
        found = self._in_periods(where, size) if self._query.only_dates else []
        if not present:
            return found
        totals = list(accumulate(count for count, _ in present))
        rare = everything[: max(bisect(totals, _SECTIONS_TO_RANK), 1)]
        if len(rare) < len(everything):
            # FTS5 gives a word that half of the sections hold no weight, but would still read it.
            telling = [e for n, e in present if n <= self._total / 2] or everything
            ranked = self._ranked([*required, _any(rare), _any(telling)], where, size)
            if len(ranked) >= size:
                return found + ranked
            if ranked and len(telling) <= len(rare) and not self._query.periods:
                # The other words have no weight, so the latest sections fill the list as well.
                return found + ranked + self._latest([*required, _any(everything)], where, size)
        return found + self._ranked([*required, _any(everything)], where, size)

    def match(self, section: Section, lines: list[str]) -> Match | None:
        """Score a section's words. Return None if it lacks a quoted phrase."""
        text = " " + searchable("\n".join(lines)).replace("\n", "\n ")
        spans = [t.spans(text) if n else [] for t, n in zip(self.terms, self._counts, strict=True)]
        labelled = self._in_label(section.label)
        match = Match(terms=labelled | {i for i, found in enumerate(spans) if found})
        if any(term.required and i not in match.terms for i, term in enumerate(self.terms)):
            return None
        if match.terms:
            length = _K1 * (1 - _B + _B * len(text) / _USUAL_CHARACTERS)
            for i in match.terms:
                times = len(spans[i]) + (i in labelled)
                match.whole += self._rarity[i] * times / (times + length)
            match.window, match.best_line = self._best_window(text, spans, labelled)
            match.pairs = self._side_by_side(spans)
            match.title = self._title_share(section) if labelled else 0
        return match

    def _in_label(self, label: str) -> set[int]:
        if label not in self._labels:
            words = " " + searchable(label)
            self._labels[label] = {i for i, term in enumerate(self.terms) if term.spans(words)}
        return self._labels[label]

    def _best_window(
        self, text: str, spans: list[list[tuple[int, int]]], labelled: set[int]
    ) -> tuple[float, int | None]:
        ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
        lines = {i: [bisect(ends, start) for start, _ in s] for i, s in enumerate(spans) if s}
        # Even a name that is in every section tells who is speaking on this line.
        weights = {i: self._rarity[i] + 0.5 * self.terms[i].weight for i in {*lines, *labelled}}
        strongest = max((weights[i] for i in lines), default=0)
        centres = sorted({line for i in lines if weights[i] >= strongest / 2 for line in lines[i]})
        scores = [0.0] * (len(centres) or 1)
        for i, weight in weights.items():
            # Two spare places take what spreads past either end.
            near = [_LABEL_SHARE if i in labelled else 0.0] * (len(ends) + 2)
            for line in lines.get(i, ()):
                for distance, share in _SPREAD:
                    near[line + distance] += share
            for place, centre in enumerate(centres or [0]):
                scores[place] += weight * near[centre] / (near[centre] + _SATURATION)
        best = max(scores)
        return best, centres[scores.index(best)] if centres else None

    def _side_by_side(self, spans: list[list[tuple[int, int]]]) -> float:
        together = 0.0
        for first, second in self._query.pairs:
            ends = {end for _, end in spans[first]}
            if any(start in ends or start - 1 in ends for start, _ in spans[second]):
                together += min(self._rarity[first], self._rarity[second])
        return min(together / sum(self._rarity), 1) if together else 0

    def _title_share(self, section: Section) -> float:
        title = " " + searchable(section.title)
        if section.kind == "sources" or not title.strip():
            return 0
        found = [term.spans(title) for term in self.terms]
        covered = {place for spans in found for span in spans for place in range(*span)}
        of_query = sum(rarity for rarity, spans in zip(self._rarity, found, strict=True) if spans)
        return len(covered) / len(title) * of_query / (sum(self._rarity) or 1)

    def _ranked(self, expressions: list[str], where: Condition, size: int) -> list[int]:
        dated = self._periods(FADES_BEFORE, FADES_AFTER)
        rows = self._db.execute(
            "SELECT id, path, number FROM words CROSS JOIN sections ON id = words.rowid "
            f"WHERE words MATCH ? AND {where.sql} "
            f"ORDER BY bm25(words, 2, 1) * (1 + 0.5 * (number = 0) + 2 * ({dated})), "
            "day DESC LIMIT ?",
            (" AND ".join(expressions), *where.values, size * 20),
        )
        return _spread_out(rows.fetchall(), size)

    def _latest(self, expressions: list[str], where: Condition, size: int) -> list[int]:
        rows = self._db.execute(
            "SELECT id FROM words CROSS JOIN sections ON id = words.rowid "
            f"WHERE words MATCH ? AND {where.sql} ORDER BY words.rowid DESC LIMIT ?",
            (" AND ".join(expressions), *where.values, size),
        )
        return [section_id for (section_id,) in rows]

    def _in_periods(self, where: Condition, size: int) -> list[int]:
        rows = self._db.execute(
            f"SELECT id, path, number FROM sections WHERE ({self._periods(0, 0)}) AND {where.sql} "
            "ORDER BY time DESC LIMIT ?",
            (*where.values, size * 20),
        )
        return _spread_out(rows.fetchall(), size)

    def _periods(self, before: int, after: int) -> str:
        spans = (
            f"day BETWEEN '{first - timedelta(before)}' AND '{last + timedelta(after)}'"
            for first, last in self._query.periods
        )
        return " OR ".join(spans) or "0"


def _spread_out(rows: list[tuple[int, str, int]], size: int) -> list[int]:
    """Keep the best sections of `size` documents, so that one long page cannot fill a list."""
    taken: dict[tuple[str, int], list[int]] = {}
    for section_id, path, number in rows:
        if (path, number) in taken or len(taken) < size:
            taken.setdefault((path, number), []).append(section_id)
    return [section_id for ids in taken.values() for section_id in ids[:_SECTIONS_A_PAGE]]


def _may_be_start(term: Term) -> bool:
    word = term.words[0]
    return (
        not term.required
        and len(term.words) == 1
        and word.isalpha()
        and len(word) >= _SHORTEST_PREFIX
    )


def _any(expressions: list[str]) -> str:
    return f"({' OR '.join(expressions)})"
