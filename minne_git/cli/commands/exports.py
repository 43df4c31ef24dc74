"""What agents and other tools are handed: `context`, `export` and `events`."""

import json
import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from minne_git.cli import output
from minne_git.cli.options import command, open_memory, wants_json
from minne_git.entries.export import FORMATS, Exported
from minne_git.recall.context import BUDGETS
from minne_git.recall.events import PublicEvent
from minne_git.text.dates import parse_time
from minne_git.text.strings import count, listing


@command("context", example='minne context "fix the booking form" --path src/booking.py')
@click.argument("words", metavar="[TASK]", nargs=-1)
@click.option("--path", help="The file or folder that is being worked on.")
@click.option("--window", default="", metavar="TITLE", help="The title of the window in front.")
@click.option(
    "--budget",
    type=click.IntRange(BUDGETS[0], BUDGETS[-1]),
    default=2000,
    show_default=True,
    metavar="TOKENS",
    help="A token counts as four bytes.",
)
@click.option(
    "--page", "pages", metavar="PAGE", multiple=True, help="Give this page, and no guess."
)
def context_command(words: tuple[str, ...], **options: Any) -> None:
    """Print the profile, the entries that apply, likely pages and recent snapshots."""
    context = open_memory().context(" ".join(words), **options)
    output.result(context, [context.text.removesuffix("\n")], verbatim=True)


@command("export", example="minne export agents-md --into AGENTS.md")
@click.argument("format", type=click.Choice(list(FORMATS)))
@click.option("--into", type=click.Path(), help="The file to keep a block in; for okf, a folder.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if --into is out of date.")
@click.option("--project", metavar="NAME", help="Leave out the entries of other projects.")
def export_command(format: str, into: str | None, check: bool, project: str | None) -> None:
    """Print the active entries that are not private, or keep a file up to date with them.

    agents-md and claude-md leave out facts. Only Minne's own marked block of a file is replaced.
    """
    if check and not into:
        raise click.UsageError("--check needs --into.")
    done = open_memory().export(format, into=into, check=check, project=project)
    if not into:
        output.result(done, _printed(done, named=format == "okf"), verbatim=True)
    elif not done.changed:
        output.result(done, [f"{into} is up to date."])
    elif check:
        words = ["export", format, "--into", into, *(["--project", project] if project else [])]
        stale = f"Out of date: {listing(list(done.changed), 5)}."
        output.result(done, [stale, output.next_step(f"`minne {shlex.join(words)}`")])
        sys.exit(1)
    else:
        what = count(len(done.entries), "record" if format == "okf" else "rule")
        output.result(done, [f"{into} now has {what}."])


def _printed(done: Exported, *, named: bool) -> Iterator[str]:
    for name, text in done.files.items():
        yield f"==> {name} <==\n{text}" if named else text.removesuffix("\n")


@command("events", example="minne events --jsonl --since 2026-08-01")
@click.option("--jsonl", is_flag=True, help="Print one JSON object a line.")
@click.option("--since", metavar="TIME", help="Leave out what is earlier.")
def events_command(jsonl: bool, since: str | None) -> None:
    """Stream what became of proposals and of main, oldest first.

    Events hold ids, times and paths within the memory. They hold no text, and name no private
    entry.
    """
    if jsonl and wants_json():
        raise click.UsageError("Give --jsonl or --json, and not both.")
    events = open_memory().events(since=parse_time(since) if since else None)
    if wants_json():
        output.result(list(events), [])
    for event in events:
        line = json.dumps(asdict(event), separators=(",", ":")) if jsonl else _row(event)
        output.say(line, verbatim=jsonl)


def _row(event: PublicEvent) -> output.Line:
    name = output.styled(f"{event.proposal or (event.commit or '')[:8]:<14}", fg="yellow")
    files = [f"{file.change} {file.path}" for file in event.files]
    files += [f"{event.withheld:,} not named"] if event.withheld else []
    return f"{event.time}  {event.event:<8}  ", name, f"  {listing(files, 4)}".rstrip()
