import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.options import command, open_memory
from minne_git.migrate.importer import MovedIn
from minne_git.text.dates import parse_time
from minne_git.text.strings import count, listing


@command("import", example="minne import ~/notes inbox.mbox ~/src/kiln/.git")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--again", is_flag=True, help="Propose another tool's notes even if seen before.")
@click.option("--date", metavar="DAY", help="The day of notes that name none and are not in git.")
@click.option("--dry-run", is_flag=True, help="Show each file's reader, day and speakers only.")
def import_command(paths: tuple[str, ...], again: bool, date: str | None, dry_run: bool) -> None:
    """Remember notes, documents, mail, chats and transcripts. Only what is new is added.

    `minne plugins` lists the kinds of file. For a git repository's log, name its .git folder.

    The folders of minimem, Typeme, Memzoi and Claude's memory are recognised: their logs become
    snapshots, and their notes one proposal.
    """
    memory, day = open_memory(), parse_time(date) if date else None
    with output.progress_bar("Importing") as bar:
        in_percent = (lambda done, total: bar(100 * done // max(total, 1), 100)) if bar else None
        imported = memory.import_paths(
            *paths, again=again, progress=in_percent, date=day, dry_run=dry_run
        )
    for problem in imported.problems:
        output.problem(f"skipped {problem}")
    for path in (Path(path, ".git") for path in paths):
        if os.path.exists(path) and not path.parent.samefile(memory.root):  # noqa: PTH110 (Path's can raise)
            reading = f"`minne import {shlex.quote(str(path))}`"
            output.note(f"{path.parent} is a git repository. To read its log too, run {reading}.")
    output.result(imported, _preview(imported) if dry_run else report(imported))
    sys.exit(1 if imported.problems else 0)


def report(imported: MovedIn) -> Iterator[output.Line]:
    known = imported.skipped - len(imported.problems) - len(imported.ignored) - imported.known
    known -= sum(imported.discarded.values())
    facts = [f"Recognised {listing(imported.tools, 4)}."] if imported.tools else []
    facts.append(f"Captured {count(imported.captured, 'snapshot')}.")
    if known:
        facts.append(f"Skipped {known:,} already known, blank or excluded.")
    if imported.redactions:
        facts.append(f"Masked {count(imported.redactions, 'secret')}.")
    yield " ".join(facts)
    yield from _remarks(imported)
    if imported.known:
        yield f"Left out {count(imported.known, 'note')} seen before; --again proposes those too."
    if imported.unmapped:
        yield "Not moved in, or not as it was:"
        yield from (f"  {line}" for line in imported.unmapped)
    for proposal in imported.proposals:
        yield f"Opened proposal {proposal}, which changes {count(imported.files, 'file')}."
        show, apply = (f"`minne proposals {verb} {proposal}`" for verb in ("show", "apply"))
        yield output.next_step(f"{show}, then {apply}")
    if imported.captured:
        yield output.next_step("`minne review`, or in a script `minne sync --all`")


def _preview(imported: MovedIn) -> Iterator[output.Line]:
    for file in imported.previews:
        days = file.days[0]
        if len(file.days) > 1:
            days = f"{len(file.days):,} days, {file.days[0]} to {file.days[-1]}"
        speakers = f"; {listing(file.speakers, 6)}" if file.speakers else ""
        yield output.styled(_shown(file.path), bold=True)
        yield f"  {file.reader}: {days} (by {listing(file.dated_by)}){speakers}"
    if imported.tools:
        yield f"Recognised {listing(imported.tools, 4)}, whose notes would become a proposal."
    yield from _remarks(imported)
    yield "Nothing was stored."


def _remarks(imported: MovedIn) -> Iterator[str]:
    """Yield what was left out, and which days are in doubt."""
    if imported.discarded:
        kinds = [f"{kind} ({number:,})" for kind, number in imported.discarded.items()]
        yield f"Left out {listing(kinds, limit=10)}."
    if imported.ignored:
        files = count(len(imported.ignored), "file")
        yield f"Left out {files} of kinds that Minne does not read: {_some(imported.ignored)}."
    if imported.unclear:
        yield f"Day and month could be either way round in {_some(imported.unclear)}."
        yield "  Run `minne config date_order day-first` (or month-first), and import again."
    if imported.undated:
        notes = count(len(imported.undated), "note")
        yield f"Dated {notes} by modification time: {_some(imported.undated)}."
        yield (
            "  If that is wrong, import again before you sync: with `--date DAY`, or after "
            "naming their frontmatter key with `minne config date_keys KEY`."
        )


def _some(paths: list[str]) -> str:
    return listing([Path(path).name for path in paths], limit=5)


def _shown(path: str) -> str:
    return path.removeprefix(f"{Path.cwd()}{os.sep}")
