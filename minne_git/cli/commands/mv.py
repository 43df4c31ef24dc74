from __future__ import annotations

from typing import TYPE_CHECKING

import click

from minne_git.cli import output
from minne_git.cli.options import common_options, open_memory
from minne_git.text.strings import count, listing

if TYPE_CHECKING:
    from minne_git.upkeep.moving import Moved


@click.command("mv")
@click.argument("page")
@click.argument("new_name", metavar="NEW")
@click.option("--title", help="The new title, when NEW names only the file.")
@common_options
def command(page: str, new_name: str, title: str | None) -> None:
    """Rename a page and repoint every link to it, in one commit on main.

    NEW is a title, which the file's name follows. A slug or a path moves only the file.

    \b
    Example: minne mv "Ingrid Berg" "Ingrid Holm"
    """
    moved = open_memory().move_page(page, new_name, title=title)
    present(moved, f"{moved.old_path} is now {moved.path}, with the title {moved.title}.")


def present(moved: Moved, headline: str) -> None:
    others = list(moved.repointed)
    lines: list[output.Line] = [headline]
    if others:
        lines.append(f"Updated {count(len(others), 'other file')}: {listing(others, 8)}.")
    lines.append(output.styled(f"To undo it, run `git revert {moved.commit[:10]}`.", dim=True))
    output.result(moved, lines)
