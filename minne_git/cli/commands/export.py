import shlex
import sys
from collections.abc import Iterator

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.recall.exporting import FORMATS, Exported
from minne_git.text.strings import count, listing


@click.command("export")
@click.argument("format", type=click.Choice(list(FORMATS)))
@click.option("--into", type=click.Path(), help="The file to keep a block in; for okf, a folder.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if --into is out of date.")
@click.option("--project", metavar="NAME", help="Leave out the entries of other projects.")
@common_options
def command(format: str, into: str | None, check: bool, project: str | None) -> None:
    """Print the active entries that are not private, or keep a file up to date with them.

    agents-md and claude-md leave out facts. Only Minne's own marked block of a file is replaced.

    \b
    Example: minne export agents-md --into AGENTS.md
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
