import sys
from collections.abc import Callable

import click

from minne_git.cli import output, views
from minne_git.cli.editor import keeping_work
from minne_git.cli.options import command, open_memory, wants_json
from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.proposals.decide import Decided
from minne_git.proposals.review import DROP, TAKE, Review

_ACTIONS: dict[str, Callable[[Review], None]] = {
    "y": lambda review: review.choose(TAKE),
    "n": lambda review: review.choose(DROP),
    "a": lambda review: review.take_rest(of_page=True),
    "A": lambda review: review.take_rest(of_page=False),
    "d": Review.drop_rest_of_page,
    "u": Review.undo,
    **dict.fromkeys(("j", "down", " "), lambda review: review.move(1)),
    **dict.fromkeys(("k", "up"), lambda review: review.move(-1)),
    **dict.fromkeys(("l", "right"), lambda review: review.turn_page(1)),
    **dict.fromkeys(("h", "left"), lambda review: review.turn_page(-1)),
}


@command("review", example="minne review")
@click.argument("proposal_id", metavar="[ID]", required=False)
def review_command(proposal_id: str | None) -> None:
    """Walk through everything open, page by page, flagged claims first.

    Nothing changes until you press q, and what you leave undecided stays open. Ctrl-C leaves
    without deciding anything. Without a terminal, the claims are printed.
    """
    memory = open_memory()
    pages = memory.inbox(proposal_id)
    if not pages:
        output.result(pages, ["Nothing to review."])
    elif wants_json() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        step = output.next_step("`minne proposals take CLAIM|PAGE`, or `drop`, or `apply --all`")
        output.result(pages, [*views.pages(pages), step])
    else:
        decided = _run(memory, Review(pages))
        output.result(decided, views.decided(decided) if decided else ["Nothing was decided."])


def _run(memory: Memory, review: Review) -> Decided | None:
    from rich.console import Console

    from minne_git.cli.review_screen import draw, key_reader

    console, message = Console(highlight=False), ""
    while True:
        try:
            with console.screen() as screen, key_reader() as next_key:
                key = ""
                while key not in ("e", "q"):
                    screen.update(draw(console, review, message))
                    key, message = next_key(), ""
                    _ACTIONS.get(key, lambda _: None)(review)
        except KeyboardInterrupt:
            output.note("Nothing was decided. All claims are still open.")
            sys.exit(130)
        try:
            if key == "q":
                return _finish(memory, review)
            _reword(review)
        except MinneError as error:
            message = f"{error}\nNothing has changed. Decide differently, or leave with Ctrl-C."


def _finish(memory: Memory, review: Review) -> Decided | None:
    if not review.choices:
        return None
    take, drop = review.named("take"), review.named("drop")
    with output.spinner("Applying"):
        return memory.decide(take=take, drop=drop, edits=review.edits(), shown=review.pages)


def _reword(review: Review) -> None:
    claim = review.claim
    if claim.kind not in ("text", "link"):
        raise MinneError(f"this is edited with `minne proposals edit {claim.proposal}`")
    with keeping_work() as editor:
        text = editor(f"{review.edits().get(claim.id) or claim.new or claim.old}\n").strip("\n")
    review.reword(text)
