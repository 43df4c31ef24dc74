"""Claims made ready to show, under their pages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from minne_git.errors import MinneError
from minne_git.review.evidence import Evidence
from minne_git.review.inbox import Claim, PageReview
from minne_git.review.walk import Choice, Walk
from minne_git.web.markdown import Prose
from minne_git.web.marking import changed_words, in_context, is_raw
from minne_git.web.site import Visit

CLAIMS_A_SCREEN = 30

_BULLET = re.compile(r"\s*(?:[-*+] +)?")
_CITATIONS = re.compile(r"(?: {1,3}`sources/[^`\s]*`){1,50}\Z")


@dataclass(frozen=True)
class Row:
    claim: Claim
    html: Markup
    is_raw: bool
    passages: list[tuple[Evidence, Markup]]
    also_on: list[str]
    choice: Choice | None
    wording: str  # What the owner edits.


def cards(
    visit: Visit, walk: Walk, shown: Iterable[tuple[PageReview, Claim]]
) -> list[tuple[PageReview, list[Row]]]:
    prose = Prose(visit.site.to)

    def row(page: PageReview, claim: Claim) -> Row:
        choice = walk.choices.get(claim.id)
        reworded = choice.text if choice else None
        others = (walk.rows[walk.places[name]][0] for name in claim.copies)
        return Row(
            claim=claim,
            html=changed_words(prose, claim, reworded),
            is_raw=is_raw(claim),
            passages=[(evidence, passage(visit, evidence)) for evidence in claim.evidence],
            also_on=list(dict.fromkeys(other.title for other in others if other is not page)),
            choice=choice,
            wording=taken_apart(reworded or claim.new or claim.old or "")[1],
        )

    groups = (list(pairs) for _, pairs in groupby(shown, key=lambda pair: pair[0].path))
    return [(pairs[0][0], [row(*pair) for pair in pairs]) for pairs in groups]


def passage(visit: Visit, evidence: Evidence) -> Markup:
    try:
        text = visit.memory.snapshot(evidence.citation).text
    except MinneError:
        text = ""
    if not text.startswith(evidence.passage, evidence.start):
        return Markup("This passage has since expired or been forgotten.")
    return in_context(text, evidence.start, len(evidence.passage))


def taken_apart(line: str) -> tuple[str, str, str]:
    """A claim's bullet, words and closing citations. Rewording it keeps the first and the last."""
    bullet, citations = _BULLET.match(line), _CITATIONS.search(line)
    start, end = bullet.end() if bullet else 0, citations.start() if citations else len(line)
    return (line[:start], line[start:end], line[end:]) if start < end else ("", line, "")
