import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.commands import import_, proposals, sync
from minne_git.cli.options import command, json_option, wants_json
from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.repo.git import run_git
from minne_git.shipped import shipped
from minne_git.text.strings import count

_DIFF_LINES = 60


@command("demo", example="minne demo ~/notes", bare=True)
@click.argument("path", required=False, type=click.Path(exists=True))
@json_option
def demo_command(path: str | None) -> None:
    """Run the whole loop in a scratch memory, on an invented week or on your notes at PATH.

    Your own memory is not touched, and no model is used.
    """
    memory = Memory.create(Path(tempfile.mkdtemp(prefix="minne-demo-")) / "Minne")
    _step("minne init", [f"A scratch memory is ready in {memory.root}"])
    imported = memory.import_paths(path or shipped("demo"))
    _step(f"minne import {path or 'an-invented-week/'}", import_.report(imported))
    for problem in imported.problems:
        output.problem(f"skipped {problem}")
    with output.progress_bar("Reading") as progress:
        synced = memory.sync(drain=True, writer="builtin", progress=progress)
    _step("minne sync --all", sync.report(memory, synced))
    if not synced.proposals:
        raise MinneError(f"nothing in {path} gave a proposal", hint="try a folder of .md notes")
    first = synced.proposals[0]
    _step(f"minne proposals show {first} --diff", _excerpt(memory, first))
    _step("minne proposals apply --all", proposals.applied_report(memory.apply_all()))
    history = run_git(memory.root, "log", "--first-parent", "--format=%h %s", "--max-count=10")
    _step("git log --first-parent --oneline", history.split("\n"))
    pages = memory.status().pages
    output.result(
        {"root": str(memory.root), "proposals": synced.proposals, "pages": pages},
        [
            f"The wiki now has {count(pages, 'page')}. Open it in Obsidian or an editor, and",
            f"delete it when you have seen enough: {memory.root}",
            output.next_step("`minne init` makes a memory of your own"),
        ],
    )


def _step(command_line: str, lines: Iterable[output.Line]) -> None:
    if not wants_json():
        output.say(output.styled(f"$ {command_line}", fg="cyan", bold=True))
        for line in lines:
            if not output.parts_of(line)[0].text.startswith(("Next: ", "To undo: ")):
                output.say(line)
        output.say()


def _excerpt(memory: Memory, proposal_id: str) -> list[output.Line]:
    """The subjects' pages come first, since they show most."""
    files = memory.diff(proposal_id).split("\ndiff --git ")[1:]
    files.sort(key=lambda diff: ("a/wiki/" not in diff[:8], "/daily/" in diff[:16], -len(diff)))
    lines = list(output.diff_lines("\n".join(f"diff --git {diff}" for diff in files)))
    rest = [f"… and {len(lines) - _DIFF_LINES:,} more lines"] if len(lines) > _DIFF_LINES else []
    return [*proposals.heading(memory.proposal(proposal_id)), *lines[:_DIFF_LINES], *rest]
