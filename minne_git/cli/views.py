"""Proposals, claims and evidence as lines, the same in every command that shows them."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from minne_git.cli.output import Line, Part, next_step, styled, to_undo
from minne_git.formats.citations import INLINE
from minne_git.formats.claims import split_words, without_ends
from minne_git.formats.edits import word_diff
from minne_git.markdown.links import file_stem, unlinked
from minne_git.text.strings import count, one_line, shorten

if TYPE_CHECKING:
    from minne_git.evidence.judge import Evidence
    from minne_git.proposals.decide import Decided
    from minne_git.proposals.inbox import Claim, PageReview
    from minne_git.proposals.record import Proposal


def proposal_row(proposal: Proposal) -> tuple[Part, ...]:
    facts = f"  {proposal.status:<8}  {count(len(proposal.pages), 'page'):>9}  "
    flagged = f"  ({proposal.flagged} flagged)" if proposal.flagged else ""
    return styled(proposal.id, fg="yellow"), facts, proposal.summary, styled(flagged, fg="red")


def unchecked(reviews: list[PageReview]) -> list[Line]:
    from minne_git.proposals.inbox import unchecked_note

    return [styled(note, fg="yellow")] if (note := unchecked_note(reviews)) else []


def pages(reviews: list[PageReview]) -> Iterator[Line]:
    yield from unchecked(reviews)
    for page in reviews:
        yield page_heading(page)
        if page.is_new and page.summary:
            yield styled(page.summary, dim=True)
        for claim in page.claims:
            yield "  ", styled(claim.id, dim=True), " ", *claim_text(claim)
            yield from ((" " * 13, *row) for row in remarks(claim))
        yield ""


def pages_in_brief(reviews: list[PageReview]) -> Iterator[Line]:
    """As `pages`, but a quote has no line for its source, and claims that move are counted."""
    yield from unchecked(reviews)
    for page in reviews:
        yield page_heading(page)
        for claim in (claim for claim in page.claims if not claim.only_moves):
            yield "  ", styled(claim.id, dim=True), " ", *claim_text(claim)
            if claim.flags or claim.ends or not claim.is_verbatim:
                yield from ((" " * 13, *row) for row in remarks(claim))
        if moves := sum(claim.only_moves for claim in page.claims):
            yield styled(f"  {count(moves, 'earlier claim')} would move here", dim=True)


def page_heading(page: PageReview) -> tuple[Part, ...]:
    about = f"  {page.path}{' (new)' if page.is_new else ''}"
    return styled(page.title, bold=True), styled(about, dim=True)


def claim_text(claim: Claim, new: str | None = None) -> list[Part]:
    """Spell a claim as `+ added`, `- removed` or `~ was [-this-]{+that+}`."""
    old, now = _readable(claim.old), _readable(new or claim.new)
    if claim.evidence and not claim.old and not claim.has_flag("words"):
        now = split_words(now)[0]  # They are shown as its passage.
    if claim.old is None:
        return [styled("+ ", fg="green"), now]
    if claim.new is None and not new:
        return [styled("- " + old, fg="red")]
    if old == now:
        old, now = one_line(claim.old), one_line(new or claim.new or "")
    marks = {"removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green")}
    runs = (
        styled(marks[kind][0].format(text), fg=marks[kind][1], bold=True) if kind in marks else text
        for kind, text in word_diff(old, now)
    )
    return [styled("~ ", fg="yellow"), *runs]


def remarks(claim: Claim) -> Iterator[tuple[Part, ...]]:
    if claim.kind == "file" and claim.section:
        yield (styled(claim.section[0], dim=True),)
    if claim.moved_from:
        yield (styled(f"moves here from {claim.moved_from}", dim=True),)
    for words in claim.ends:
        yield (styled(f"ends: {words}", fg="yellow"),)
    for flag in claim.flags:
        yield (styled(f"! flagged: {flag.message}", fg="red", bold=True),)
    if claim.source_elsewhere:
        yield (styled("its source is not on this machine, so this is as it was stored", dim=True),)
    for evidence in claim.evidence:
        yield source(evidence, with_passage=not evidence.verbatim)


def source(evidence: Evidence, *, with_passage: bool = True) -> tuple[Part, ...]:
    origin = [evidence.app, shorten(evidence.window, 40), evidence.time[:16].replace("T", " ")]
    about = " · ".join(filter(None, origin)).removesuffix(" 00:00")
    if not with_passage:
        return (styled(f"quoted exactly from {about}", dim=True),)
    return styled(f"{about}: ", dim=True), styled(
        shorten(one_line(evidence.passage), 400), fg="cyan"
    )


def decided(result: Decided) -> Iterator[Line]:
    left = f"{result.left:,} still open." if result.left else "Nothing is left open."
    yield f"Took {count(result.taken, 'claim')} and dropped {result.dropped:,}. {left}"
    if result.learned and result.learned.pages:
        yield f"Learned {result.learned}."
        for example in result.learned.examples:
            yield styled(f"  {example.path}  ", dim=True), shorten(example.text, 120)
    if result.problem:
        yield styled(f"But {result.problem}", fg="red")
    if result.applied:
        yield to_undo(f"minne revert {' '.join(result.applied)}")
    elif result.rejected:
        yield to_undo(f"minne proposals reopen {' '.join(result.rejected)}")
    if result.left:
        yield next_step("`minne review` goes on with the rest")
    elif result.learned and result.learned.examples:
        page = shlex.quote(file_stem(result.learned.examples[0].path))
        yield next_step(f"`minne show {page}`, `minne todo`, or `minne web` to browse")


def _readable(text: str | None) -> str:
    bare = one_line(INLINE.sub("", unlinked(without_ends(text or ""))))
    return re.sub(r"^(?:[-*+] )?(?:\*\*(\w+:)\*\*)?", r"\1", bare)


def request_lines(request: dict[str, Any]) -> Iterator[Line]:
    """Yield the body of a request to a model, with its messages as text."""
    rest = {key: value for key, value in request.items() if key not in ("system", "messages")}
    yield styled(json.dumps(rest, ensure_ascii=False), dim=True)
    stable = request.get("system", "")
    stable = stable if isinstance(stable, str) else stable[0]["text"]
    system = [{"role": "system", "content": stable}] if stable else []
    for message in [*system, *request["messages"]]:
        yield styled(f"[{message['role']}]", fg="cyan")
        yield message["content"]
