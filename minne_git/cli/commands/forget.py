"""Erasing: `forget` and `prune`."""

import sys
from collections.abc import Iterator
from datetime import date, timedelta

import click

from minne_git import clock
from minne_git.cli import output
from minne_git.cli.options import command, open_memory, wants_json
from minne_git.cli.piped import piped_text
from minne_git.errors import MinneError
from minne_git.forget.prune import Pruned
from minne_git.forget.receipt import Receipt
from minne_git.text.dates import parse_time
from minne_git.text.strings import count, listing, shorten

_LINES_SHOWN = 20


@command(
    "forget",
    example="minne forget sources/2026-08-17/1400-mail.md#3\n"
    "minne forget --day yesterday\n"
    "minne forget --text -      (keeps it out of your shell's history)",
)
@click.argument("citations", metavar="[CITATION...]", nargs=-1)
@click.option("--text", help="Mask these words wherever they are. - reads them from stdin.")
@click.option("--day", help="Erase all of that day's snapshots.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Say what would go, and change nothing.")
@click.option("--allow", is_flag=True, help="Let the --text be captured again from now on.")
def forget_command(
    citations: tuple[str, ...],
    text: str | None,
    day: str | None,
    yes: bool,
    dry_run: bool,
    allow: bool,
) -> None:
    """Erase something for good: from files, git's history and the search index.

    A snapshot goes with every line that cites it. Text is masked, whatever its case and spacing,
    and stays masked in later imports. You see what will go first, and it cannot be undone.
    """
    if [bool(citations), text is not None, day is not None].count(True) != 1:
        raise click.UsageError("Give citations, or --text, or --day.")
    if allow and text is None:
        raise click.UsageError("--allow goes with --text.")
    memory, when = open_memory(), _day(day) if day is not None else None
    words = _typed() if text == "-" else text
    if allow and words is not None:
        was_kept_out = memory.allow(words)
        said = "It can be captured again." if was_kept_out else "That text was not being kept out."
        output.result({"allowed": was_kept_out}, [said])
        return
    if dry_run or not yes:
        with output.spinner("Looking for it"):
            plan = memory.forget(*citations, text=words, day=when, dry_run=True)
        if dry_run:
            output.result(plan, _preview(plan))
            return
        _ask(plan)
    try:
        with output.spinner("Erasing, and scanning for what is left"):
            receipt = memory.forget(*citations, text=words, day=when)
    except KeyboardInterrupt:
        output.note("Interrupted, so it may not be erased yet. Run this again to finish.")
        sys.exit(130)
    lines = list(_receipt(receipt, was_an_argument=text not in (None, "-")))
    if memory.setting("remote").value:
        lines += ["", output.next_step("`minne push`, to erase it on the remote too")]
    output.result(receipt, lines)
    if receipt.left:
        sys.exit(1)


def _day(written: str) -> date:
    ago = {"today": 0, "yesterday": 1}.get(written.strip().lower())
    return parse_time(written).date() if ago is None else clock.now().date() - timedelta(days=ago)


def _typed() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Text to forget", hide_input=True, err=True))
    return piped_text()


def _ask(plan: Receipt) -> None:
    for line in _preview(plan):
        output.say(line, err=True)
    if wants_json() or not sys.stdin.isatty():
        raise MinneError(
            "nothing was erased, since there is no terminal to ask in", hint="add --yes"
        )
    if not click.confirm("\nErase this for good?", err=True):
        raise MinneError("nothing was erased")


def _preview(plan: Receipt) -> Iterator[output.Line]:
    if not (rows := list(_rows(plan))):
        yield "Nothing on this machine holds it. It would still be kept out from now on."
    else:
        yield output.styled("This would be erased from:", bold=True)
        yield from rows
    if plan.longer_words:
        words = listing(list(plan.longer_words), 8)
        yield output.styled(f"It is part of longer words too, which become {words}.", fg="yellow")
    path = None
    for line in plan.lines[:_LINES_SHOWN]:
        if line.path != path:
            yield from ("", output.styled(path := line.path, bold=True))
        yield output.styled(
            f"  was: {shorten(line.old, 200)}" if line.new else f"  goes: {shorten(line.old, 200)}",
            fg="red",
        )
        if line.new is not None:
            yield output.styled(f"  now: {shorten(line.new, 200)}", fg="green")
    if len(plan.lines) > _LINES_SHOWN:
        yield f"  and {count(len(plan.lines) - _LINES_SHOWN, 'more line')}; --json lists them all"
    if plan.commits:
        yield ""
        yield f"It reached main, so history will be rewritten: {_new_ids(plan)}."


def _receipt(receipt: Receipt, *, was_an_argument: bool) -> Iterator[output.Line]:
    if rows := list(_rows(receipt)):
        yield output.styled("Erased from:", bold=True)
        yield from rows
    elif receipt.left:
        yield "Nothing was erased. It is kept out from now on."
    else:
        yield "Nothing on this machine held it. It is kept out from now on."
    if receipt.commits:
        yield f"History was rewritten: {_new_ids(receipt)}."
    yield ""
    yield from _verdict(receipt)
    yield output.styled("\nOut of reach:", bold=True)
    yield from (f"  {note}" for note in receipt.out_of_reach)
    if was_an_argument:
        yield "  Your shell's history has this command. If the text is a password, change it."


def _verdict(receipt: Receipt) -> Iterator[output.Line]:
    """Say what the scan found, and claim no more than it could see."""
    files = count(receipt.scanned_files, "file")
    scanned = f"Scanned {files} and {count(receipt.scanned_objects, 'git object')}"
    if receipt.left:
        yield output.styled(f"{scanned}. It is still in:", fg="red", bold=True)
        yield from (f"  {place}" for place in receipt.left)
    elif receipt.similar or receipt.unread:
        yield output.styled(f"{scanned}: it is not there as such, but see below.", fg="yellow")
    else:
        yield output.styled(f"{scanned}: no trace is left.", fg="green")
    if receipt.unread:
        binary = listing(list(receipt.unread), 4)
        yield f"The scan cannot read pictures or compressed text, so check these: {binary}."


def _rows(receipt: Receipt) -> Iterator[str]:
    for noun, names in (
        ("snapshot", receipt.snapshots),
        ("file", receipt.files),
        ("open proposal", receipt.proposals),
    ):
        if names:
            yield f"  {count(len(names), noun)}: {listing(list(names), 4)}"
    if receipt.removed_pages:
        yield f"  {count(receipt.removed_pages, 'whole page')} with no other source"
    if receipt.carried:
        carried = listing(list(receipt.carried), 8)
        yield f"  your own branches, tags and stashes, which are kept: {carried}"
    if total := receipt.commits + receipt.elsewhere:
        yield f"  {count(total, 'commit')}, and the search index"
    if receipt.choices:
        yield f"  {count(receipt.choices, 'choice')} in your review, to be made again"


def _new_ids(receipt: Receipt) -> str:
    return f"new ids for {count(receipt.commits, 'commit')} of main"


@command("prune", example="minne prune --dry-run")
@click.option("--dry-run", is_flag=True, help="Say what would go, and change nothing.")
def prune_command(dry_run: bool) -> None:
    """Erase the snapshots that are past the retention window, and pack the rest.

    Whole days go from the folder, from git and from the search index. The wiki stays as it is.
    The watcher does this by itself. `minne config retention_days` sets the window.
    """
    memory = open_memory()
    with output.spinner("Pruning"):
        pruned = memory.prune(dry_run=dry_run)
    ends = {day: end for day, end in memory.expiry().items() if end and day not in pruned.days}
    is_forever = not int(str(memory.setting("retention_days").value))
    output.result(pruned, _report(pruned, dry_run, ends, is_forever))


def _report(
    pruned: Pruned, dry_run: bool, ends: dict[str, date], is_forever: bool
) -> Iterator[str]:
    verb = "Would erase" if dry_run else "Erased"
    if days := pruned.days:
        span = days[0] if len(days) == 1 else f"{len(days)} days, {days[0]} to {days[-1]}"
        unread = f" No pass had read {pruned.unread:,} of them." if pruned.unread else ""
        yield f"{verb} {count(pruned.snapshots, 'snapshot')} of {span}.{unread}"
    if pruned.proposals:
        yield f"{verb} the text of {count(len(pruned.proposals), 'rejected proposal')}."
    if not days and not pruned.proposals:
        yield (
            "Nothing expires, since retention_days is 0." if is_forever else "Nothing has expired."
        )
    if ends:
        day = min(ends, key=ends.__getitem__)
        yield f"The next day to go is {day}, on {ends[day]}."
