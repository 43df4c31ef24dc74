"""What `minne push` and `minne pull` say."""

import sys
from collections.abc import Iterator

from minne_git.cli import output
from minne_git.formats.pages import INDEX, LOG
from minne_git.text.strings import count, listing
from minne_git.upkeep.remote.pulling import Exchanged


def may_prompt() -> bool:
    return sys.stdin.isatty()


def report(done: Exchanged) -> Iterator[output.Line]:
    lines = list(_news(done))
    yield from lines or [f"Nothing new from {done.remote}."]
    if done.conflicts:
        yield output.next_step("`minne review`")


def _news(done: Exchanged) -> Iterator[str]:
    if done.forgotten:
        yield f"Erased what was forgotten on another machine ({count(done.forgotten, 'request')})."
    if done.rewritten:
        yield f"The history on {done.remote} had been rewritten. Yours now follows it."
    if files := [path for path in done.files if path not in (INDEX, LOG)] or list(done.files):
        yield f"Pulled changes to {listing(files, 5)}."
    if done.days:
        yield f"Pulled captures of {count(done.days, 'day')}."
    if done.proposals:
        yield f"{count(done.proposals, 'proposal')} from other machines can be reviewed here."
    for name in done.conflicts:
        yield f"Two machines changed the same lines. The other version is in proposal {name}."
    if done.sent:
        yield f"Pushed {listing(list(_sent(done.sent)), 4)} to {done.remote}."


def _sent(refs: tuple[str, ...]) -> Iterator[str]:
    proposals = sum(name.startswith("refs/heads/proposal/") for name in refs)
    days = sum(name.startswith("refs/captures/") for name in refs)
    if sum(name.startswith("refs/heads/") for name in refs) > proposals:
        yield "the wiki"
    if any(name.startswith("refs/minne/") for name in refs):
        yield "the ledger"
    if proposals:
        yield f"changes to {count(proposals, 'proposal')}"
    if days:
        yield f"changes to {count(days, 'day')} of captures"
