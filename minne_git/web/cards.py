"""Claims made ready to show, with their changed words and their passages marked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from html import unescape
from itertools import groupby

from markupsafe import Markup, escape

from minne_git.errors import MinneError
from minne_git.evidence.judge import Evidence
from minne_git.formats.citations import INLINE, cited_in
from minne_git.formats.claims import split_words, without_ends
from minne_git.formats.edits import Run, word_diff
from minne_git.formats.entries import is_entry
from minne_git.proposals.choices import Choice
from minne_git.proposals.inbox import Claim, PageReview
from minne_git.proposals.review import Review
from minne_git.text.strings import one_line, shorten
from minne_git.web.markdown import Prose
from minne_git.web.site import PageRequest
from minne_git.web.support import is_about

_TAG = re.compile(r"(<[^>]*>)")
_AROUND = 90
_LONGEST_PASSAGE = 700
_LONGEST_RENDERED = 20_000

CLAIMS_A_SCREEN = 30

_BULLET = re.compile(r"\s*(?:[-*+] +)?")
_BOX = re.compile(r"\A- \[ \] ")
_CITATIONS = re.compile(r"(?: {1,3}(?:`sources/[^`\s]*`|<!-- ends \w{5} -->)){1,50}\Z")


def is_raw(claim: Claim) -> bool:
    """Say whether a claim is shown as it is written: a whole file, unless it is an entry."""
    return claim.kind == "file" and not is_entry(claim.path)


def changed_words(prose: Prose, claim: Claim, reworded: str | None = None) -> Markup:
    """Render a claim with its changed words marked, or its source if that hides them."""
    old = without_ends((reworded and claim.new) or claim.old or "")
    new = without_ends(reworded or claim.new or "")
    was, now = escape(old), escape(new)
    if len(old) + len(new) > _LONGEST_RENDERED:
        return Markup("<del>{}</del>\n<ins>{}</ins>").format(was, now) if old else now
    if not is_raw(claim):
        # A new citation is left out only where its passage stands beside the claim.
        beside = {evidence.citation for evidence in claim.evidence}
        beside |= set(cited_in(old)) if beside else set()
        bare = (INLINE.sub(lambda c: "" if c[1] in beside else c[0], text) for text in (old, new))
        if (
            beside and not old and not claim.has_flag("words")
        ):  # Its supporting words are that passage.
            bare = (split_words(text.rstrip())[0] for text in bare)
        rendered = [prose.line(_BOX.sub("- **To do:** ", text)) for text in bare]
        if _words(rendered[0]) != _words(rendered[1]):
            was, now = rendered
    if not old or not new:
        return now if new else Markup("<del>{}</del>").format(was)
    return _with_diff(was, now)


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts, position = [], 0
    for start, end in spans:
        parts += [escape(text[position:start]), Markup("<mark>{}</mark>").format(text[start:end])]
        position = end
    return Markup().join([*parts, text[position:]])


def in_context(text: str, start: int, size: int, *, is_marked: bool) -> Markup:
    """Render a passage, with a little of what stands before and after it."""
    end = start + size
    # The rest of its own lines, and one more of its paragraph on each side if there is room.
    before = text[max(start - _AROUND - 1, 0) : start].rpartition("\n\n")[2]
    after = text[end : end + _AROUND + 1].partition("\n\n")[0]
    before, after = "\n".join(before.split("\n")[-2:]), "\n".join(after.split("\n")[:2]).rstrip()
    before = before.rpartition("\n")[2] if len(before) > _AROUND else before
    after = after.partition("\n")[0] if len(after) > _AROUND else after
    if len(before) > _AROUND:
        before = "… " + re.sub(r"\A\S{0,30}\s+", "", before)
    if len(after) > _AROUND:
        after = re.sub(r"\s+\S{0,30}\Z", "", after) + " …"
    passage = one_line(shorten(text[start:end], _LONGEST_PASSAGE))
    marked = [(len(before), len(before) + len(passage))] if is_marked else []
    return highlighted(before + passage + after, marked)


def _words(html: Markup) -> str:
    return unescape(_TAG.sub("", html))


def _with_diff(old: Markup, new: Markup) -> Markup:
    """Return the new HTML with the changes marked in the text between its tags."""
    runs = _in_phrases(word_diff(_words(old), _words(new)))[::-1]
    parts: list[str] = []
    for at, piece in enumerate(_TAG.split(str(new))):
        left = 0 if at % 2 else len(unescape(piece))
        parts += [piece] * (at % 2)
        while left:
            kind, text = runs.pop()
            if kind != "removed":
                runs += [(kind, text[left:])] if len(text) > left else []
                text = text[:left]
                left -= len(text)
            parts.append(_run(kind, text))
    return Markup("".join([*parts, *(_run(*run) for run in reversed(runs))]))


def _in_phrases(runs: list[Run]) -> list[Run]:
    """Join changes that only a space divides, as in `28 April` to `4 May`."""
    phrases: list[Run] = []
    removed = added = ""
    for at, (kind, text) in enumerate([*runs, ("same", "")]):
        if kind != "same" or (text.isspace() and 0 < at < len(runs) - 1):
            removed += text if kind != "added" else ""
            added += text if kind != "removed" else ""
        else:
            phrases += [("removed", removed), ("added", added), (kind, text)]
            removed = added = ""
    return [run for run in phrases if run[1]]


def _run(kind: str, text: str) -> str:
    tag = {"removed": "del", "added": "ins"}.get(kind)
    return f"<{tag}>{escape(text)}</{tag}>" if tag else str(escape(text))


@dataclass(frozen=True)
class Passage:
    evidence: Evidence
    html: Markup
    address: str


@dataclass(frozen=True)
class Row:
    claim: Claim
    html: Markup
    is_raw: bool
    passages: list[Passage]
    also_on: list[str]
    choice: Choice | None
    destination: str
    wording: str  # What the owner edits.
    is_typed: bool  # They have changed it, and not taken the claim.


def cards(
    request: PageRequest,
    review: Review,
    shown: Iterable[tuple[PageReview, Claim]],
    *,
    is_brief: bool = False,
) -> list[tuple[PageReview, list[Row]]]:
    """Group claims by page. With `is_brief`, a quote's passage is not shown a second time."""
    prose = Prose(request.site.to)

    def row(page: PageReview, claim: Claim) -> Row:
        choice = review.choices.get(claim.id)
        reworded = choice.text if choice else None
        typed = review.wording(claim)
        others = (review.rows[review.places[name]][0] for name in claim.copies)
        said = claim.new or claim.old or ""
        passages = [
            passage(request, one, is_support=is_about(said, one, claim.flags))
            for one in claim.evidence
        ]
        is_repeat = is_brief and claim.is_verbatim
        return Row(
            claim=claim,
            html=changed_words(prose, claim, reworded),
            is_raw=is_raw(claim),
            passages=[replace(one, html=Markup()) for one in passages] if is_repeat else passages,
            also_on=list(dict.fromkeys(other.title for other in others if other is not page)),
            choice=choice,
            destination=review.destination(claim),
            wording=split_claim(typed or claim.new or claim.old or "")[1],
            is_typed=claim.id in review.typed,
        )

    groups = (list(pairs) for _, pairs in groupby(shown, key=lambda pair: pair[0].path))
    return [(pairs[0][0], [row(*pair) for pair in pairs]) for pairs in groups]


def passage(request: PageRequest, evidence: Evidence, *, is_support: bool = True) -> Passage:
    """Render a passage. One that only comes closest to its claim is not highlighted."""
    start, size = evidence.start, len(evidence.passage)
    place = {"start": start, "size": size} if is_support else {}
    try:
        text = request.memory.snapshot(evidence.citation).text
    except MinneError:
        text = ""
    if text.startswith(evidence.passage, start):
        html = in_context(text, start, size, is_marked=is_support)
    else:
        html = Markup("This passage has since expired or been forgotten.")
    return Passage(evidence, html, request.site.to.snapshot(evidence.citation, **place))


def split_claim(line: str) -> tuple[str, str, str]:
    """Split a claim into its bullet, its words and its closing citations."""
    bullet, citations = _BULLET.match(line), _CITATIONS.search(line)
    start, end = bullet.end() if bullet else 0, citations.start() if citations else len(line)
    return (line[:start], line[start:end], line[end:]) if start < end else ("", line, "")
