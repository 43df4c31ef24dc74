"""Looking back for subjects without a page: were they seen before, and are quotes waiting?

Only snapshots that hold such a name are read again, so a pass costs little however much
came before it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from minne_git.formats.citations import cited_in, parse_citations
from minne_git.formats.claims import Claim, quote_in
from minne_git.formats.snapshots import Snapshot
from minne_git.formats.views import SECTIONS
from minne_git.markdown.quoting import unescaped
from minne_git.pages.draft import Draft
from minne_git.pages.wiki import read_subject
from minne_git.writers.builtin.subjects import Subject
from minne_git.writers.builtin.turns import Reading, Sentence, document_of

_LINES_PER_NAME = 20


def related(draft: Draft, recent: Sequence[Snapshot], unknown: Iterable[Subject]) -> list[Snapshot]:
    """Earlier snapshots that may name one of the subjects: recent ones, and those quoted."""
    names = {_probe(name) for subject in unknown for name in (subject.title, *subject.aliases)}
    documents = set(map(document_of, draft.batch))
    found = {}
    for snapshot in recent:
        text = f"{snapshot.window}\n{snapshot.text}".lower()
        if document_of(snapshot) in documents or any(name in text for name in names):
            found[snapshot.citation] = snapshot
    pages = [page for page in reversed(draft.pages.values()) if page.type in ("daily", "person")]
    listed = "\n".join(page.body for page in pages).lower() if names else ""
    for name in names:
        lines = islice(_lines_about(name, listed), _LINES_PER_NAME)
        for citation in parse_citations(cited_in("\n".join(lines))):
            if cited := draft.snapshot(citation):
                found[citation] = cited
    new = {snapshot.citation for snapshot in draft.batch}
    return [found[citation] for citation in sorted(found) if citation not in new]


class Waiting(NamedTuple):
    reading: Reading
    sentence: Sentence
    path: str
    claim: Claim


def waiting(draft: Draft, readings: Sequence[Reading]) -> Iterator[Waiting]:
    """Yield what earlier passes left unassigned, or with its speaker for want of a better page.

    It is taken from the pages, so a quote that the owner turned down does not return. One that
    they have ticked or written on stays where it is.
    """
    by_citation = {str(reading.snapshot.citation): reading for reading in readings}
    for path, page in draft.pages.items():
        if page.type not in ("daily", "person") or by_citation.keys().isdisjoint(page.sources):
            continue
        lines = [*page.body.split("\n"), ""]
        subject = read_subject(path, draft.files[path])
        for claim in subject.claims if subject else ():
            quote = quote_in(claim.text)
            reading = by_citation.get(claim.citations[0]) if len(claim.citations) == 1 else None
            is_tied = claim.is_over or claim.ends or lines[claim.line + 1][:1].isspace()
            if quote is None or not reading or is_tied or claim.section in SECTIONS:
                continue
            if sentence := _locate(unescaped(quote), reading):
                yield Waiting(reading, sentence, path, claim)


def _locate(quote: str, reading: Reading) -> Sentence | None:
    for turn in reading.turns:
        if (start := turn.text.find(quote)) >= 0:
            return Sentence(turn, start, start + len(quote))
    return None


def _probe(name: str) -> str:
    """An issue is written in many ways, all of which have its number."""
    return (name.rpartition("#")[2] or name).lower()


def _lines_about(name: str, text: str) -> Iterator[str]:
    """Each line that holds the name. A heading stands for the lines below it."""
    at = text.find(name)
    while at >= 0:
        start = text.rfind("\n", 0, at) + 1
        end = _find_or_end(text, "\n", at)
        if text.startswith("### ", start) and not text[start + 4].isdigit():
            end = _find_or_end(text, "\n#", end)
        yield text[start:end]
        at = text.find(name, end)


def _find_or_end(text: str, wanted: str, start: int) -> int:
    found = text.find(wanted, start)
    return len(text) if found < 0 else found
