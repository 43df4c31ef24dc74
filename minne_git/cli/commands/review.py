import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from minne_git.cli import output, views
from minne_git.cli.editor import keeping_work
from minne_git.cli.options import command, open_memory, wants_json
from minne_git.cli.overview import overview_lines, step_lines, summary
from minne_git.errors import MinneError
from minne_git.markdown import frontmatter
from minne_git.memory import Memory
from minne_git.proposals.decide import Decided
from minne_git.proposals.review import Review
from minne_git.proposals.steps import KINDS, STEPS, Filter
from minne_git.text.strings import count, printable

if TYPE_CHECKING:
    from minne_git.cli.walk import Walk

_STRAIGHT_TO_CLAIMS = 30  # So few need no overview.
_PRINTED_IN_FULL = 60


@command("review", example="minne review --person Ines --kind action")
@click.argument("proposal_id", metavar="[ID]", required=False)
@click.option("--step", type=click.Choice(list(STEPS)), help="Only the claims of one step.")
@click.option("--kind", type=click.Choice(KINDS), help="Only claims of this kind.")
@click.option("--person", help="Only what this person says or owes.")
@click.option("--page", help="Only pages with this in their title.")
@click.option("--source", help="Only what is from this app or window.")
@click.option("--since", metavar="DAY", help="Only claims from this day, month or year on.")
@click.option("--until", metavar="DAY", help="Only claims up to then.")
@click.option("--all", "in_full", is_flag=True, help="Every claim, with no overview first.")
def review_command(proposal_id: str | None, in_full: bool, **given: str | None) -> None:
    """See what is open, decide what needs you, and take the rest in bulk.

    If nothing is open, it offers to read what is unread first. Nothing changes until you press q,
    and what you leave undecided stays open. Ctrl-C leaves, and keeps your choices for next time.
    Without a terminal, it is all printed.
    """
    memory, wanted = open_memory(), Filter(**{key: value or "" for key, value in given.items()})
    wants_claims = in_full or bool(proposal_id) or wanted != Filter()
    if wants_json() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        _print(memory, proposal_id, wanted, in_full=wants_claims)
        return
    from minne_git.cli.walk import Walk

    if not proposal_id:
        _offer_to_read(memory)
    overview = memory.overview()
    walk = Walk(memory.reviewing(), overview, proposal_id)
    if wants_claims or overview.claims <= _STRAIGHT_TO_CLAIMS:
        walk.show(wanted)
        if walk.screen != "claims":
            output.result(
                [], ["No claim fits."] if walk.review.rows else _nothing_to_review(memory)
            )
            return
    decided = _run(memory, walk)
    output.result(decided, views.decided(decided) if decided else ["Nothing was decided."])


def _offer_to_read(memory: Memory) -> None:
    """Ask first, since a model costs money, and an agent may be meant to read them."""
    status = memory.status()
    if status.unread and not status.open_proposals:
        question = f"Read {count(status.unread, 'new snapshot')} with the {status.writer} writer?"
        if click.confirm(question, default=True):
            with output.progress_bar("Reading") as progress:
                memory.sync(drain=True, progress=progress)


def _nothing_to_review(memory: Memory) -> Iterator[output.Line]:
    yield "Nothing to review."
    if memory.status().unread:
        yield output.next_step("`minne sync --all` reads what is new")


def _print(memory: Memory, proposal_id: str | None, wanted: Filter, *, in_full: bool) -> None:
    everything = memory.inbox(proposal_id)
    narrowed = (
        replace(p, claims=tuple(c for c in p.claims if wanted.admits(p, c))) for p in everything
    )
    pages = [page for page in narrowed if page.claims]
    if not pages or wants_json():
        output.result(pages, ["No claim fits."] if everything else _nothing_to_review(memory))
        return
    review = Review(pages)
    if in_full:
        lines = list(views.pages(pages))
    elif len(review.rows) <= _PRINTED_IN_FULL:
        lines = [summary(memory.overview()), *views.pages_in_brief(pages)]
    else:
        lines = [*overview_lines(memory.overview()), *step_lines(review), ""]
    step = output.next_step("`minne proposals take CLAIM|PAGE`, or `drop`, or `apply --all`")
    output.result(pages, [*lines, step])


def _run(memory: Memory, walk: "Walk") -> Decided | None:
    while True:
        try:
            key = _until_it_needs_the_terminal(walk)
        except KeyboardInterrupt:
            output.note("Nothing was decided. Your choices are kept for next time.")
            sys.exit(130)
        try:
            if key == "q":
                with output.spinner("Applying"):
                    return memory.reviewing().apply(walk.review) if walk.review.choices else None
            if key == "p":
                text = memory.reviewing().preview(walk.review, walk.current_path())
                click.echo_via_pager(printable(frontmatter.body(text)))
            else:
                _reword(walk.review)
                walk.save()
        except MinneError as error:
            walk.message = (
                f"{error}\nNothing has changed. Decide differently, or leave with Ctrl-C."
            )


def _until_it_needs_the_terminal(walk: "Walk") -> str:
    """Draw and take keys, and return the first that finishes or starts another program."""
    from rich.console import Console

    from minne_git.cli.review_screen import draw_question, key_reader

    console = Console(highlight=False)
    with console.screen() as screen, key_reader() as next_key:
        ask = partial(_ask, lambda *said: screen.update(draw_question(*said)), next_key)
        while True:
            screen.update(walk.draw(console))
            key = next_key()
            if key in ("q", "p") or (key == "e" and walk.screen == "claims"):
                return key
            walk.press(key, ask)


def _ask(
    show: Callable[[str, str], None], next_key: Callable[[], str], question: str, answer: str
) -> str:
    while True:
        show(question, answer)
        key = next_key()
        if key in ("\r", "\n", "\x1b"):
            return "" if key == "\x1b" else answer.strip()
        if key in ("\x7f", "\b", "\x15"):
            answer = "" if key == "\x15" else answer[:-1]
        elif len(key) == 1 and key.isprintable():
            answer += key


def _reword(review: Review) -> None:
    claim = review.claim
    if claim.kind not in ("text", "link"):
        raise MinneError(f"this is edited with `minne proposals edit {claim.proposal}`")
    with keeping_work() as editor:
        text = editor(f"{review.wording(claim) or claim.new or claim.old}\n").strip("\n")
    review.reword(text)
