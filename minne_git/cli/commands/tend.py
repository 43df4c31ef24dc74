"""Looking after the memory: `mv`, `merge`, `rebuild` and `doctor`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from minne_git.admin.doctor import Diagnosis, diagnose
from minne_git.cli import output
from minne_git.cli.options import chosen_directory, command, open_memory
from minne_git.settings import chosen_root
from minne_git.text.strings import count, listing

if TYPE_CHECKING:
    from minne_git.admin.mv import Moved

_COLOURS = {"error": "red", "warning": "yellow", "fixed": "green"}


@command("mv", example='minne mv "Ingrid Berg" "Ingrid Holm"')
@click.argument("page")
@click.argument("new_name", metavar="NEW")
@click.option("--title", help="The new title, when NEW names only the file.")
def mv_command(page: str, new_name: str, title: str | None) -> None:
    """Rename a page and repoint every link to it, in one commit on main.

    NEW is a title, which the file's name follows. A slug or a path moves only the file.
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


@command("merge", example='minne merge "I. Berg" "Ingrid Berg"')
@click.argument("page")
@click.argument("into")
def merge_command(page: str, into: str) -> None:
    """Join PAGE into the page INTO and repoint every link, in one commit on main."""
    moved = open_memory().merge_pages(page, into)
    present(moved, f"Merged {moved.old_path} into {moved.path}.")


@command("rebuild", example="minne rebuild")
@click.option("--resume", is_flag=True, help="Keep what is indexed, and add what is missing.")
@click.option("--keyword", is_flag=True, help="Leave out the vectors.")
def rebuild_command(resume: bool, keyword: bool) -> None:
    """Build the whole search index, vectors included.

    Search keeps the index current by itself. This finishes the embedding now, and erases what
    deleted text left in the file. It is safe to interrupt.
    """
    memory = open_memory()
    with output.progress_bar("Indexing") as progress:
        built = memory.rebuild(resume=resume, keyword=keyword, progress=progress)
    for note in built.notes:
        output.note(note)
    how = f"by keyword and with {built.model}" if built.model else "by keyword"
    held = f"{count(built.pages, 'page')} and {count(built.snapshots, 'snapshot')}"
    output.result(built, [f"Indexed {held}, {how}."])


@command("doctor", example="minne doctor --fix")
@click.option("--fix", is_flag=True, help="Mend what is safe to. No file of yours is deleted.")
def doctor_command(fix: bool) -> None:
    """Check hooks, locks, sources, the search index, permissions and cloud folders."""
    root = chosen_root(chosen_directory())
    with output.spinner("Checking"):
        found = diagnose(root, output.note, fix=fix)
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
