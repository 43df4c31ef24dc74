"""The quotes that earlier passes filed. They show what recurs, and where the owner wants it.

They are taken from the pages, so one that was turned down does not return, and one whose source
has expired still counts.
"""

import re
from bisect import insort
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from minne_git.formats.citations import Citation
from minne_git.formats.claims import Claim, quote_in
from minne_git.formats.snapshots import Snapshot
from minne_git.formats.views import SECTIONS
from minne_git.markdown.document import is_heading
from minne_git.markdown.quoting import unescaped
from minne_git.pages.composer import UNASSIGNED
from minne_git.pages.draft import Draft
from minne_git.pages.wiki import Wiki, read_subject
from minne_git.writers.builtin import words
from minne_git.writers.builtin.turns import Reading, Sentence, Thread, Turn, reference_in

_MOST_CLAIMS = 3000  # The latest, of those that share a word with the batch.


class Filed(NamedTuple):
    reading: Reading
    sentence: Sentence
    path: str
    claim: Claim
    may_move: bool  # The owner has not ticked it or written under it, and it ends nothing.


class _Found(NamedTuple):
    path: str
    claim: Claim
    title: str  # The heading or agenda item that it was said under.
    may_move: bool


def filed_before(draft: Draft, recent: Sequence[Reading], wanted: set[str]) -> list[Filed]:
    """Return the quotes that hold one of the wanted words, oldest first.

    One whose snapshot is among the recent ones comes with all the headings that it stood under.
    """
    readings = {str(reading.snapshot.citation): reading for reading in recent}
    # A claim does not repeat a heading that was its page's title, whatever that title is now.
    cited = {
        citation
        for citation, reading in readings.items()
        if any(wanted & telling_words(thread.title) for thread in reading.threads)
    }
    filed = []
    for path, claim, title, may_move in _latest_claims_with(draft, wanted, cited):
        quote = unescaped(quote_in(claim.text) or "")
        reading = readings.get(claim.citations[0])
        sentence = _locate(quote, reading) if reading else None
        if not (reading and sentence):
            reading = _as_reading(claim, quote, unescaped(title))
            sentence = Sentence(reading.turns[0], 0, len(quote))
        filed.append(Filed(reading, sentence, path, claim, may_move))
    return filed


def _latest_claims_with(draft: Draft, wanted: set[str], cited: set[str]) -> list[_Found]:
    """Return the latest such claims, oldest first. Pages that are older still are not parsed."""
    found: dict[str, list[_Found]] = {}
    days: list[str] = []
    for latest_day, path in Wiki(draft.files).by_recency():
        if len(days) >= _MOST_CLAIMS and latest_day < days[-_MOST_CLAIMS]:
            break
        if path in draft.pages:
            found[path] = list(_claims_with(draft, path, wanted, cited))
            for one in found[path]:
                insort(days, one.claim.date)
    rows = (row for path in draft.pages for row in found.get(path, ()))
    return sorted(rows, key=lambda row: row.claim.date)[-_MOST_CLAIMS:]


def _claims_with(draft: Draft, path: str, wanted: set[str], cited: set[str]) -> Iterator[_Found]:
    """Yield a page's quotes that have one of the `wanted` words, or whose snapshot is `cited`."""
    page = draft.pages[path]
    if page.archive_of or "“" not in page.body:
        return
    if cited.isdisjoint(page.sources) and wanted.isdisjoint(telling_words(page.body)):
        return
    subject = read_subject(path, draft.files[path])
    claims = subject.claims if subject else ()
    lines = [*page.body.split("\n"), ""]
    has_titles = any(claim.section == UNASSIGNED for claim in claims)
    headings = list(accumulate(lines, _nearest_heading)) if has_titles else []
    ended = {name for claim in claims for name in claim.ends}
    for claim in claims:
        if claim.section in SECTIONS or len(claim.citations) != 1 or not quote_in(claim.text):
            continue
        heading = headings[claim.line].partition("### ")[2] if claim.section == UNASSIGNED else ""
        title = title_of(claim) or heading
        if claim.citations[0] in cited or wanted & telling_words(f"{claim.text} {title}"):
            is_tied = claim.is_over or claim.ends or (ended and claim.id in ended)
            yield _Found(path, claim, title, not (is_tied or lines[claim.line + 1][:1].isspace()))


def title_of(claim: Claim) -> str:
    """Return what a quote says that it was on, if anything."""
    return claim.text.partition("” (on ")[2].removesuffix(")")


def _nearest_heading(above: str, line: str) -> str:
    return line if is_heading(line) else above


def telling_words(text: str) -> frozenset[str]:
    """Return the words by which two texts could be on one subject, and the issues' numbers."""
    issues = re.findall(r"(?:#|/(?:issues|pull)/)(\d{2,})", text)
    return frozenset(filter(None, [*map(_as_a_name, words.tokens(text)), *issues]))


@lru_cache(maxsize=65536)
def _as_a_name(word: str) -> str:
    """Return the word's singular, or nothing if it could not name a subject."""
    may_name = not words.is_general(word) or words.is_among(word, words.NOUNS)
    return words.singular(word) if may_name and not word.isdigit() else ""


def _locate(quote: str, reading: Reading) -> Sentence | None:
    for turn in reading.turns:
        if (start := turn.text.find(quote)) >= 0:
            return Sentence(turn, start, start + len(quote))
    return None


def _as_reading(claim: Claim, quote: str, title: str) -> Reading:
    """Make a reading of a claim alone."""
    citation = Citation.parse(claim.citations[0])
    assert citation
    numbered = re.fullmatch(r"(.*) \((\S+#\d+)\)", title)
    thread = Thread(numbered[1], numbered[2]) if numbered else Thread(title, reference_in(quote))
    threads = [thread] if title else []
    snapshot = Snapshot(citation, datetime.fromisoformat(f"{citation.day}T00:00Z"), "", "", quote)
    return Reading(snapshot, threads=threads, turns=[Turn(quote, threads=tuple(threads))])
