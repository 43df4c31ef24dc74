import sys
from collections.abc import Iterator
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.options import chosen_directory, common_options
from minne_git.settings import chosen_root
from minne_git.upkeep.doctor.diagnosis import Diagnosis
from minne_git.upkeep.doctor.examining import examine

_COLOURS = {"error": "red", "warning": "yellow", "fixed": "green"}


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Mend what is safe to. No file of yours is deleted.")
@common_options
def command(fix: bool) -> None:
    """Check hooks, locks, sources, the search index, permissions and cloud folders.

    \b
    Example: minne doctor --fix
    """
    root = chosen_root(chosen_directory())
    with output.at_work("Checking"):
        found = examine(root, output.note, fix=fix)
    output.result(found, _report(found, root))
    sys.exit(int(any(one.severity == "error" and not one.fixed for one in found)))


def _report(found: list[Diagnosis], root: Path) -> Iterator[output.Line]:
    for one in found:
        label = "fixed" if one.fixed else one.severity
        yield output.styled(f"{label}: ", fg=_COLOURS[label], bold=True), one.message
        if one.hint:
            yield output.styled("  next: ", bold=True), one.hint
    if all(one.fixed for one in found):
        yield f"Nothing {'else ' if found else ''}is wrong with the memory in {root}."
