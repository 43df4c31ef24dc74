import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from minne_git.cli import output
from minne_git.cli.editor import keeping_work
from minne_git.cli.options import command, open_memory
from minne_git.cli.piped import piped_text
from minne_git.cli.views import request_lines
from minne_git.settings import OPTIONS
from minne_git.style.compose import Drafted
from minne_git.text.strings import count, listing


@command(
    "draft",
    example="minne draft --app Mail < message.txt              (a reply)\n"
    'minne draft --to Ines "say that Friday works"     (an instruction)\n'
    "minne draft --rewrite --steer shorter < mine.txt  (your own text)",
)
@click.argument("words", metavar="[INSTRUCTION]", nargs=-1)
@click.option("--rewrite", is_flag=True, help="The input is your own text, to be said better.")
@click.option("--app", default="", help="Where it will be sent, such as Mail or Slack.")
@click.option("--to", default="", help="The person or channel (default: a piped mail's sender).")
@click.option("--steer", "steers", multiple=True, help="How to write it. A habit becomes a rule.")
@click.option("--url", default="", help="The site that it is for, which counts before the app.")
@click.option("--window", default="", help="The title of its window or thread.")
@click.option("--edit", is_flag=True, help="Open the draft in $EDITOR, and learn from your edits.")
@click.option("--dry-run", is_flag=True, help="Show what a model would be sent, and stop.")
@click.option("--writer", type=click.Choice(OPTIONS["writer"].choices), help="For this run only.")
def draft_command(
    words: tuple[str, ...],
    rewrite: bool,
    steers: tuple[str, ...],
    edit: bool,
    dry_run: bool,
    writer: str | None,
    **where: str,
) -> None:
    """Write a message in your voice. With no model, you get the prompt to paste into one."""
    memory, instruction = open_memory(), " ".join(word for word in words if word != "-")
    if sys.stdin.isatty() and not words:
        raise click.UsageError("Say what to write, or pipe in a text.")
    text = piped_text() if "-" in words or not sys.stdin.isatty() else ""
    if rewrite and not text.strip():
        text, instruction = instruction, ""
    with keeping_work() as editor:
        drafted = memory.draft(
            text,
            instruction=instruction,
            rewrite=rewrite,
            app=where["app"],
            to=where["to"],
            window=where["window"],
            url=where["url"],
            steers=steers,
            editor=partial(_on_the_terminal, editor) if edit else None,
            dry_run=dry_run,
            writer=writer,
        )
    lines = request_lines(drafted.request) if drafted.request else [drafted.text or drafted.prompt]
    output.result(drafted, lines, verbatim=True)
    for note in _notes(drafted, dry_run):
        output.note(note)


def _notes(drafted: Drafted, dry_run: bool) -> Iterator[str]:
    if drafted.redactions:
        yield f"Masked {count(drafted.redactions, 'secret')}."
    if not drafted.model:
        yield "No model is set (see `minne config writer`), so this is the prompt to give to one."
    elif dry_run:
        yield "Nothing was sent. In a real run, the model may go on to read pages with its tools."
    if drafted.learned:
        rules = listing([rule.partition(": ")[2] for rule in drafted.learned], 8)
        yield f"That is a habit now: {rules}. `minne sync` proposes what your style page lacks."


def _on_the_terminal(editor: Callable[[str], str], text: str) -> str:
    """The message is usually piped in and the draft piped on, but an editor needs the terminal."""
    with ExitStack() as undo:
        for stream in (0, 1) if sys.stderr.isatty() else ():
            undo.callback(os.close, kept := os.dup(stream))
            undo.callback(os.dup2, kept, stream)
            if stream == 0 and sys.platform == "win32":  # Its screen and keyboard are two files.
                with Path("CONIN$").open("r+b", buffering=0) as keyboard:
                    os.dup2(keyboard.fileno(), stream)
            else:
                os.dup2(2, stream)
        return editor(text)
