import json
from dataclasses import asdict

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory, wants_json
from minne_git.recall.history import Happening
from minne_git.text.dates import parse_time
from minne_git.text.strings import listing


@click.command("events")
@click.option("--jsonl", is_flag=True, help="Print one JSON object a line.")
@click.option("--since", metavar="TIME", help="Leave out what is earlier.")
@common_options
def command(jsonl: bool, since: str | None) -> None:
    """Stream what became of proposals and of main, oldest first.

    Events hold ids, times and paths within the memory. They hold no text, and name no private
    entry.

    \b
    Example: minne events --jsonl --since 2026-08-01
    """
    if jsonl and wants_json():
        raise click.UsageError("Give --jsonl or --json, and not both.")
    events = open_memory().events(since=parse_time(since) if since else None)
    if wants_json():
        output.result(list(events), [])
    for event in events:
        line = json.dumps(asdict(event), separators=(",", ":")) if jsonl else _row(event)
        output.say(line, verbatim=jsonl)


def _row(event: Happening) -> output.Line:
    name = output.styled(f"{event.proposal or (event.commit or '')[:8]:<14}", fg="yellow")
    files = [f"{file.change} {file.path}" for file in event.files]
    files += [f"{event.withheld:,} not named"] if event.withheld else []
    return f"{event.time}  {event.event:<8}  ", name, f"  {listing(files, 4)}".rstrip()
