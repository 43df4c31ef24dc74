from collections.abc import Iterator

import click

from minne_git.cli import output, presenting
from minne_git.cli.options import common_options, open_memory
from minne_git.cli.unreviewed import pointing_to_review
from minne_git.review.provenance import Origin


@click.command("why")
@click.argument("place", metavar="PAGE[:LINE]")
@common_options
def command(place: str) -> None:
    """Show who wrote a line, who approved it and what its source says.

    \b
    Example: minne why wiki/ines-okafor.md:15
    """
    page, _, line = place.rpartition(":")
    memory = open_memory()
    name, number = (page, int(line)) if page and line.isdecimal() else (place, None)
    with pointing_to_review(memory, name):
        origins = memory.why(name, number)
    output.result(origins, (line for origin in origins for line in _report(origin)))


def _report(origin: Origin) -> Iterator[output.Line]:
    yield output.styled(f"{origin.path}:{origin.line}", fg="yellow"), f"  {origin.text}"
    author = "you" if origin.writer == "owner" else origin.writer
    when = f"on {origin.written[:10]}" if origin.written else "and not committed yet"
    if origin.proposal:
        when += f", in the {origin.kind} pass of proposal {origin.proposal}"
    yield f"  written   by {author} {when}"
    if origin.approved_by:
        approver = "you" if origin.approved_by == "owner" else "your `approval: auto` policy"
        yield f"  approved  by {approver}, applied on {(origin.applied or '')[:10]}"
    for evidence in origin.evidence:
        yield "  source    ", *presenting.source(evidence)
    for citation in origin.expired:
        yield f"  source    {citation} has expired, or is on another machine"
    yield ""
