import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.options import command, open_memory
from minne_git.migrate.importer import MovedIn
from minne_git.text.strings import count, listing


@command("import", example="minne import ~/notes inbox.mbox ~/src/kiln/.git")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--again", is_flag=True, help="Propose another tool's notes even if seen before.")
def import_command(paths: tuple[str, ...], again: bool) -> None:
    """Remember notes, documents, mail, chats and transcripts. Only what is new is added.

    `minne plugins` lists the kinds of file. For a git repository's log, name its .git folder.

    The folders of minimem, Typeme, Memzoi and Claude's memory are recognised: their logs become
    snapshots, and their notes one proposal.
    """
    memory = open_memory()
    with output.progress_bar("Importing") as bar:
        in_percent = (lambda done, total: bar(100 * done // max(total, 1), 100)) if bar else None
        imported = memory.import_paths(*paths, again=again, progress=in_percent)
    for problem in imported.problems:
        output.problem(f"skipped {problem}")
    for path in (Path(path, ".git") for path in paths):
        if os.path.exists(path) and not path.parent.samefile(memory.root):  # noqa: PTH110 (Path's can raise)
            reading = f"`minne import {shlex.quote(str(path))}`"
            output.note(f"{path.parent} is a git repository. To read its log too, run {reading}.")
    output.result(imported, report(imported))
    sys.exit(1 if imported.problems or imported.ignored else 0)


def report(imported: MovedIn) -> Iterator[output.Line]:
    known = imported.skipped - len(imported.problems) - len(imported.ignored) - imported.known
    facts = [f"Recognised {listing(imported.tools, 4)}."] if imported.tools else []
    facts.append(f"Captured {count(imported.captured, 'snapshot')}.")
    if known:
        facts.append(f"Skipped {known:,} already known, blank or excluded.")
    if imported.redactions:
        facts.append(f"Masked {count(imported.redactions, 'secret')}.")
    yield " ".join(facts)
    if imported.ignored:
        yield f"Left out, as Minne reads no such files: {listing(imported.ignored, limit=20)}."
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
        yield output.next_step("`minne sync --all`")
