"""A question taken apart. No character of it is ever read as FTS5 syntax."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise

from minne_git.errors import MinneError
from minne_git.search.periods import Period, find_periods
from minne_git.text.strings import one_line
from minne_git.text.words import (
    FORMS,
    POSSESSIVE,
    STOP_WORDS,
    UNSPACED,
    completions,
    stem,
    stem_starts,
    words_in,
)

MAX_CHARACTERS = 10_000
MAX_TERMS = 64

_PHRASE = re.compile(r'(?<![^\s(])["“„]([^"“”]+)["”“](?![^\W_])')
_DATE_WORD_WEIGHT = 0.3
_FRAMING = re.compile(r"(?i)\b(?:(?:kind|type)(?= of\b)|likely\b)")  # These only frame a question.


@dataclass(frozen=True)
class Term:
    """A word, or words that must stand together."""

    words: tuple[str, ...]
    prefix: bool = False
    required: bool = False
    weight: float = 1

    @property
    def expression(self) -> str:
        """The term in FTS5's query syntax."""
        phrases = (f'"{" ".join(words)}"{" *" * is_start}' for words, is_start in self._forms)
        return f"({' OR '.join(phrases)})"

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Find the term in searchable text. Each span starts at the space before it."""
        spans: set[tuple[int, int]] = set()
        for pattern, stems in self._patterns:
            found = list(pattern.finditer(text))
            for place, wanted in stems:
                found = [match for match in found if stem(match[place]) == wanted]
            spans.update(map(re.Match.span, found))
        return sorted(spans)

    @cached_property
    def _forms(self) -> list[tuple[tuple[str, ...], bool]]:
        """Each way to write the term, and whether its last word is only a start."""
        *before, last = self.words
        if self.prefix:
            starts = [((*before, word), True) for word in stem_starts(last)]
            return starts + [((*before, word), False) for word in completions(last)]
        if self.required or before:
            return [(self.words, False)]
        return [((form,), False) for form in FORMS.get(last, self.words)]

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], list[tuple[int, str]]]]:
        patterns = []
        for form, is_start in self._forms:
            stems = list(map(stem, form))
            # A stem is the start of its word, but for a last letter that the stemmer may have put.
            starts = [s[:-1] if len(s) > 1 and s[-1] in "eil" else s for s in stems]
            if is_start:
                last = stems.pop()
                starts[-1] = last if form[-1].startswith(last) else starts[-1]
            pattern = re.compile(" " + r"\s+".join(rf"({start}\S*)" for start in starts))
            patterns.append((pattern, list(enumerate(stems, start=1))))
        return patterns


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[Term]
    pairs: list[tuple[int, int]]  # Terms that were side by side.
    periods: list[Period]
    only_dates: bool


def parse_query(text: str, today: date) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise MinneError(
            f"the query is longer than {MAX_CHARACTERS:,} characters", hint="ask in a sentence"
        )
    text = one_line(text.encode(errors="replace").decode().replace("\0", " "))
    phrases = [_together(phrase) for phrase in _PHRASE.findall(text)]
    periods, undated = find_periods(_PHRASE.sub(" ", text), today)
    sequence = _sequence(undated, keep_all=False)
    if not any(sequence) and not phrases and not periods:
        sequence = _sequence(undated, keep_all=True)
    terms = {term.words: term for term in sequence if term}
    terms |= {term.words: replace(term, required=True) for term in phrases if term.words}
    only_dates = bool(periods and not terms)
    # The words of a date count for a little too, since a text may mention the day that it is about.
    for term in _sequence(_PHRASE.sub(" ", text), keep_all=False) if periods else ():
        if term:
            terms.setdefault(term.words, replace(term, weight=_DATE_WORD_WEIGHT))
    kept = sorted(terms.values(), key=lambda term: not term.required)[:MAX_TERMS]
    places = {term.words: place for place, term in enumerate(kept)}
    order = [places.get(term.words) if term else None for term in sequence]
    pairs = [(a, b) for a, b in pairwise(order) if a is not None and b is not None and a != b]
    return Query(text, kept, list(dict.fromkeys(pairs)), periods, only_dates)


def _sequence(text: str, *, keep_all: bool) -> list[Term | None]:
    """Return the terms in order, with None for each word that is left out."""
    sequence: list[Term | None] = []
    text = text if keep_all else _FRAMING.sub("a", text)
    for place, written in enumerate(POSSESSIVE.sub(" s", text).split()):
        whole = replace(_together(written), prefix=written.endswith("*") or _is_lone(written))
        # Capitals set `IT` and `Will` apart from `it` and `will`.
        is_name = place and written[0].isupper() and written not in ("I", "A", "AND", "OR")
        if len(whole.words) == 1:
            matters = keep_all or whole.prefix or is_name or whole.words[0] not in STOP_WORDS
            sequence.append(whole if matters else None)
        elif whole.words:
            parts = [w for w in whole.words if w not in STOP_WORDS and len(w.encode()) > 2]
            sequence += [Term((part,), prefix=_is_lone(part)) for part in parts]
            if keep_all or not STOP_WORDS.issuperset(whole.words):
                sequence += [None, _together(written), None]
    return sequence


def _together(written: str) -> Term:
    words = words_in(written)
    # In the index, the last character of a run may be the first of a pair.
    if len(words) > 1 and _is_lone(words[-1]) and words[-2][1:] == words[-1]:
        words.pop()
    return Term(tuple(words), prefix=bool(words) and _is_lone(words[-1]))


def _is_lone(word: str) -> bool:
    return len(word) == 1 and bool(UNSPACED().match(word))
